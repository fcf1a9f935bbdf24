package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// causeTour goes through the parts that a group lost to one cause. It reads one transcript at a time.
type causeTour struct {
	app *app
	lossCell
	stops []report.LostPart
	// wanted is the stop last asked for, and shown the one on the screen.
	wanted, shown int
}

// stopMsg holds a stop's transcript.
type stopMsg struct {
	tour *causeTour
	stop int
	log  *transcripts.Transcript
	err  error
}

func (c *causeTour) load(to receiver) tea.Cmd {
	stop := c.wanted
	return background(to, func() tea.Msg {
		logs, err := c.app.setup.ReadAndMarkSeen(c.stops[stop].Episode.Path)
		if err != nil {
			return stopMsg{tour: c, stop: stop, err: err}
		}
		return stopMsg{tour: c, stop: stop, log: logs[0]}
	})
}

// replay opens on the turn that matters, with the pick's row on show.
func (m stopMsg) replay() *replay {
	stop := m.tour.stops[m.stop]
	r := newReplay(m.tour.app, stop.Episode.Path, m.log, false)
	r.tour, m.tour.shown = m.tour, m.stop
	r.seek(stop.Turn)
	if part := r.snapshot.Part(stop.Aspect); part != nil && part.Loss != nil {
		r.options.current = stop.Aspect
		tab := r.options.tab()
		tab.cursor = max(slices.IndexFunc(tab.shown.Rows, func(row *view.Row) bool { return row.ID == part.Loss.Pick }), 0)
	}
	return r
}

// tourActions go round the stops.
func (r *replay) tourActions() []action {
	c := r.tour
	if c == nil {
		return nil
	}
	step := func(by int) func() tea.Cmd {
		return func() tea.Cmd {
			c.wanted = (c.wanted + by + len(c.stops)) % len(c.stops)
			return c.load(r)
		}
	}
	return []action{
		{bind("n", "next loss to this cause", "n"), step(1)},
		{bind("p", "previous loss to this cause", "p", "N"), step(-1)},
	}
}

func (r *replay) showStop(msg stopMsg) tea.Cmd {
	switch {
	case msg.stop != r.tour.wanted || !r.app.onTop(r):
		return nil
	case msg.err != nil:
		r.notice = txt.Sentence(msg.err.Error()) + " n and p go past it."
		return nil
	}
	return r.app.replace(r, msg.replay())
}

// tourLines state the cause, as far as the view on show may, and the place among its stops.
func (r *replay) tourLines(width int) []string {
	const most = 3
	t, c := r.app.theme, r.tour
	stop := c.stops[c.shown]
	place := fmt.Sprintf(" Loss %d of %d", c.shown+1, len(c.stops))
	part := r.whole.Part(stop.Aspect)
	if part == nil || part.Loss == nil {
		return []string{t.accent.Render(place)}
	}
	heading := t.accent.Render(place+" · "+c.cause.Title()) + t.dim.Render(" · "+txt.Line(c.group.Name()))
	lead := fmt.Sprintf(" %s, turn %d: ", aspectTitle(part.Aspect), part.Loss.Turn)
	lines := append([]string{fit(heading, width)}, hang(t.strong.Render(lead), part.Loss.Words(), t.bad, width-1)...)
	return lines[:min(len(lines), most)]
}
