package txt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// ReadFile returns a file as UTF-8 with LF line ends. It refuses a file of more than limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	raw, err := ReadRaw(path, limit)
	if err != nil {
		return nil, err
	}
	text, err := Decode(raw)
	if err != nil {
		return nil, Explain(path, err)
	}
	return text, nil
}

// ReadRaw is Read without the decoding.
func ReadRaw(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Explain(path, err)
	}
	defer file.Close()
	return ReadOpen(file, limit)
}

// ReadOpen is ReadRaw for a file that has just been opened.
func ReadOpen(file *os.File, limit int64) ([]byte, error) {
	path := file.Name()
	info, err := file.Stat()
	if err != nil {
		return nil, Explain(path, err)
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file", path)
	}
	var raw bytes.Buffer
	if info.Size() <= limit {
		raw.Grow(int(info.Size()) + bytes.MinRead)
		if _, err := raw.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
			return nil, Explain(path, err)
		}
	}
	if max(info.Size(), int64(raw.Len())) > limit {
		return nil, fmt.Errorf("%s is over the limit of %s; check that it is the right file", path, size(limit))
	}
	return raw.Bytes(), nil
}

func size(limit int64) string {
	if limit < 1<<20 {
		return fmt.Sprintf("%d KiB", limit>>10)
	}
	return fmt.Sprintf("%d MiB", limit>>20)
}

// LineError is a fault on one line of a text. Lines count from 1.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

func faultAfter(before []byte, err error) error {
	return &LineError{Line: bytes.Count(before, []byte("\n")) + 1, Err: err}
}

// Explain rewords a file error so that it names the path once and suggests a fix.
func Explain(path string, err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	var onLine *LineError
	switch {
	case errors.As(err, &onLine):
		return fmt.Errorf("%s:%d: %w", path, onLine.Line, onLine.Err)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w; check the path", path, err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s: %w; check its owner and permissions", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}
