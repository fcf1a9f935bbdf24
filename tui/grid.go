package tui

import (
	"cmp"
	"slices"
	"strings"

	"userbench/internal/view"
)

// gridColumn is a table column at a chosen width. The table is drawn here because bubbles'
// panics when its columns change, and cuts styled cells in the middle of an escape.
type gridColumn struct {
	view.Column
	heading [2]string
	// level is how far it is abbreviated. width is what it gets, and wanted what would show every cell whole.
	level, width, wanted int
	// pinned is set on a copy of a first-page column, which later pages repeat.
	pinned bool
}

// textCaps limit a text column at each level of abbreviation.
var textCaps = []int{26, 17, 12}

const (
	// nameCap leaves room for a brand and a city, either of which can rule an option out.
	nameCap = 22
	// roomForNames is the width from which every page repeats the name.
	roomForNames = 100
)

// grid lays a table out in a width.
type grid struct {
	table          *view.Table
	sortKey, arrow string
	width          int
}

// pages splits the columns into pages. It abbreviates only as far as that brings columns forward.
func (g grid) pages() [][]gridColumn {
	var best [][]gridColumn
	for level := range textCaps {
		if pages := g.pagesAt(level); best == nil || len(pages) < len(best) || len(best) > 1 && len(pages[0]) > len(best[0]) {
			best = pages
		}
	}
	for _, page := range best {
		g.widen(page)
	}
	return best
}

func (g grid) pagesAt(level int) [][]gridColumn {
	pages := [][]gridColumn{nil}
	for _, column := range g.table.Columns {
		if column.Folded {
			continue
		}
		c, last := g.measure(column, level), len(pages)-1
		switch {
		case len(pages[last]) == 0 || span(pages[last])+1+c.width <= g.width:
			pages[last] = append(pages[last], c)
		case !column.Spare():
			pages = append(pages, append(g.pins(pages[0], g.width-1-c.width), c))
		}
	}
	return pages
}

// pins are the name and the price, since every other column is weighed against them.
func (g grid) pins(first []gridColumn, room int) (pins []gridColumn) {
	for i, c := range first {
		if (c.Key == g.table.PriceKey() || i == 0 && g.width >= roomForNames) && span(pins)+1+c.width <= room {
			c.pinned = true
			pins = append(pins, c)
		}
	}
	return pins
}

func span(page []gridColumn) (width int) {
	for _, c := range page {
		width += 1 + c.width
	}
	return width
}

func (g grid) measure(column view.Column, level int) gridColumn {
	c := gridColumn{Column: column, level: level}
	title := column.Titles[min(level, len(column.Titles)-1)]
	if level == len(textCaps)-1 {
		title = column.Titles[len(column.Titles)-1]
	}
	if column.Key == g.sortKey {
		title += g.arrow
	}
	content := 0
	for _, row := range g.table.Rows {
		c.wanted = max(c.wanted, cells(c.text(row)))
		// An odd row's long text must not take room from the offers.
		if row.Odd == "" || row.OddKey == column.Key || column.Key == g.table.PriceKey() {
			content = max(content, cells(c.text(row)))
		}
	}
	limit := textCaps[level]
	if column.Naming {
		limit = max(limit, nameCap)
	}
	content = min(content, limit)
	c.heading = twoLines(title, content)
	c.width = min(max(content, cells(c.heading[0]), cells(c.heading[1])), max(g.width-1, 1))
	return c
}

// twoLines breaks a title that is over a width, at the space that leaves it narrowest.
func twoLines(title string, width int) [2]string {
	best := [2]string{"", title}
	if whole := strings.ReplaceAll(title, "- ", ""); cells(whole) <= width {
		return [2]string{"", whole}
	}
	for i, r := range title {
		if r == ' ' && max(cells(title[:i]), cells(title[i+1:])) < max(cells(best[0]), cells(best[1])) {
			best = [2]string{title[:i], title[i+1:]}
		}
	}
	return best
}

// widen shares a page's spare cells: first to spell out titles and values, then to text that is cut, then as spacing.
func (g grid) widen(page []gridColumn) {
	spare := g.width - span(page)
	for _, texts := range []bool{false, true} {
		for level := len(textCaps) - 2; level >= 0; level-- {
			for i, c := range page {
				if c.level <= level || (c.Kind == view.TextColumn) != texts {
					continue
				}
				if longer := g.measure(c.Column, level); longer.width-c.width <= spare {
					longer.pinned = c.pinned
					page[i], spare = longer, spare-(longer.width-c.width)
				}
			}
		}
	}
	for grew := true; grew; {
		grew = false
		for i := range page {
			if spare > 0 && page[i].width < page[i].wanted {
				page[i].width++
				spare, grew = spare-1, true
			}
		}
	}
	if spare >= len(page) {
		for i := range page {
			page[i].width++
		}
	}
}

func (c gridColumn) text(row *view.Row) string {
	cell := row.Cells[c.Key]
	if c.level > 0 && cell.Short != "" {
		return cell.Short
	}
	return cmp.Or(cell.Text, view.Absent)
}

// align fills the column's width and the gap before it. A mark goes right before the text.
func (c gridColumn) align(mark, text string) string {
	text = strings.TrimRight(fit(text, c.width), " ")
	indent := c.width - cells(text)
	switch c.Kind {
	case view.TextColumn:
		indent = 0
	case view.FlagColumn:
		indent /= 2
	}
	return fit(spaces(indent)+mark+text, c.width+1)
}

// headingLine draws one of the two lines of titles, with the cursor on the column that has this key.
func headingLine(t *theme, page []gridColumn, line int, cursor string) string {
	var text strings.Builder
	for _, c := range page {
		mark, style := " ", t.strong
		if c.Key == cursor {
			style = t.accent
			if line == 0 && c.heading[0] != "" || line == 1 && c.heading[0] == "" {
				mark = "▸"
			}
		}
		text.WriteString(style.Render(c.align(mark, c.heading[line])))
	}
	return text.String()
}

func rowLine(page []gridColumn, row *view.Row) string {
	var line strings.Builder
	for _, c := range page {
		line.WriteString(c.align(" ", c.text(row)))
	}
	return line.String()
}

func shows(page []gridColumn, key string) bool {
	return slices.ContainsFunc(page, func(c gridColumn) bool { return c.Key == key })
}
