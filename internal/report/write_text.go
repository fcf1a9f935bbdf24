package report

import (
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"userbench/internal/txt"
)

const (
	pageWidth = 80
	gutter    = 2
)

// WriteJSON writes the whole report on one line.
func WriteJSON(w io.Writer, r *Report) error { return txt.WriteJSON(w, r) }

// WriteTable writes the report as plain text that fits 80 columns.
func WriteTable(w io.Writer, r *Report) error {
	blocks := [][]string{paragraphs(r.Preamble())}
	for _, t := range r.Tables() {
		blocks = append(blocks, t.Lines(pageWidth))
	}
	if len(r.Notes) > 0 {
		blocks = append(blocks, paragraphs(r.Notes))
	}
	var page []string
	for _, block := range blocks {
		page = append(page, strings.Join(block, "\n")+"\n")
	}
	_, err := io.WriteString(w, strings.Join(page, "\n"))
	return err
}

func paragraphs(texts []string) []string {
	var lines []string
	for _, text := range texts {
		lines = append(lines, hang(text, pageWidth)...)
	}
	return lines
}

// Lines draws the table, safe for a terminal. Words wrap to fit the width, and figures never do.
func (t Table) Lines(width int) []string {
	rows := slices.Concat([][]string{t.Head}, t.Rows)
	widths := make([]int, len(t.Head))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(uniseg.StringWidth(txt.Line(cell)), width))
		}
	}
	excess := gutter*(len(widths)-1) - width
	for _, w := range widths {
		excess += w
	}
	const narrowest = 8
	for words := widths[:t.TextColumns]; excess > 0 && slices.Max(words) > narrowest; excess-- {
		words[slices.Index(words, slices.Max(words))]--
	}
	lines := hang(t.Title, width)
	for n, row := range rows {
		lines = append(lines, t.rowLines(row, widths)...)
		if n == 0 {
			var rules []string
			for _, w := range widths {
				rules = append(rules, strings.Repeat("-", w))
			}
			lines = append(lines, strings.Join(rules, strings.Repeat(" ", gutter)))
		}
	}
	for _, note := range t.Notes {
		lines = append(lines, hang(note, width)...)
	}
	return lines
}

func (t Table) rowLines(row []string, widths []int) []string {
	cells, height := make([][]string, len(row)), 0
	for i, cell := range row {
		cells[i] = hang(cell, widths[i])
		height = max(height, len(cells[i]))
	}
	lines := make([]string, height)
	for n := range lines {
		for i, cell := range cells {
			var text string
			if n < len(cell) {
				text = cell[n]
			}
			padding := strings.Repeat(" ", max(widths[i]-uniseg.StringWidth(text), 0))
			if i < t.TextColumns {
				lines[n] += text + padding + strings.Repeat(" ", gutter)
			} else {
				lines[n] += padding + text + strings.Repeat(" ", gutter)
			}
		}
		lines[n] = strings.TrimRight(lines[n], " ")
	}
	return lines
}

// hang cleans text and wraps it at spaces, indenting every line but the first. It breaks only a word that fits no line.
// ansi.Wrap would also break at every hyphen, which model names are full of.
func hang(text string, width int) []string {
	const indent = " "
	var lines []string
	line := ""
	for _, word := range strings.Fields(txt.Line(text)) {
		if line != "" {
			if uniseg.StringWidth(line)+1+uniseg.StringWidth(word) <= width {
				line += " " + word
				continue
			}
			lines, line = append(lines, line), indent
		}
		used := len(line)
		for letters := uniseg.NewGraphemes(word); letters.Next(); {
			if used+letters.Width() > width && used > len(indent) {
				lines, line, used = append(lines, line), indent, len(indent)
			}
			line, used = line+letters.Str(), used+letters.Width()
		}
	}
	return append(lines, line)
}
