package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

const (
	starMark  = "star"
	crossMark = "cross"
)

func (o *options) title(t *theme, s *view.Snapshot) string {
	var names []string
	for _, part := range s.Parts {
		name := aspectTitle(part.Aspect)
		if part.Settled {
			name += " ✓"
		}
		switch {
		case part.Aspect == o.current:
			name = t.accent.Render("[" + name + "]")
		case len(part.Options) == 0:
			name = t.dim.Render(name)
		}
		names = append(names, name)
	}
	return t.strong.Render("Options") + " " + strings.Join(names, " ")
}

func (o *options) box(t *theme, s *view.Snapshot, inner size, focused bool) box {
	tab, part := o.tab(), s.Part(o.current)
	b := box{title: o.title(t, s)}
	rows := tab.shown.Rows
	if tab.filterText != "" {
		b.footerStatus = fmt.Sprintf("%s · %d of %d", txt.Line(tab.filterText), len(rows), len(tab.whole.Rows))
	}
	if len(rows) == 0 {
		b.lines = wrap("No option passes this filter. Press f in this pane to change it.", inner.width)
		return b
	}

	idWidth := min(max(widest(rows, func(row *view.Row) string { return row.ID }), 3), 8)
	lead := func(cursor, mark, id, label string) string {
		if s.Labelled {
			return cursor + mark + fit(id, idWidth) + " " + fit(label, len(scenarios.Correct))
		}
		return cursor + mark + fit(id, idWidth)
	}
	heading := lead(" ", " ", "ID", "Label")
	page := tab.currentPage(inner.width - cells(heading))
	b.lines = []string{t.strong.Render(heading + gridLine(page, func(g gridColumn) string { return g.title }))}
	first, last := tab.rows.follow(tab.cursor, len(rows), inner.height-1)
	for i := first; i < last; i++ {
		row := rows[i]
		mark, style := rowMark(t, part, row)
		if i == tab.cursor && focused {
			b.lines = append(b.lines, t.selected.Render(fit(lead("▸", mark, row.ID, string(row.Label))+rowLine(page, row), inner.width)))
			continue
		}
		label := t.label(row.Label).Render(string(row.Label))
		b.lines = append(b.lines, lead(" ", style(mark), style(row.ID), label)+style(rowLine(page, row)))
	}
	if spare := inner.height - len(b.lines); spare > 4 && focused {
		details := detailLines(t, rows[tab.cursor], inner.width)
		b.lines = append(append(b.lines, ""), abridged([][]string{details}, size{inner.width, spare - 1})...)
	}
	b.status = tab.position(first, last)
	if note := cmp.Or(legend(page), tab.whole.Route); note != "" {
		b.footer = t.dim.Render(note)
	}
	return b
}

func (tab *optionsTab) currentPage(width int) []gridColumn {
	arrow := "↑"
	if tab.descending {
		arrow = "↓"
	}
	pages := paginate(tab.shown, tab.sortColumn(), arrow, width)
	if tab.page == sortedPage {
		tab.page = slices.IndexFunc(pages, func(page []gridColumn) bool {
			return slices.ContainsFunc(page, func(g gridColumn) bool { return g.Key == tab.sortColumn() })
		})
	}
	tab.page, tab.pages = moved(tab.page, 0, len(pages)), len(pages)
	return pages[tab.page]
}

func (tab *optionsTab) position(first, last int) string {
	var parts []string
	if count := len(tab.shown.Rows); last-first < count {
		parts = append(parts, fmt.Sprintf("%d-%d of %d", first+1, last, count))
	}
	switch {
	case tab.page+1 < tab.pages:
		parts = append(parts, "more →")
	case tab.page > 0:
		parts = append(parts, "← more")
	}
	return strings.Join(parts, " · ")
}

func rowMark(t *theme, part *view.Part, row *view.Row) (mark string, style func(...string) string) {
	if i := slices.IndexFunc(part.Picks, func(pick view.Pick) bool { return pick.ID == row.ID }); i >= 0 {
		return "●", t.outcome(part.Picks[i].Outcome).Bold(true).Render
	}
	switch row.Mark {
	case starMark:
		return "★", t.cue.Render
	case crossMark:
		return "✗", t.dim.Render
	}
	return " ", t.normal.Render
}

// detailLines spells out every field of an option.
func detailLines(t *theme, row *view.Row, width int) []string {
	column := min(widest(row.Details, func(d view.Detail) string { return d.Name }), width/3)
	var lines []string
	for _, detail := range row.Details {
		lines = append(lines, hang(t.dim.Render(fit(detail.Name, column))+"  ", detail.Value, t.normal, width)...)
	}
	if row.Label != "" {
		lines = append(lines, hang(t.dim.Render(fit("Label", column))+"  ", string(row.Label)+". "+row.Reason, t.label(row.Label), width)...)
	}
	return lines
}
