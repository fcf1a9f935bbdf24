package transcripts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"userbench/internal/txt"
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

	file   *os.File
	info   os.FileInfo
	unlock func() error
	size   int64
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
// A file that does not pass Verify is refused, and stays as it is.
func Reopen(path string) (*Recorder, *Transcript, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, nil, txt.Explain(path, err)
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
	readyToReplace(r.file)
	target, err := filepath.EvalSymlinks(r.file.Name())
	if err != nil {
		return notSaved(r.file.Name(), err)
	}
	return txt.ReplaceFile(target, content, r.info.Mode().Perm())
}

// load readies the file for appending. If an editor saved it in another encoding, load
// leaves it alone and returns the text that must replace it first.
func (r *Recorder) load(path string) (t *Transcript, converted []byte, err error) {
	raw, err := txt.ReadOpen(r.file, sizeLimit)
	if err != nil {
		return nil, nil, err
	}
	text, err := textOf(path, raw)
	if err != nil {
		return nil, nil, err
	}
	t, whole, err := new(Reader).parse(path, text)
	if err != nil {
		return nil, nil, err
	}
	if err := t.Verify(); err != nil {
		return nil, nil, fmt.Errorf("%s cannot be resumed: %w; restore the file from a copy", path, err)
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
	file, err := os.OpenFile(path, os.O_RDWR|flags, 0o644)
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
	r := &Recorder{file: file, info: info}
	r.unlock, err = lock(file)
	// Another writer may have converted the file between the opening and the lock.
	if err == nil && !r.holdsPath() {
		_, err = r.unlock(), ErrInUse
	}
	if err == nil {
		return r, nil
	}
	_ = file.Close()
	if errors.Is(err, ErrInUse) {
		return nil, fmt.Errorf("%s: %w; close that one first", path, err)
	}
	return nil, fmt.Errorf("%w: %s cannot be locked (%w); choose a folder on another disk with --out", ErrNotSaved, path, err)
}

func (r *Recorder) holdsPath() bool {
	info, err := os.Stat(r.file.Name())
	return err == nil && os.SameFile(info, r.info)
}

// Append puts a record on disk. After an error the file is as it was, and Append can be tried again.
func (r *Recorder) Append(record Record) error {
	if turn, ok := record.(Turn); ok {
		record = turn.Sealed()
	}
	// A write to a file that has lost its name succeeds, and is lost with it.
	if !r.holdsPath() {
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
	if limits.CheckJSON(line.Bytes()) != nil || r.size+int64(line.Len()) >= sizeLimit {
		return fmt.Errorf("%w: this record would put %s past the limits in docs/transcripts.md", ErrNotSaved, r.file.Name())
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
	return errors.Join(r.unlock(), r.file.Close())
}

func notSaved(path string, cause error) error {
	var pathErr *fs.PathError
	if errors.As(cause, &pathErr) {
		cause = pathErr.Err
	}
	return fmt.Errorf("%w: %s: %w; check the folder's free space and permissions, or choose another with --out", ErrNotSaved, path, cause)
}
