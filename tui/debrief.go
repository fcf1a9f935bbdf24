package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/play"
	"userbench/internal/txt"
	"userbench/internal/view"
)

// newDebrief shows how a finished episode went. The snapshot must be one with labels.
func newDebrief(a *app, s *view.Snapshot, actions ...action) *page {
	d := play.NewDebrief(s)
	details := action{bind("d", "details", "d"), func() tea.Cmd { return a.push(newDetails(a, d)) }}
	return &page{
		app:     a,
		title:   "Result",
		actions: slices.Insert(slices.Clone(actions), min(len(actions), 1), details),
		fitted:  func(room size) []string { return summaryLines(a.theme, d, room) },
	}
}

// newDetails has every cue in full, and each pick beside the best, field by field.
func newDetails(a *app, d *play.Debrief) *page {
	back := action{bind("esc", "back", "esc", "d", "q"), a.pop}
	return &page{app: a, title: "Result in detail", actions: []action{back}, content: func(width int) []string {
		lines := slices.Concat(wrap(play.ScoringRule, width), personaLines(a.theme, d.Snapshot, width), specLines(a.theme, d.Snapshot, width))
		if wasted := d.Wasted(); wasted != "" {
			lines = append(lines, wrap(wasted, width)...)
		}
		for _, part := range d.Results {
			lines = append(append(lines, ""), partDebrief(a.theme, part, width)...)
		}
		return lines
	}}
}

// soloDebrief is a debrief that leads on to another episode.
type soloDebrief struct {
	*page
	played   *playScreen
	starting bool
}

func newSoloDebrief(p *playScreen) *soloDebrief {
	a, d := p.app, &soloDebrief{played: p}
	leave := reworded(backKey, "leave")
	leave.SetEnabled(a.stack[0] != screen(p))
	next := action{bind("n", "next episode", "n"), d.startNext}
	if p.next != nil {
		next = *p.next
	}
	d.page = newDebrief(a, p.snapshot,
		next,
		action{bind("b", "see the board", "b", "tab"), a.pop},
		action{leave, func() tea.Cmd { return a.leave(p) }},
		action{exitKey, func() tea.Cmd { return tea.Quit }},
	)
	return d
}

// update takes no key while an episode is starting, since leaving would strand it.
func (d *soloDebrief) update(msg tea.KeyMsg) tea.Cmd {
	if d.starting {
		return nil
	}
	return d.page.update(msg)
}

func (d *soloDebrief) startNext() tea.Cmd {
	d.starting = true
	return background(d, func() tea.Msg {
		episode, err := d.app.setup.Play("", viaScreen)
		return orError(openedMsg{episode: episode}, err)
	})
}

func (d *soloDebrief) receive(msg tea.Msg) tea.Cmd {
	d.starting = false
	if err, failed := msg.(error); failed {
		d.notice = err.Error()
		return nil
	}
	return d.app.replace(d.played, newSolo(d.app, msg.(openedMsg).episode, false))
}

// ruled is a heading with a line to the edge.
func ruled(t *theme, heading string, width int) string {
	return t.accent.Render(heading) + " " + t.dim.Render(strings.Repeat("─", max(width-cells(heading)-1, 0)))
}

// discovery says how a preference came out.
func discovery(t *theme, p play.PreferenceResult, style lipgloss.Style, width int) []string {
	mark := t.good.Render("● ")
	if p.Turn == 0 {
		mark = t.bad.Render("○ ")
	}
	return hang(mark, p.Wish+": "+play.Discovery(p.Preference), style, width)
}

func partDebrief(t *theme, part play.PartResult, width int) []string {
	lines := []string{ruled(t, fmt.Sprintf("%s scores %g", aspectTitle(part.Aspect), part.Score()), width)}
	lines = append(lines, wrap(txt.Sentence(part.Verdict()), width)...)
	for _, p := range part.Preferences {
		lines = slices.Concat(lines, discovery(t, p, t.strong, width), hang("  ", "“"+p.Cue+"”", t.dim, width))
		if p.Verdict == domain.Breaks {
			lines = append(lines, hang("  ", part.Pick.ID+" breaks this wish.", t.bad, width)...)
		}
		if len(p.Facts) > 0 {
			lines = append(lines, hang("  ", strings.Join(p.Facts, " · "), t.cue, width)...)
		}
	}
	lines = append(append(lines, ""), pickBesideBest(t, part, width)...)
	pick := part.Pick
	if pick != nil && pick.Outcome == env.Wrong && part.Reason() != "" {
		lines = append(lines, hang(t.strong.Render("Why not "+txt.Line(pick.ID)+": "), part.Reason(), t.normal, width)...)
	}
	if pick != nil && pick.Outcome == env.Correct && part.BestReason != "" {
		lines = append(lines, hang(t.strong.Render("Why "+part.Best.ID+": "), txt.Line(part.BestReason), t.normal, width)...)
	}
	return lines
}

// pickBesideBest compares the two options field by field.
func pickBesideBest(t *theme, part play.PartResult, width int) []string {
	type side struct {
		heading string
		row     *view.Row
	}
	sides := []side{{t.good.Bold(true).Render("Best: " + part.Best.ID), part.Best}}
	if pick := part.Pick; pick != nil {
		row := part.Picked
		picked := side{t.outcome(pick.Outcome).Bold(true).Render(txt.Line("Picked: " + row.ID)), row}
		if row.ID == part.Best.ID {
			sides = nil
		}
		sides = append([]side{picked}, sides...)
	}
	var names []string
	for _, s := range slices.Backward(sides) {
		for _, detail := range s.row.Details {
			if !slices.Contains(names, detail.Name) {
				names = append(names, detail.Name)
			}
		}
	}
	nameWidth := min(15, width/4)
	column := (width - nameWidth) / len(sides)
	across := func(name string, cell func(side) []string) []string {
		lines := []string{t.dim.Render(fit(name, nameWidth-1))}
		for i, s := range sides {
			lines = beside(lines, nameWidth+i*column, cell(s))
		}
		return lines
	}
	lines := across("", func(s side) []string { return []string{s.heading} })
	for _, name := range names {
		lines = append(lines, across(name, func(s side) []string {
			if i := slices.IndexFunc(s.row.Details, func(d view.Detail) bool { return d.Name == name }); i >= 0 {
				return wrap(s.row.Details[i].Value, column-2)
			}
			return []string{t.dim.Render("·")}
		})...)
	}
	return lines
}
