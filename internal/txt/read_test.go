package txt_test

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	kit "userbench/internal/testkit"
	"userbench/internal/txt"
)

func TestDecode(t *testing.T) {
	for raw, want := range map[string]string{
		"\xef\xbb\xbfa\r\né\r":              "a\né\n",
		"\xff\xfea\x00\r\x00\n\x00\xe9\x00": "a\né",
		"\xfe\xff\x00a\x00\xe9":             "aé",
		"\ufeff\ufeffé\n\x1a":               "é\n",
		"":                                  "",
	} {
		if got, err := txt.Decode([]byte(raw)); string(got) != want || err != nil {
			t.Errorf("Decode(%q) = %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestOtherEncodingsAreRefusedWithTheLine(t *testing.T) {
	for raw, line := range map[string]string{
		"a\r\ncaf\xe9 au lait\n":                         ":2:",
		"\ufeffa\rb\rcaf\xe9\n":                          ":3:",
		"\ufeff\xff\xfea\x00":                            ":1:",
		"a\x00\n\x00":                                    ":1:",
		"\xff\xfe\x00\x00a\x00\x00\x00":                  ":1:",
		"é\ntorn \xe6\x9c":                               ":2:",
		strings.Repeat("月\n", 9000) + "\xe9 ":            ":9001:",
		"\ufeff" + strings.Repeat("月\n", 9000) + "\xe9 ": ":9001:",
	} {
		path := kit.Write(t, t.TempDir(), "f", raw)
		_, err := txt.ReadFile(path, 1<<20)
		kit.WantError(t, err, path+line, "save it as UTF-8")
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"é\r\n", "\ufeff\xe9", "\xff\xfea\x00\x00\xd8", "a\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		text, err := txt.Decode(raw)
		isText := utf8.Valid(raw) && !bytes.Contains(raw, []byte{0})
		if !utf8.Valid(text) || !txt.IsUTF16(raw) && isText != (err == nil) {
			t.Errorf("got %q, %v", text, err)
		}
	})
}

func TestReadExplainsWhatItRefuses(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		kit.Write(t, dir, "big", strings.Repeat("x", 1<<20+1)): "limit of 1 MiB",
		dir:           "is a folder",
		dir + "/none": "check the path",
	} {
		_, err := txt.ReadFile(path, 1<<20)
		kit.WantError(t, err, path, want)
	}
}
