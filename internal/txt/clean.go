package txt

import (
	"regexp"
	"strings"
	"unicode"
)

// sequences matches whole escape sequences. An unfinished one loses only its ESC, and so hides no text.
var sequences = regexp.MustCompile(`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)`)

// Clean removes everything that could move the cursor, restyle the screen or reorder text.
// It keeps line breaks, as LF. ansi.Strip is not enough: it leaves CR, backspace and C1 controls.
func Clean(text string) string {
	if strings.ContainsAny(text, "\x1b\u009b") {
		text = sequences.ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\r', r == '\u2028', r == '\u2029':
			return '\n'
		case r == '\t':
			return ' '
		case r >= ' ' && r < 0x7f:
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Line is Clean on one line, with single spaces.
func Line(text string) string {
	return strings.Join(strings.Fields(Clean(text)), " ")
}

// Cell is Line for CSV: it keeps a spreadsheet from running the text as a formula.
func Cell(text string) string {
	if text = Line(text); strings.IndexAny(text, "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
