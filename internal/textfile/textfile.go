// Package textfile reads text the way editors and Windows tools save it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// BOM is the byte-order mark as UTF-8.
const BOM = "\xef\xbb\xbf"

// Read returns a file as UTF-8 with LF line ends. It refuses a file of more than limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	raw, err := ReadRaw(path, limit)
	if err != nil {
		return nil, err
	}
	return Decode(raw), nil
}

// ReadRaw is Read without the decoding.
func ReadRaw(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Explain(path, err)
	}
	defer file.Close()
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
		return nil, fmt.Errorf("%s is over the limit of %d MiB; check that it is the right file", path, limit>>20)
	}
	return raw.Bytes(), nil
}

// Explain rewords a file error so that it names the path once and suggests a fix.
func Explain(path string, err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w; check the path", path, err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s: %w; check its owner and permissions", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Decode converts UTF-8, UTF-16 or Windows-1252 to UTF-8 with LF line ends and no byte-order mark.
func Decode(raw []byte) []byte {
	from := UTF16(raw)
	if from == nil && !utf8.Valid(withoutTornRune(raw)) {
		from = charmap.Windows1252
	}
	if from != nil {
		// These decoders substitute what they cannot map, and never fail.
		raw, _ = from.NewDecoder().Bytes(raw)
	}
	for bytes.HasPrefix(raw, []byte(BOM)) {
		raw = raw[len(BOM):]
	}
	// DOS tools close a file with ctrl+Z.
	raw = bytes.TrimSuffix(raw, []byte{0x1a})
	if bytes.IndexByte(raw, '\r') >= 0 {
		raw = bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
		raw = bytes.ReplaceAll(raw, []byte("\r"), []byte("\n"))
	}
	return raw
}

// UTF16 returns the encoding of text that starts with head if it is UTF-16, else nil.
func UTF16(head []byte) encoding.Encoding {
	if len(head) < 2 {
		return nil
	}
	switch a, b := head[0], head[1]; {
	case a == 0xff && b == 0xfe, a != 0 && b == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case a == 0xfe && b == 0xff, a == 0 && b != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// withoutTornRune keeps a file that was cut inside its last character from passing as Windows-1252.
func withoutTornRune(raw []byte) []byte {
	for i := len(raw) - 1; i >= 0 && i > len(raw)-utf8.UTFMax; i-- {
		if utf8.RuneStart(raw[i]) {
			if !utf8.FullRune(raw[i:]) {
				return raw[:i]
			}
			break
		}
	}
	return raw
}
