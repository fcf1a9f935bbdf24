package tui

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/report"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// Browse lists the transcripts in files and folders. With follow, it keeps up with a run that is writing them.
func Browse(ctx context.Context, s *setup.Setup, paths []string, follow bool) error {
	return run(ctx, s, func(a *app) screen { return newBrowser(a, paths, follow) })
}

// BrowseStored is Browse for the setup's StoredPaths.
func BrowseStored(ctx context.Context, s *setup.Setup, paths []string) error {
	return run(ctx, s, func(a *app) screen { return newStoredBrowser(a, paths) })
}

func newStoredBrowser(a *app, paths []string) *browser {
	// A branch that is played from the list may be the first episode in its folder.
	if dir := a.setup.NewEpisodesDir(); !slices.Contains(paths, dir) && os.MkdirAll(dir, 0o755) == nil {
		paths = append(paths, dir)
	}
	b := newBrowser(a, paths, false)
	if a.setup.OwnDir != "" {
		b.title = "Saved episodes"
	}
	return b
}

const (
	// The first batch fills the window at once; the rest are read behind it.
	firstBatch, laterBatches = 50, 250
	rescanInterval           = time.Second
	browserFilterExample     = "gpt-4o score<0.5 -errored"
)

var browserKeys = struct{ open, compare key.Binding }{
	open:    bind("enter", "open", "enter"),
	compare: bind("c", "compare", "c"),
}

// browser is the list of transcripts.
type browser struct {
	app     *app
	title   string
	follow  bool
	scanner *report.Scanner
	reading bool
	unread  int
	all     map[string]*report.Entry
	shown   []*report.Entry

	filterBar
	filter   report.EntryFilter
	order    int
	reversed bool
	// first is the episode that was chosen for a comparison, while the second is being chosen.
	first  *report.Entry
	cursor int
	rows   scroller
	notice string
}

// entriesMsg is a batch of the list, and how many files are still to be read.
type entriesMsg struct {
	entries []report.Entry
	unread  int
	err     error
}

// chosenMsg holds the transcript to replay, or the two to compare.
type chosenMsg struct {
	paths []string
	logs  []*transcripts.Transcript
	err   error
}

func newBrowser(a *app, paths []string, follow bool) *browser {
	return &browser{
		app:     a,
		title:   txt.Line(strings.Join(paths, ", ")),
		follow:  follow,
		scanner: report.NewScanner(paths...),
		all:     map[string]*report.Entry{},
	}
}

// opened looks again, since a branch may just have been played.
func (b *browser) opened() tea.Cmd { return b.read(true, firstBatch) }

func (b *browser) read(rescan bool, most int) tea.Cmd {
	if b.reading {
		return nil
	}
	b.reading = true
	return background(b, func() tea.Msg {
		var err error
		if rescan {
			err = b.scanner.Rescan()
		}
		entries := b.scanner.Next(most)
		return entriesMsg{entries: entries, unread: b.scanner.Waiting(), err: err}
	})
}

func (b *browser) receive(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case pollMsg:
		return b.opened()
	case entriesMsg:
		return b.addEntries(msg)
	case chosenMsg:
		return b.showChosen(msg)
	}
	return nil
}

func (b *browser) addEntries(msg entriesMsg) tea.Cmd {
	b.reading = false
	b.unread = msg.unread
	if msg.err != nil {
		b.notice = txt.Sentence(msg.err.Error())
	}
	for _, entry := range msg.entries {
		b.all[entry.Path] = &entry
	}
	if len(msg.entries) > 0 {
		b.arrange()
	}
	switch {
	case b.unread > 0:
		return b.read(false, laterBatches)
	case b.follow && b.app.onTop(b):
		return b.app.later(rescanInterval, b, pollMsg{})
	}
	return nil
}

// lists applies the filter, or during a comparison keeps the other episodes on the first one's scenario.
func (b *browser) lists(entry *report.Entry) bool {
	if b.first == nil {
		return b.filter.Matches(entry)
	}
	return entry.Scenario == b.first.Scenario && entry.Path != b.first.Path
}

// arrange keeps the cursor on its entry, unless it is at the top.
func (b *browser) arrange() {
	var selected string
	if b.cursor > 0 && b.cursor < len(b.shown) {
		selected = b.shown[b.cursor].Path
	}
	b.shown = b.shown[:0]
	for _, entry := range b.all {
		if b.lists(entry) {
			b.shown = append(b.shown, entry)
		}
	}
	report.SortEntries(b.shown, report.EntryOrders[b.order], b.reversed)
	b.cursor = max(slices.IndexFunc(b.shown, func(e *report.Entry) bool { return e.Path == selected }), 0)
}

func (b *browser) setFilter(text string) error {
	filter, err := report.ParseEntryFilter(text)
	if err == nil {
		b.filter = filter
		b.arrange()
	}
	return err
}

func (b *browser) actions() []action {
	rearranged := func(change func()) func() tea.Cmd {
		return func() tea.Cmd {
			change()
			b.cursor = 0
			b.arrange()
			return nil
		}
	}
	if b.first != nil {
		return []action{
			{bind("enter", "compare with this one", "enter", "c"), b.openSelected},
			{backKey, rearranged(func() { b.first = nil })},
		}
	}
	return []action{
		{browserKeys.open, b.openSelected},
		{bind("f", "filter", "f", "/"), func() tea.Cmd { b.begin(b.text, browserFilterExample, b.setFilter); return nil }},
		{optionKeys.sort, rearranged(func() { b.order, b.reversed = (b.order+1)%len(report.EntryOrders), false })},
		{reworded(optionKeys.reverse, "reverse"), rearranged(func() { b.reversed = !b.reversed })},
		{browserKeys.compare, rearranged(func() {
			if len(b.shown) > 0 && b.shown[b.cursor].Status != report.Unreadable {
				b.first = b.shown[b.cursor]
			}
		})},
		{leaveKey, b.app.pop},
	}
}

func (b *browser) update(msg tea.KeyMsg) tea.Cmd {
	b.notice = ""
	switch {
	case b.typing():
		b.edit(msg)
		return nil
	case key.Matches(msg, helpKey):
		return b.app.push(newHelp(b.app, []string{
			"A filter takes part of a player's name, a scenario, an env, a tier, a status, a date, " +
				"human, model or script, and comparisons of " +
				"score or turns. failed means errored or scoring 0. A minus negates a term: " + browserFilterExample,
		}, keyGroup{"Transcripts", bindingsOf(b.actions())}))
	}
	cmd, found := dispatch(msg, b.actions())
	if !found {
		b.cursor = moved(b.cursor, motion(msg, b.rows.height), len(b.shown))
	}
	return cmd
}

func (b *browser) openSelected() tea.Cmd {
	if len(b.shown) == 0 {
		return nil
	}
	paths := []string{b.shown[b.cursor].Path}
	if b.first != nil {
		paths = append([]string{b.first.Path}, paths...)
	}
	return background(b, func() tea.Msg {
		logs, err := b.app.setup.ReadAndMarkSeen(paths...)
		return chosenMsg{paths: paths, logs: logs, err: err}
	})
}

func (b *browser) showChosen(msg chosenMsg) tea.Cmd {
	a := b.app
	switch {
	case !a.onTop(b):
		return nil
	case msg.err != nil:
		b.notice = txt.Sentence(msg.err.Error())
		return nil
	case len(msg.logs) == 2:
		return a.push(newComparison(a, msg.paths, msg.logs))
	}
	return a.push(newReplay(a, msg.paths[0], msg.logs[0], b.follow))
}

func (b *browser) view(s size) []string {
	t := b.app.theme
	footer := footerLines(t, b.notice, s.width, append(bindingsOf(b.actions()), helpKey)...)
	if b.typing() {
		footer = b.lines(t, s.width, "")
	}
	s.height -= len(footer)
	frame := box{title: t.strong.Render("Transcripts") + " " + b.title, status: b.count(), lines: b.table(s.inner())}
	if b.first != nil {
		frame.title = t.strong.Render("Compare " + b.first.Player + " on " + b.first.Scenario + " with")
	} else if b.text != "" {
		frame.footerStatus = txt.Line(b.text)
	}
	if len(b.shown) > 0 {
		frame.footer = t.dim.Render(txt.Line(b.shown[b.cursor].Path))
	}
	return append(frame.draw(t, s), footer...)
}

func (b *browser) count() string {
	count := fmt.Sprintf("%d of %d", len(b.shown), len(b.all))
	switch {
	case b.unread > 0:
		return fmt.Sprintf("%s, reading %d more", count, b.unread)
	case b.follow:
		return count + ", following"
	}
	return count
}

func (b *browser) table(inner size) []string {
	t := b.app.theme
	switch {
	case len(b.shown) > 0:
	case b.reading && len(b.all) == 0:
		return []string{t.dim.Render("Reading…")}
	case b.first != nil:
		return wrap("No other episode here is on this scenario.", inner.width)
	default:
		return wrap("No transcript to show.", inner.width)
	}
	const fixed = len("> ") + len(" Score↑ Status     Turns 2006-01-02 15:04")
	names := min(max(inner.width-fixed, 20), 76)
	row := func(player, scenario, score, status, turns, date, remark string) string {
		return fit(player, names/2-1) + " " + fit(scenario, names-names/2) + " " + fitRight(score, 6) + " " + fit(status, 10) + " " +
			fitRight(turns, 5) + " " + fit(date, 16) + strings.TrimRight(" "+remark, " ")
	}
	title := func(name string) string {
		switch {
		case strings.ToLower(name) != report.EntryOrders[b.order]:
			return name
		case b.reversed != (name == "Date"):
			return name + "↓"
		}
		return name + "↑"
	}
	head := row(title("Player"), title("Scenario"), title("Score"), title("Status"), "Turns", title("Date"), "")
	lines := []string{t.strong.Render("  " + head)}
	first, last := b.rows.follow(b.cursor, len(b.shown), inner.height-1)
	for i, e := range b.shown[first:last] {
		status, remark := e.Status, e.Remark
		if status == string(transcripts.Finished) && remark != "" {
			status, remark = remark, ""
		}
		line := row(e.Player, e.Scenario, e.ScoreText(), status, fmt.Sprint(e.Turns), e.Date(), remark)
		if first+i == b.cursor {
			lines = append(lines, t.selected.Render(fit("▸ "+line, inner.width)))
		} else {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}
