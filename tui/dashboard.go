package tui

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/env"
	"userbench/internal/batch"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// Dashboard shows a batch that the caller is playing, until over is closed or the person leaves.
func Dashboard(ctx context.Context, s *setup.Setup, b *batch.Batch, over <-chan struct{}) error {
	return run(ctx, s, func(a *app) screen { return newDashboard(a, b, over) })
}

const dashboardFrame = 250 * time.Millisecond

var dashboardKeys = struct{ open, stop key.Binding }{
	open: bind("enter", "watch it", "enter"),
	// Not esc, which closes an episode: one press too many would stop the run.
	stop: bind("q", "stop; the same command goes on", "q"),
}

// dashboard is a batch's progress above the episodes under way.
type dashboard struct {
	app   *app
	batch *batch.Batch
	over  <-chan struct{}

	progress batch.Progress
	polling  bool
	cursor   int
	rows     scroller
}

func newDashboard(a *app, b *batch.Batch, over <-chan struct{}) *dashboard {
	return &dashboard{app: a, batch: b, over: over, progress: b.Progress()}
}

// opened also runs on the way back from an episode.
func (d *dashboard) opened() tea.Cmd {
	if d.polling {
		return nil
	}
	d.polling = true
	return d.poll()
}

func (d *dashboard) poll() tea.Cmd {
	select {
	case <-d.over:
		// Someone who is reading an episode gets to finish it.
		d.polling = false
		if d.app.onTop(d) {
			return d.app.pop()
		}
		return nil
	default:
	}
	return background(d, func() tea.Msg { return d.batch.Progress() })
}

func (d *dashboard) receive(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case pollMsg:
		return d.poll()
	case batch.Progress:
		d.show(msg)
		return d.app.later(dashboardFrame, d, pollMsg{})
	}
	return nil
}

// show keeps the cursor on its episode while those above it end.
func (d *dashboard) show(p batch.Progress) {
	if d.cursor < len(d.progress.Active) {
		chosen := d.progress.Active[d.cursor].Episode
		if i := slices.IndexFunc(p.Active, func(e batch.ActiveEpisode) bool { return e.Episode == chosen }); i >= 0 {
			d.cursor = i
		}
	}
	d.progress, d.cursor = p, moved(d.cursor, 0, len(p.Active))
}

func (d *dashboard) update(msg tea.KeyMsg) tea.Cmd {
	active := d.progress.Active
	switch {
	case key.Matches(msg, dashboardKeys.stop):
		return d.app.pop()
	case key.Matches(msg, helpKey):
		intro := "Every finished turn is saved, so stopping loses only the calls under way. " +
			"The score covers the finished episodes, with its 95% interval. " +
			"The full table is printed when this screen closes."
		keys := keyGroup{"Dashboard", []key.Binding{dashboardKeys.open, dashboardKeys.stop}}
		return d.app.push(newHelp(d.app, []string{intro}, keys))
	case key.Matches(msg, dashboardKeys.open) && d.cursor < len(active):
		return d.app.push(newLive(d.app, active[d.cursor].Episode))
	}
	d.cursor = moved(d.cursor, motion(msg, d.rows.height), len(active))
	return nil
}

func (d *dashboard) view(s size) []string {
	const leastForList = 3
	t, p := d.app.theme, d.progress
	footer := []string{hints(t, s.width, dashboardKeys.open, moveKeys.any, helpKey, dashboardKeys.stop)}
	if p.Notice != "" {
		notice := noticeLines(t, p.Notice, s.width)
		footer = append(notice[:min(len(notice), s.height/8)], footer...)
	}
	s.height -= len(footer)
	summary := d.summary(s.inner().width, max(1, s.height/2-5))
	top := size{s.width, min(len(summary)+2, s.height-leastForList)}
	head := box{title: t.strong.Render("Evaluating " + d.agents()), status: clock(p.Elapsed), lines: summary}
	return slices.Concat(head.draw(t, top), d.activeList(size{s.width, s.height - top.height}), footer)
}

func (d *dashboard) agents() string {
	name := d.batch.Runs[0].Agent.Name
	if slices.ContainsFunc(d.batch.Runs, func(r *batch.Run) bool { return r.Agent.Name != name }) {
		return "several agents"
	}
	return txt.Line(name)
}

func (d *dashboard) summary(width, mostScores int) []string {
	t, p := d.app.theme, d.progress
	if !p.Surveyed {
		return []string{"Reading the episodes that were played earlier…"}
	}
	row := func(name, value string) string { return t.dim.Render(fit(name, 8)) + value }
	count := fmt.Sprintf(" %d/%d", p.Finished, p.Total)
	if left := p.TimeLeft(); left != "" {
		count += " · " + left
	}
	errors := "none"
	if p.Errors > 0 {
		errors = t.bad.Render(txt.Count(p.Errors, "episode") + " failed")
	}
	lines := []string{t.accent.Render(meter(p.Finished, p.Total, max(min(width-32, 60), 5))) + count, row("Errors", errors)}
	if tokens := p.Tokens(); tokens != "" {
		lines = append(lines, row("Tokens", tokens))
	}
	scoreWidth := widest(p.Scores, batch.Score.String)
	for i, score := range p.Scores {
		if i == mostScores && len(p.Scores) > i+1 {
			return append(lines, row("", t.dim.Render(fmt.Sprintf("and %d more runs", len(p.Scores)-i))))
		}
		lines = append(lines, row("Score", t.strong.Render(fit(score.String(), scoreWidth))+"  "+txt.Line(score.Point)))
	}
	return lines
}

func (d *dashboard) activeList(s size) []string {
	t, active := d.app.theme, d.progress.Active
	name := func(e batch.ActiveEpisode) string {
		text := e.Scenario
		if e.Attempt > 1 {
			text += fmt.Sprint(" #", e.Attempt)
		}
		return txt.Line(text + " " + e.Point)
	}
	nameWidth := min(widest(active, name), s.width/2)
	var lines []string
	first, last := d.rows.follow(d.cursor, len(active), s.inner().height)
	for i, e := range active[first:last] {
		pointer, style := "  ", t.normal
		if first+i == d.cursor {
			pointer, style = "▸ ", t.accent
		}
		line := style.Render(pointer+fit(name(e), nameWidth)) + fmt.Sprintf(" %3d/%-3d ", e.Turns, e.MaxTurns)
		if turns := e.Episode.Snapshot(view.Audience{View: transcripts.Tracked}).Turns; len(turns) > 0 {
			latest := turns[len(turns)-1]
			line += t.outcome(latest.Outcome).Render(fit(string(latest.Outcome), 10))
			// A question or a pick beside its outcome would give the scenario away.
			if latest.Choice == env.Search {
				line += t.dim.Render(fmt.Sprintf("%.300s", txt.Line(latest.Content)))
			}
		}
		lines = append(lines, line)
	}
	frame := box{
		title:        t.strong.Render(fmt.Sprint(len(active), " under way")),
		footerStatus: moreCaption(first > 0, last < len(active)),
		lines:        lines,
		focused:      true,
	}
	return frame.draw(t, s)
}
