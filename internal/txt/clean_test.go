package txt

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[31mb\x1b[0m":                "ab",
		"a\x1b]52;c;aGk=\x07b":             "ab",
		"a\x1b]unfinished":                 "a]unfinished",
		"a\r\nb\rc\bd\u009b2Je\u202ef\tg":  "a\nb\ncdef g",
		"São Paulo → 東京 \xff":              "São Paulo → 東京 \ufffd",
		"\x1b\x1b[0m[2J joined afterwards": "[2J joined afterwards",
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzClean(f *testing.F) {
	f.Add("\x1b[2J\x9b\xc2\x1b[m\x9b")
	f.Fuzz(func(t *testing.T, text string) {
		got := Clean(text)
		if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("Clean(%q) = %q", text, got)
		}
	})
}
