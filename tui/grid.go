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
	title string
	// width is what it gets, and wanted what would show every cell whole.
	width, wanted int
}

// textCaps limit a text column at each level of abbreviation.
var textCaps = []int{26, 17, 12}

// nameCap leaves room for a brand and a city, either of which can rule an option out.
const nameCap = 22

// paginate splits the columns into pages that fit a width. It abbreviates only as far as that saves a page.
func paginate(table *view.Table, sortKey, arrow string, width int) [][]gridColumn {
	var best [][]gridColumn
	fewest := 0
	for level := range textCaps {
		pages, needed := pagesAt(table, sortKey, arrow, width, level)
		if best == nil || needed < fewest {
			best, fewest = pages, needed
		}
	}
	for _, page := range best {
		widen(page, width)
	}
	return best
}

// pagesAt also returns how many pages the columns that matter take.
func pagesAt(table *view.Table, sortKey, arrow string, width, level int) (pages [][]gridColumn, needed int) {
	pages = [][]gridColumn{nil}
	used := 0
	for _, column := range table.Columns {
		g := gridColumn{Column: column, title: column.Titles[min(level, len(column.Titles)-1)]}
		if column.Key == sortKey {
			g.title += arrow
		}
		g.wanted = cells(g.title)
		for _, row := range table.Rows {
			g.wanted = max(g.wanted, cells(row.Cells[column.Key].Text))
		}
		limit := max(textCaps[level], cells(g.title))
		if column.Naming {
			limit = max(limit, nameCap)
		}
		if column.Key == "legs" {
			limit = max(limit, len("10.5 (0.5) 10.5"))
		}
		g.width = min(g.wanted, limit, max(width-1, 1))
		if used > 0 && used+1+g.width > width {
			if column.Spare() {
				continue
			}
			pages, used = append(pages, nil), 0
			// The price comes along, since it is what every other column is weighed against.
			if i := slices.IndexFunc(pages[0], func(g gridColumn) bool { return g.Key == table.PriceKey() }); i >= 0 && pages[0][i].width+g.width+2 <= width {
				pages[len(pages)-1], used = []gridColumn{pages[0][i]}, 1+pages[0][i].width
			}
		}
		pages[len(pages)-1], used = append(pages[len(pages)-1], g), used+1+g.width
		if !column.Minor() {
			needed = len(pages)
		}
	}
	return pages, needed
}

// widen shares a page's spare cells among the titles and cells that are cut short, then as spacing.
func widen(page []gridColumn, width int) {
	spare := width
	for _, g := range page {
		spare -= 1 + g.width
	}
	for level := len(textCaps) - 2; level >= 0; level-- {
		for i := range page {
			g := &page[i]
			longer := g.Titles[min(level, len(g.Titles)-1)]
			if extra := max(cells(longer)-g.width, 0); slices.Contains(g.Titles, g.title) && cells(longer) > cells(g.title) && extra <= spare {
				g.title, g.width, spare = longer, g.width+extra, spare-extra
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

func (g gridColumn) align(text string) string {
	switch g.Kind {
	case view.TextColumn:
		return " " + fit(text, g.width)
	case view.FlagColumn:
		return " " + fit(spaces((g.width-cells(text))/2)+text, g.width)
	}
	return " " + fitRight(text, g.width)
}

// legend spells out the titles that were cut beyond guessing.
func legend(page []gridColumn) string {
	var entries []string
	for _, g := range page {
		if i := slices.Index(g.Titles, g.title); i > 0 && cells(g.title) <= 4 && g.Kind != view.NumberColumn {
			entries = append(entries, g.title+"="+g.Titles[0])
		}
	}
	return strings.Join(entries, " ")
}

// gridLine draws the text that cell gives for each column.
func gridLine(page []gridColumn, cell func(gridColumn) string) string {
	var line strings.Builder
	for _, g := range page {
		line.WriteString(g.align(cell(g)))
	}
	return line.String()
}

func rowLine(page []gridColumn, row *view.Row) string {
	return gridLine(page, func(g gridColumn) string { return cmp.Or(row.Cells[g.Key].Text, "·") })
}
