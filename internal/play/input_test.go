package play

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"userbench/internal/testkit"
	"userbench/internal/txt"
)

func readAll(t testing.TB, in io.Reader) (lines []string) {
	for reader := newLineReader(in); ; {
		switch line, err := reader.next(); {
		case errors.Is(err, io.EOF):
			return lines
		case errors.Is(err, errTooLong):
			lines = append(lines, "too long")
		case errors.Is(err, txt.ErrEncoding):
			return append(lines, err.Error())
		case err != nil:
			t.Fatal(err)
		case line != "":
			lines = append(lines, line)
		}
	}
}

func TestInputReadsTheSameHoweverItWasSaved(t *testing.T) {
	inputs := map[string]string{
		"clean":        "/note café\n[finish]\n",
		"no last end":  "/note café\n[finish]",
		"BOM and CRLF": "\ufeff/note café\r\n\r\n\ufeff[finish]\r\n",
		"CR":           "/note café\r[finish]\r",
		"escapes":      "\x1b[A/note café\n\x1b[32m[finish]\x1b[0m\n",
		"DOS":          "/note café\r\n[finish]\r\n\x1a",
	}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		inputs[name+" with BOM"], _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(inputs["clean"])
	}
	for name, input := range inputs {
		if got := readAll(t, iotest.OneByteReader(strings.NewReader(input))); !slices.Equal(got, []string{"/note café", "[finish]"}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestInputStopsAtALineInAnotherEncoding(t *testing.T) {
	for input, want := range map[string]string{
		"a\r\n\r\ncaf\xe9\n[finish]\n": "a|line 3", "\ufeffcaf\xe9\n": "line 1", "a\x00\n\x00": "line 1", "a\n\xff\xfeab\n": "a|line 2",
	} {
		if got := strings.Join(readAll(t, strings.NewReader(input)), "|"); got != want+": "+txt.ErrEncoding.Error() {
			t.Errorf("%q gave %q", input, got)
		}
	}
}

func TestAnOverlongLineIsNotKept(t *testing.T) {
	allocations := func(length int) float64 {
		input := strings.Repeat("x", length) + "\nnext\n"
		return testing.AllocsPerRun(1, func() {
			if got := readAll(t, strings.NewReader(input)); !slices.Equal(got, []string{"too long", "next"}) {
				t.Errorf("got %.40q", got)
			}
		})
	}
	if long, huge := allocations(2*lineLimit), allocations(50*lineLimit); huge > long+2 {
		t.Errorf("%v allocations for a huge line, and %v for a long one", huge, long)
	}
}

func TestALineCutShortByAnErrorIsNotPlayed(t *testing.T) {
	_, err := newLineReader(io.MultiReader(strings.NewReader("/answer F1"), iotest.ErrReader(errors.New("unplugged")))).next()
	testkit.WantError(t, err, "unplugged")
}

func FuzzInput(f *testing.F) {
	for _, seed := range []string{"", "a", "[finish]\r\n", "\xff\xfea\x00\n\x00", "caf\xe9\n\x1a", "\xef\xbb\xbf\x00\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, line := range readAll(t, strings.NewReader(input)) {
			if !utf8.ValidString(line) || strings.ContainsAny(line, "\r\n\x00") {
				t.Errorf("%q is not one line of text", line)
			}
		}
	})
}
