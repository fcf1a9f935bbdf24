package tui

import (
	"cmp"
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/report"
	"userbench/internal/setup"
	"userbench/internal/study"
	"userbench/internal/txt"
)

// breakdowns are what the results screen cycles through.
var breakdowns = []string{"", "tier", "env", "aspect", "player", "preference"}

// results shows the report for the stored episodes.
type results struct {
	*page
	// stop cancels the reading of the folder.
	stop     context.CancelFunc
	reading  bool
	episodes []report.Episode
	damaged  []report.Damaged
	problem  error
	by       int
	// reports holds the breakdowns that have been asked for, as nil until they are built.
	reports map[string]*report.Report
	// loads counts the readings of the folder, so that a report of an earlier one is dropped.
	loads int
	// picker belongs to the report on show, and tour to the figure that is being opened.
	picker *lossPicker
	tour   *causeTour
}

// loadedMsg is what is stored.
type loadedMsg struct {
	episodes []report.Episode
	damaged  []report.Damaged
	err      error
}

// reportMsg is the report for one breakdown.
type reportMsg struct {
	load   int
	by     string
	report *report.Report
	err    error
}

func newResults(a *app) *results {
	r := &results{page: &page{app: a}, stop: func() {}, picker: newLossPicker(nil)}
	r.content = r.draw
	r.refresh()
	return r
}

// opened reads the folder only the first time, so that the way back from an episode leads to the same place.
func (r *results) opened() tea.Cmd {
	if r.loads > 0 {
		return nil
	}
	return r.reload()
}

func (r *results) reload() tea.Cmd {
	if r.reading {
		return nil
	}
	ctx, stop := context.WithCancel(r.app.ctx)
	r.stop = stop
	r.reading = true
	r.loads++
	r.reports = map[string]*report.Report{}
	r.showReport()
	return background(r, func() tea.Msg {
		defer stop()
		var msg loadedMsg
		if paths := r.app.setup.StoredPaths(); len(paths) > 0 {
			msg.episodes, msg.damaged, msg.err = r.app.setup.Cache.Load(ctx, paths...)
		}
		if msg.err == nil {
			msg.episodes, _, msg.err = study.Screen(msg.episodes)
		}
		return msg
	})
}

func (r *results) receive(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case loadedMsg:
		r.reading = false
		r.episodes, r.damaged, r.problem = msg.episodes, msg.damaged, msg.err
		return r.build()
	case reportMsg:
		if msg.load == r.loads {
			r.reports[msg.by] = msg.report
			r.problem = cmp.Or(r.problem, msg.err)
			if msg.by == breakdowns[r.by] {
				r.showReport()
			}
			r.refresh()
		}
	case stopMsg:
		if msg.tour != r.tour {
			return nil
		}
		if r.tour = nil; msg.err == nil {
			return r.app.push(msg.replay())
		}
		r.notice = txt.Sentence(msg.err.Error()) + " r reads the folder again."
	}
	return nil
}

// showReport starts afresh on the current breakdown's report, which may not be built yet.
func (r *results) showReport() {
	r.picker, r.tour = newLossPicker(r.reports[breakdowns[r.by]]), nil
	r.refresh()
}

func (r *results) close() { r.stop() }

func (r *results) cycle(step int) tea.Cmd {
	r.by = (r.by + step + len(breakdowns)) % len(breakdowns)
	r.scroll.offset = 0
	return r.build()
}

// build makes the current breakdown's report, unless it is made or on its way.
func (r *results) build() tea.Cmd {
	r.showReport()
	by := breakdowns[r.by]
	if _, asked := r.reports[by]; asked || r.reading || r.problem != nil || r.empty() {
		return nil
	}
	r.reports[by] = nil
	episodes, damaged, load := r.episodes, r.damaged, r.loads
	return background(r, func() tea.Msg {
		built, err := report.Build(episodes, damaged, report.Options{By: by, Context: r.app.ctx})
		if err == nil {
			r.app.setup.MarkReportSeen(built)
		}
		return reportMsg{load: load, by: by, report: built, err: err}
	})
}

func (r *results) empty() bool { return len(r.episodes)+len(r.damaged) == 0 }

// refresh brings the title and the keys up to date, and has the page drawn again.
func (r *results) refresh() {
	r.title, r.width = "Results", 0
	if by := breakdowns[r.by]; by != "" {
		r.title += " by " + by
	}
	next := bind("b", "by "+breakdowns[(r.by+1)%len(breakdowns)], "b", "tab", "right")
	if r.by == len(breakdowns)-1 {
		next = reworded(next, "no breakdown")
	}
	previous := bind("B", "previous", "B", "shift+tab", "left")
	next.SetEnabled(!r.empty())
	previous.SetEnabled(!r.empty())
	r.caption = r.picker.caption()
	r.actions = append(r.lossActions(),
		action{next, func() tea.Cmd { return r.cycle(1) }},
		action{bind("r", "reload", "r"), r.reload},
		action{previous, func() tea.Cmd { return r.cycle(-1) }},
		action{bind("esc", "back", "esc", "q"), r.app.pop},
	)
}

func (r *results) draw(width int) []string {
	t, out := r.app.theme, r.app.setup.NewEpisodesDir()
	built := r.reports[breakdowns[r.by]]
	switch {
	case !r.reading && r.problem != nil:
		return hang(t.cue.Render("! "), txt.Sentence(r.problem.Error()), t.cue, width)
	case !r.reading && r.empty():
		return wrap("No episodes are saved in "+out+" yet.\n\n"+
			"Go back and choose Play or Watch, and the score will appear here. To score an agent on many scenarios, run:\n\n"+
			"  userbench eval --agent asker --limit 50\n\nFor another folder, run:\n\n  userbench report PATH", width)
	case built == nil:
		return wrap("Reading the saved episodes…", width)
	}

	preamble := built.Preamble()
	lines := wrap(preamble[0], width)
	if built.Totals.Episodes == 0 {
		lines = append(append(lines, ""), wrap("No episode counts toward a score yet. One does once a single player has finished it.", width)...)
	}
	r.picker.places = map[lossCell]rect{}
	for _, table := range slices.Concat(report.ChartTables(built, width), built.Tables()) {
		choosable := table.Title == report.LossesTitle && len(r.picker.rows) > 0
		if choosable {
			table.Notes = append(table.Notes, lossHelp)
		}
		for _, part := range table.Split(width) {
			drawn := part.Lines(width)
			if choosable {
				r.picker.mark(t, part, scoredGroups(built), drawn, len(lines)+1)
			}
			drawn[0] = t.accent.Render(drawn[0])
			lines = append(append(lines, ""), drawn...)
		}
	}
	closing := slices.Concat(built.Notes, preamble[1:])
	for _, file := range built.Damaged {
		closing = append(closing, "Skipped "+file.Problem)
	}
	command := "userbench report"
	if r.app.setup.OwnDir == "" {
		command += " " + setup.ShellWord(out)
	}
	closing = append(closing, "For a page with plots and conversations, run: "+command+" --format html > report.html")
	for _, paragraph := range closing {
		lines = append(append(lines, ""), wrap(paragraph, width)...)
	}
	r.picker.reveal(&r.scroll, len(lines), r.height)
	return lines
}
