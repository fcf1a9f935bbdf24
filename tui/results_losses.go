package tui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"userbench/internal/loss"
	"userbench/internal/report"
	"userbench/internal/txt"
)

// lossCell is one figure of the table of losses.
type lossCell struct {
	group *report.Group
	cause loss.Cause
}

func (c lossCell) points() float64 { return c.group.Losses[c.cause] }

// lossPicker chooses among the figures of the table of losses that have episodes behind them.
type lossPicker struct {
	// rows holds those figures for each group that has any.
	rows   [][]lossCell
	chosen lossCell
	// places is where the page has each figure, in its own lines.
	places map[lossCell]rect
	// top and bottom are the first and last lines of the table that has the chosen one.
	top, bottom int
	// moved asks the next drawing to scroll to the chosen one.
	moved bool
}

// newLossPicker starts on the first group's costliest cause. The report may be nil.
func newLossPicker(built *report.Report) *lossPicker {
	p := &lossPicker{}
	for _, g := range scoredGroups(built) {
		var row []lossCell
		for _, cause := range loss.Causes {
			if g.Losses[cause] > 0 {
				row = append(row, lossCell{group: g, cause: cause})
			}
		}
		if len(row) > 0 {
			p.rows = append(p.rows, row)
		}
	}
	if len(p.rows) > 0 {
		p.chosen = costliest(p.rows[0])
	}
	return p
}

// scoredGroups are the rows of the table of losses.
func scoredGroups(built *report.Report) []*report.Group {
	if built == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(built.Groups), func(g *report.Group) bool { return g.Losses == nil })
}

func costliest(row []lossCell) lossCell {
	most := row[0]
	for _, cell := range row {
		if cell.points() > most.points() {
			most = cell
		}
	}
	return most
}

func (p *lossPicker) row() int {
	return slices.IndexFunc(p.rows, func(row []lossCell) bool { return row[0].group == p.chosen.group })
}

// stepCause goes round the chosen group's causes.
func (p *lossPicker) stepCause(by int) {
	row := p.rows[p.row()]
	p.chosen, p.moved = row[(slices.Index(row, p.chosen)+by+len(row))%len(row)], true
}

// stepRow goes round the groups, and keeps the cause if the next one lost anything to it.
func (p *lossPicker) stepRow(by int) {
	row := p.rows[(p.row()+by+len(p.rows))%len(p.rows)]
	p.chosen.group, p.moved = row[0].group, true
	if !slices.Contains(row, p.chosen) {
		p.chosen = costliest(row)
	}
}

// caption names the chosen figure, which may have scrolled out of view.
func (p *lossPicker) caption() string {
	if len(p.rows) == 0 {
		return ""
	}
	return txt.Line(fmt.Sprintf("▸ %s %.3f · %s", p.chosen.cause.Title(), p.chosen.points(), p.chosen.group.Name()))
}

var columnRule = regexp.MustCompile(`-+`)

// mark notes where a drawn table of losses, which starts on the page's line top, has each figure, and marks the chosen one.
func (p *lossPicker) mark(t *theme, table report.Table, groups []*report.Group, drawn []string, top int) {
	rule := slices.IndexFunc(drawn, func(line string) bool { return strings.Trim(line, "- ") == "" })
	columns := columnRule.FindAllStringIndex(drawn[rule], -1)
	for y := rule + 1; y < len(drawn) && len(groups) > 0; y++ {
		// A long name takes more lines, and only the one with the figures reaches the last column.
		if cells(strings.TrimRight(drawn[y], " ")) <= columns[len(columns)-1][0] {
			continue
		}
		for _, cause := range loss.Causes {
			cell, column := lossCell{group: groups[0], cause: cause}, slices.Index(table.Head, cause.Title())
			if column < table.TextColumns || cell.points() <= 0 {
				continue
			}
			from, to := columns[column][0]-1, columns[column][1]
			p.places[cell] = rect{x: from, y: top + y, size: size{to - from, 1}}
			if cell == p.chosen {
				figure := fitRight("▸"+strings.TrimSpace(ansi.Cut(drawn[y], from, to)), to-from)
				drawn[y] = ansi.Truncate(drawn[y], from, "") + t.selected.Render(figure) + ansi.TruncateLeft(drawn[y], to, "")
				p.top, p.bottom = top, top+len(drawn)-1
			}
		}
		groups = groups[1:]
	}
}

// reveal scrolls to as much of the table as fits around the chosen figure.
func (p *lossPicker) reveal(scroll *scroller, count, height int) {
	if p.moved {
		for _, line := range []int{p.bottom, p.top, p.places[p.chosen].y} {
			scroll.follow(line, count, height)
		}
	}
	p.moved = false
}

func (r *results) lossActions() []action {
	step := func(move func(int), by int) func() tea.Cmd {
		return func() tea.Cmd {
			move(by)
			r.refresh()
			return nil
		}
	}
	p := r.picker
	if len(p.rows) == 0 {
		return nil
	}
	actions := []action{
		{bind("enter", "episodes", "enter"), r.openChosen},
		{bind("c", "cause", "c"), step(p.stepCause, 1)},
		{bind("", "", "C"), step(p.stepCause, -1)},
	}
	if len(p.rows) > 1 {
		actions = append(actions, action{bind("n", "row", "n"), step(p.stepRow, 1)}, action{bind("", "", "N"), step(p.stepRow, -1)})
	}
	return actions
}

const lossHelp = "Click a figure, or choose one with c and n (C and N go back) and press enter, to replay its episodes."

func (r *results) openChosen() tea.Cmd {
	chosen := r.picker.chosen
	r.tour = &causeTour{app: r.app, lossCell: chosen, stops: chosen.group.LostTo(chosen.cause)}
	return r.tour.load(r)
}

// point opens the figure that is clicked. The wheel scrolls.
func (r *results) point(msg tea.MouseMsg) tea.Cmd {
	if arrow, turned := wheelKeys[msg.Button]; turned {
		return r.update(tea.KeyMsg{Type: arrow})
	}
	// The page's lines start inside its frame.
	x, y := msg.X-2, msg.Y-1
	if msg.Button != tea.MouseButtonLeft || y < 0 || y >= r.scroll.height {
		return nil
	}
	for cell, at := range r.picker.places {
		if at.holds(x, y+r.scroll.offset) {
			r.picker.chosen, r.notice = cell, ""
			r.refresh()
			return r.openChosen()
		}
	}
	return nil
}
