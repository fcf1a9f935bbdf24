package txt

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte-order mark as UTF-8.
const BOM = "\xef\xbb\xbf"

// ErrEncoding marks bytes that Decode refuses.
var ErrEncoding = errors.New("this is not UTF-8 text, or UTF-16 with a byte-order mark; save it as UTF-8")

// Decode converts UTF-8, or UTF-16 with a byte-order mark, to UTF-8 with LF line ends and no mark.
// For anything else it returns a *LineError.
func Decode(raw []byte) ([]byte, error) {
	// BOMOverride does not validate what follows a UTF-8 mark, hence the second validator.
	decoder := transform.Chain(unicode.BOMOverride(encoding.UTF8Validator), encoding.UTF8Validator)
	text, _, err := transform.Bytes(decoder, raw)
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

// IsUTF16 reports whether head starts with a UTF-16 byte-order mark.
func IsUTF16(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}
