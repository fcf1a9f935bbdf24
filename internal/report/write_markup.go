package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"userbench/internal/txt"
)

// markdownSpecials also holds what GitHub turns into links, mentions, emoji and mathematics.
var markdownSpecials = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#!$@]|:[/\\w]|^[-+=]|^\\d+[.)]|(?i:www\\.)")

// Markdown makes outside text one line that renders as itself.
func Markdown(text string) string {
	return markdownSpecials.ReplaceAllStringFunc(txt.Line(text), func(special string) string {
		if special[0] == ':' {
			return `\` + strings.Replace(special, "_", `\_`, 1)
		}
		return special[:len(special)-1] + `\` + special[len(special)-1:]
	})
}

func markdownList(texts []string) (list string) {
	for _, text := range texts {
		list += "- " + Markdown(text) + "\n"
	}
	return list
}

// Markdown draws the table under a third-level heading.
func (t Table) Markdown() string {
	var page strings.Builder
	row := func(cells []string) {
		for i, cell := range cells {
			// Figures are our own text, and read better unescaped. Only a dollar sign among them means anything.
			if i < t.TextColumns || strings.Contains(cell, "$") {
				cell = Markdown(cell)
			}
			fmt.Fprintf(&page, "| %s ", cell)
		}
		page.WriteString("|\n")
	}
	fmt.Fprintf(&page, "### %s\n\n", Markdown(t.Title))
	row(t.Head)
	page.WriteString(strings.Repeat("| --- ", t.TextColumns) + strings.Repeat("| ---: ", len(t.Head)-t.TextColumns) + "|\n")
	for _, cells := range t.Rows {
		row(cells)
	}
	if len(t.Notes) > 0 {
		page.WriteString("\n" + markdownList(t.Notes))
	}
	return page.String()
}

// WriteMarkdown writes the report as GitHub-flavoured Markdown.
func WriteMarkdown(w io.Writer, r *Report) error {
	blocks := []string{markdownList(r.Preamble())}
	for _, t := range r.Tables() {
		blocks = append(blocks, t.Markdown())
	}
	if len(r.Notes) > 0 {
		blocks = append(blocks, "### Notes\n", markdownList(r.Notes))
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}
