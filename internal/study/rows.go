package study

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
)

// withoutRows cuts the rows that have a chosen cell out of a table, and leaves every other byte as it is.
// A spreadsheet may have saved the table with another separator, line end or encoding.
func withoutRows(table []byte, isChosen func(cell string) bool) (out []byte) {
	text, start, width := narrowed(table)
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	head, _, _ := bytes.Cut(bytes.TrimLeft(text, "\r\n"), []byte("\n"))
	reader := csv.NewReader(bytes.NewReader(text))
	reader.LazyQuotes, reader.FieldsPerRecord = true, -1
	reader.Comma = slices.MaxFunc([]rune(",;\t|"), func(a, b rune) int {
		return bytes.Count(head, []byte{byte(a)}) - bytes.Count(head, []byte{byte(b)})
	})
	out = append(out, table[:start]...)
	for from := start; ; {
		row, err := reader.Read()
		if err != nil {
			return append(out, table[from:]...)
		}
		to := start + width*int(reader.InputOffset())
		if !slices.ContainsFunc(row, func(cell string) bool { return isChosen(strings.ToLower(strings.TrimSpace(cell))) }) {
			out = append(out, table[from:to]...)
		}
		from = to
	}
}

// narrowed gives a byte for each unit of a file after its byte-order mark, so that ASCII can be found in it
// without decoding the rest. The units begin at start, and each is width bytes.
func narrowed(raw []byte) (text []byte, start, width int) {
	low := 0
	switch {
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		return raw[3:], 3, 1
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		low = 1
	case !bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return raw, 0, 1
	}
	for i := 2; i+1 < len(raw); i += 2 {
		if raw[i+1-low] == 0 {
			text = append(text, raw[i+low])
		} else {
			text = append(text, '?')
		}
	}
	return text, 2, 2
}
