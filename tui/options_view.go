package tui

import (
	"fmt"
	"slices"
	"strings"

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
		name := o.tabName(part)
		switch {
		case part.Aspect == o.current:
			name = t.accent.Render(name)
		case len(part.Options) == 0:
			name = t.dim.Render(name)
		}
		names = append(names, name)
	}
	return t.strong.Render("Options") + " " + strings.Join(names, " ")
}

// What a line of the pane is, where it is not a row.
const (
	otherLine  = -1
	headingRow = -2
)

func (o *options) box(t *theme, s *view.Snapshot, inner size, focused bool) box {
	tab := o.tab()
	p := tablePane{box: box{title: o.title(t, s), focused: focused}, t: t, tab: tab, part: s.Part(o.current), inner: inner}
	p.labelled = s.Labelled
	p.idWidth = min(max(widest(tab.whole.Rows, func(row *view.Row) string { return row.ID }), 3), 8)
	tab.drawn = tab.drawn[:0]
	if tab.whole.Raw {
		p.listing()
	} else {
		p.table()
	}
	return p.box
}

// tablePane draws one frame of a tab.
type tablePane struct {
	box
	t        *theme
	tab      *optionsTab
	part     *view.Part
	inner    size
	idWidth  int
	labelled bool
}

// add records what the lines are, for the mouse.
func (p *tablePane) add(what int, lines ...string) {
	p.lines = append(p.lines, lines...)
	p.tab.drawn = append(p.tab.drawn, slices.Repeat([]int{what}, len(lines))...)
}

func (p *tablePane) room() int { return p.inner.height - len(p.lines) }

func (p *tablePane) lead(cursor, mark, id, label string) string {
	if p.labelled {
		return cursor + mark + fit(id, p.idWidth) + " " + fit(label, len(scenarios.Correct))
	}
	return cursor + mark + fit(id, p.idWidth)
}

// rowText draws a row's first line.
func (p *tablePane) rowText(i int, text string) string {
	row := p.tab.shown.Rows[i]
	mark, style := rowMark(p.t, p.part, row)
	if i == p.tab.cursor && p.focused {
		return p.t.selected.Render(fit(p.lead("▸", mark, row.ID, labelWord(row.Label))+text, p.inner.width))
	}
	return p.lead(" ", style(mark), style(row.ID), p.t.label(row.Label).Render(labelWord(row.Label))) + style(text)
}

// listing is each option's own text, in the listed order.
func (p *tablePane) listing() {
	tab, indent := p.tab, cells(p.lead(" ", " ", "", ""))+1
	var start, end int
	for i, row := range tab.shown.Rows {
		lines := wrap(string(row.Fields), p.inner.width-indent)
		if i == tab.cursor {
			start, end = len(p.lines), len(p.lines)+len(lines)-1
		}
		p.add(i, p.rowText(i, " "+lines[0]))
		for _, line := range lines[1:] {
			p.add(i, spaces(indent)+line)
		}
	}
	tab.rows.follow(end, len(p.lines), p.inner.height)
	first, last := tab.rows.follow(start, len(p.lines), p.inner.height)
	p.status = moreCaption(first > 0, last < len(p.lines))
	tab.pageRows = len(tab.shown.Rows) * p.inner.height / max(len(p.lines), 1)
	p.lines, tab.drawn = p.lines[first:last], tab.drawn[first:last]
	p.footer = p.t.dim.Render("The listing as a model gets it")
}

func (p *tablePane) table() {
	t, tab, rows := p.t, p.tab, p.tab.shown.Rows
	heading := p.lead(" ", " ", "ID", "Label")
	tab.leadWidth = cells(heading)
	tab.layOut(p.inner.width - tab.leadWidth)
	page, cursor := tab.page(), ""
	if p.focused {
		cursor = tab.column
	}
	p.shared()
	p.add(headingRow, spaces(tab.leadWidth)+headingLine(t, page, 0, cursor), t.strong.Render(heading)+headingLine(t, page, 1, cursor))
	tab.pageRows = max(p.room(), 1)
	first, last := tab.rows.follow(tab.cursor, len(rows), tab.pageRows)
	for i := first; i < last; i++ {
		p.add(i, p.rowText(i, p.cellsOf(page, rows[i])))
	}
	if len(rows) == 0 {
		p.add(otherLine, wrap("No option passes this filter. Press u to undo it, or f to change it.", p.inner.width)...)
	}
	p.filters()
	if row := tab.selected(); row != nil && p.room() > 4 && p.focused {
		details := abridged([][]string{detailLines(t, row, p.inner.width)}, size{p.inner.width, p.room() - 1})
		p.add(otherLine, append([]string{""}, details...)...)
	}
	p.status = tab.position(first, last)
	p.footer = p.meaning()
}

// shared takes a second line only if that hides no row that would otherwise be seen with all the rest.
func (p *tablePane) shared() {
	whole, lead := p.tab.whole, "Same for all: "
	if whole.HasOdd() {
		lead = "Same for all, except likely junk (!): "
	}
	if whole.Shared == "" {
		if whole.HasOdd() && p.room() > len(whole.Rows)+2 {
			p.add(otherLine, p.t.dim.Render("A ! row is off the route, elsewhere or absurd, by its own listing."))
		}
		return
	}
	lines := wrap(lead+whole.Shared, p.inner.width)
	const headingLines, roomy = 2, 12
	spare := p.room() - headingLines - len(p.tab.shown.Rows)
	if spare < 1 && p.room() >= roomy {
		spare = 2
	}
	if len(lines) > spare {
		lines = append(lines[:max(spare, 1)-1], strings.Join(lines[max(spare, 1)-1:], " "))
	}
	p.add(otherLine, lines...)
}

// cellsOf ends an odd row with what is odd, unless its cells show that.
func (p *tablePane) cellsOf(page []gridColumn, row *view.Row) string {
	line := rowLine(page, row)
	folded := slices.ContainsFunc(p.tab.shown.Columns, func(c view.Column) bool { return c.Key == row.OddKey && c.Folded })
	if !folded {
		return line
	}
	note := " ! " + row.Odd
	for len(page) > 1 && span(page)+cells(note) > p.inner.width-p.tab.leadWidth {
		page = page[:len(page)-1]
	}
	return rowLine(page, row) + note
}

// filters go under the rows, or into the border when the rows leave no room.
func (p *tablePane) filters() {
	tab := p.tab
	if !tab.filtered() {
		return
	}
	text := fmt.Sprintf("%s · %d of %d", strings.Join(tab.filterWords(), ", "), len(tab.shown.Rows), len(tab.whole.Rows))
	if lines := hang(p.t.accent.Render("Filters: "), text+" · u undoes", p.t.normal, p.inner.width); len(lines) <= p.room() {
		p.add(otherLine, lines...)
		return
	}
	p.footerStatus = text
}

func (p *tablePane) meaning() string {
	if !p.focused {
		return ""
	}
	column := p.tab.currentColumn()
	text := strings.TrimSuffix(column.Name+": "+column.Meaning, ": ")
	if row := p.tab.selected(); row != nil && row.Odd != "" {
		return p.t.bad.Render("! "+row.ID+" "+row.Odd) + " · " + text
	}
	return text
}

func (tab *optionsTab) position(first, last int) string {
	var parts []string
	if count := len(tab.shown.Rows); last-first < count {
		parts = append(parts, fmt.Sprintf("%d-%d of %d", first+1, last, count))
	}
	later := 0
	for _, page := range tab.pages[tab.pageAt+1:] {
		later += len(ownColumns(page))
	}
	switch {
	case later > 0:
		parts = append(parts, fmt.Sprintf("%d more →", later))
	case tab.pageAt > 0:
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
	if row.Odd != "" {
		return "!", t.dim.Render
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
		lines = append(lines, hang(t.dim.Render(fit("Label", column))+"  ", labelWord(row.Label)+". "+row.Reason, t.label(row.Label), width)...)
	}
	return lines
}
