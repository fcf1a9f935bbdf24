package transcripts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gofrs/flock"

	"userbench/internal/atomicfile"
	"userbench/internal/textfile"
)

// ErrInUse marks a transcript that another Recorder holds.
var ErrInUse = errors.New("another userbench is writing this transcript")

// ErrNotSaved marks a failure to write, such as a full disk.
var ErrNotSaved = errors.New("cannot save the transcript")

// Recorder is the only writer of one transcript file. It is not safe for concurrent use.
type Recorder struct {
	// SkipSync leaves flushing to the system. Records then survive the process being killed,
	// but not a power cut, which suits runs that can be made again.
	SkipSync bool

	file *os.File
	info os.FileInfo
	lock *flock.Flock
	size int64
}

// Create starts a transcript at a path that must not exist yet. The header is written with the format's name and version.
func Create(path string, header Header) (*Recorder, error) {
	header.Format, header.Version = formatName, formatVersion
	if err := header.validate(); err != nil {
		return nil, fmt.Errorf("%s would not be readable: %w", path, err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, notSaved(filepath.Dir(path), err)
	}
	r, err := open(path, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	// The first turn flushes the header with it.
	if err := r.write(header); err != nil {
		_ = errors.Join(r.Close(), os.Remove(path))
		return nil, err
	}
	return r, nil
}

// Reopen takes over an existing transcript to add to it, and drops a torn last line.
func Reopen(path string) (*Recorder, *Transcript, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, nil, textfile.Explain(path, err)
	}
	r, err := open(path, 0)
	if err != nil {
		return nil, nil, err
	}
	t, converted, err := r.load(path)
	if err == nil && converted == nil {
		return r, t, nil
	}
	if err == nil {
		err = r.replace(converted)
	}
	_ = r.Close() // nothing was written through it
	if err != nil {
		return nil, nil, err
	}
	return Reopen(path)
}

// replace swaps the file for a new one while the lock is still held.
func (r *Recorder) replace(content []byte) error {
	_ = r.file.Close() // Windows cannot replace an open file
	target, err := filepath.EvalSymlinks(r.file.Name())
	if err != nil {
		return notSaved(r.file.Name(), err)
	}
	return atomicfile.Write(target, content, r.info.Mode().Perm())
}

// load readies the file for appending. If an editor saved it in another encoding, load
// leaves it alone and returns the text that must replace it first.
func (r *Recorder) load(path string) (t *Transcript, converted []byte, err error) {
	raw, err := textfile.ReadRaw(path, sizeLimit)
	if err != nil {
		return nil, nil, err
	}
	text := textOf(raw)
	t, whole, err := parse(path, text)
	if err != nil {
		return nil, nil, err
	}
	if !bytes.HasPrefix(raw, text[:whole]) {
		return t, append(text[:whole:whole], '\n'), nil
	}
	r.size = int64(whole)
	switch {
	case text[whole-1] == '\n':
	case bytes.HasPrefix(raw[whole:], []byte("\n")):
		r.size++
	default:
		err = r.put([]byte("\n"))
	}
	if err == nil && int64(len(raw)) > r.size {
		if err := r.file.Truncate(r.size); err != nil {
			return nil, nil, notSaved(path, err)
		}
	}
	t.Torn = false
	return t, nil, err
}

func open(path string, flags int) (*Recorder, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%w: %s: %w; resume it, or choose another folder with --out", ErrNotSaved, path, fs.ErrExist)
	}
	if err != nil {
		return nil, notSaved(path, err)
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, notSaved(path, err)
	}
	// Windows locks are mandatory: one on the transcript itself would shut out its readers.
	lockPath, lockFlags := path, os.O_RDWR
	if runtime.GOOS == "windows" {
		lockPath, lockFlags = path+".lock", os.O_RDWR|os.O_CREATE
	}
	r := &Recorder{file: file, info: info, lock: flock.New(lockPath, flock.SetFlag(lockFlags))}
	locked, err := r.lock.TryLock()
	if locked {
		return r, nil
	}
	_ = file.Close()
	if err != nil {
		return nil, fmt.Errorf("%w: %s cannot be locked (%w); choose a folder on another disk with --out", ErrNotSaved, path, err)
	}
	return nil, fmt.Errorf("%s: %w; close that one first", path, ErrInUse)
}

// Append puts a record on disk. After an error the file is as it was, and Append can be tried again.
func (r *Recorder) Append(record Record) error {
	if turn, ok := record.(Turn); ok {
		record = turn.Sealed()
	}
	// A write to a file that has lost its name succeeds, and is lost with it.
	if info, err := os.Stat(r.file.Name()); err != nil || !os.SameFile(info, r.info) {
		return fmt.Errorf("%w: %s was moved, replaced or deleted; put it back, or quit and resume it from where it is now", ErrNotSaved, r.file.Name())
	}
	before := r.size
	if err := r.write(record); err != nil || r.SkipSync {
		return err
	}
	if err := r.file.Sync(); err != nil {
		return r.undo(before, err)
	}
	return nil
}

func (r *Recorder) write(record Record) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return fmt.Errorf("%w: %w", ErrNotSaved, err)
	}
	return r.put(slices.Concat([]byte(`{"type":"`+record.recordType()+`",`), line.Bytes()[1:]))
}

func (r *Recorder) put(line []byte) error {
	if _, err := r.file.WriteAt(line, r.size); err != nil {
		return r.undo(r.size, err)
	}
	r.size += int64(len(line))
	return nil
}

func (r *Recorder) undo(size int64, cause error) error {
	r.size = size
	// If this fails too, what is left is a torn line, which readers pass over.
	_ = r.file.Truncate(size)
	return notSaved(r.file.Name(), cause)
}

// Close releases the file.
func (r *Recorder) Close() error {
	err := errors.Join(r.file.Close(), r.lock.Close())
	if r.lock.Path() != r.file.Name() {
		// Windows refuses this while another process has the lock file open, which is right.
		_ = os.Remove(r.lock.Path())
	}
	return err
}

func notSaved(path string, cause error) error {
	var pathErr *fs.PathError
	if errors.As(cause, &pathErr) {
		cause = pathErr.Err
	}
	return fmt.Errorf("%w: %s: %w; check the folder's free space and permissions, or choose another with --out", ErrNotSaved, path, cause)
}
