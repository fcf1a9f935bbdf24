package txt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// ReadRaw is ReadFile without the decoding.
func ReadRaw(path string, limit int64) ([]byte, error) {
	return ReadInto(new(bytes.Buffer), path, limit)
}

// ReadInto is ReadRaw with a buffer, which it overwrites.
func ReadInto(raw *bytes.Buffer, path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Explain(path, err)
	}
	defer file.Close()
	return readOpen(raw, file, limit)
}

// ReadOpen is ReadRaw for a file that has just been opened.
func ReadOpen(file *os.File, limit int64) ([]byte, error) {
	return readOpen(new(bytes.Buffer), file, limit)
}

func readOpen(raw *bytes.Buffer, file *os.File, limit int64) ([]byte, error) {
	path := file.Name()
	info, err := file.Stat()
	if err != nil {
		return nil, Explain(path, err)
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file", path)
	}
	raw.Reset()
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
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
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

// BOM is the byte-order mark as UTF-8.
const BOM = "\xef\xbb\xbf"

// ErrEncoding marks bytes that Decode refuses.
var ErrEncoding = errors.New("this is not UTF-8 text, or UTF-16 with a byte-order mark; save it as UTF-8")

// Decode converts UTF-8, or UTF-16 with a byte-order mark, to UTF-8 with LF line ends and no mark.
// For anything else it returns a *LineError.
func Decode(raw []byte) ([]byte, error) {
	text, err := asUTF8(raw)
	// UTF-16 without a mark can be valid UTF-8, but no text holds a NUL.
	text, _, hasNUL := bytes.Cut(text, []byte{0})
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	if err != nil || hasNUL {
		return nil, faultAfter(text, ErrEncoding)
	}
	// DOS tools close a file with ctrl+Z.
	return bytes.TrimSuffix(bytes.TrimLeft(text, BOM), []byte{0x1a}), nil
}

func asUTF8(raw []byte) ([]byte, error) {
	// The decoder would only copy it, which takes a tenth of the time to read a transcript.
	if utf8.Valid(raw) {
		return raw, nil
	}
	// BOMOverride does not validate what follows a UTF-8 mark, hence the second validator.
	decoder := transform.Chain(unicode.BOMOverride(encoding.UTF8Validator), encoding.UTF8Validator)
	text, _, err := transform.Bytes(decoder, raw)
	return text, err
}

// IsUTF16 reports whether head starts with a UTF-16 byte-order mark.
func IsUTF16(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}
