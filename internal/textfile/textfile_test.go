package textfile_test

import (
	"strings"
	"testing"

	kit "userbench/internal/testkit"
	"userbench/internal/textfile"
)

func TestDecode(t *testing.T) {
	for raw, want := range map[string]string{
		"\xef\xbb\xbfa\r\né\r":              "a\né\n",
		"\xff\xfea\x00\r\x00\n\x00\xe9\x00": "a\né",
		"\x00a\x00\xe9":                     "aé",
		"caf\xe9 \x93x\x94\n\x1a":           "café “x”\n",
		"é torn \xe6\x9c":                   "é torn \xe6\x9c",
	} {
		if got := string(textfile.Decode([]byte(raw))); got != want {
			t.Errorf("Decode(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestReadExplainsWhatItRefuses(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		kit.Write(t, dir, "big", strings.Repeat("x", 1<<20+1)): "limit of 1 MiB",
		dir:           "is a folder",
		dir + "/none": "check the path",
	} {
		_, err := textfile.Read(path, 1<<20)
		kit.WantError(t, err, path, want)
	}
}
