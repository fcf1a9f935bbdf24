package tui

import (
	"fmt"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

var paneKeys = struct{ next, previous key.Binding }{
	next:     bind("tab", "next pane", "tab"),
	previous: bind("shift+tab", "previous pane", "shift+tab"),
}

// board is the three panes over a snapshot. Playing, watching and replaying all draw one, and add
// only their own keys and the lines below it.
type board struct {
	app      *app
	snapshot *view.Snapshot
	focus    pane
	chat     chat
	options  options
	tracker  tracker
	filterBar
	// aside, if it returns any lines, takes the place of the options table.
	aside func(width int) (title string, lines []string)
	// tip, if it returns any text, is shown between the panes and the footer.
	tip   func() string
	drawn drawn
}

func newBoard(a *app, s *view.Snapshot) *board {
	b := &board{app: a}
	b.show(s)
	return b
}

// show moves the board to another snapshot. After a turn, the tab follows the aspect that it was about.
func (b *board) show(s *view.Snapshot) {
	if b.snapshot != nil && b.snapshot.EpisodeID != s.EpisodeID {
		b.snapshot, b.options, b.filterBar = nil, options{}, filterBar{}
	}
	turned := b.snapshot == nil || len(b.snapshot.Turns) != len(s.Turns)
	b.snapshot = s
	if turned {
		b.chat.back, b.tracker.scrolled = 0, false
	}
	if turned && !b.typing() && (b.focus != optionsPane || b.options.current == "") {
		for _, turn := range slices.Backward(s.Turns) {
			if s.Part(turn.Aspect) != nil {
				b.options.current = turn.Aspect
			}
			// A board that is new looks further back, to open where the player was.
			if b.options.current != "" {
				break
			}
		}
	}
	b.options.show(s)
}

func (b *board) update(msg tea.KeyMsg) tea.Cmd {
	switch {
	case b.typing():
		b.edit(msg)
	case key.Matches(msg, paneKeys.next):
		b.focus = (b.focus + 1) % paneCount
	case key.Matches(msg, paneKeys.previous):
		b.focus = (b.focus + paneCount - 1) % paneCount
	case b.focus == chatPane:
		b.chat.back = max(b.chat.back-motion(msg, b.chat.height), 0)
	case b.focus == trackerPane:
		b.tracker.scroll(motion(msg, b.tracker.height))
	case key.Matches(msg, optionKeys.filter) && len(b.options.tab().whole.Columns) > 0:
		b.begin(b.options.tab().filterText, b.snapshot.SampleFilter(), b.options.tab().setFilter)
	case key.Matches(msg, optionKeys.detail) && b.options.tab().selected() != nil:
		return b.app.push(b.detailPage("", action{bind("esc", "back", "esc", "d", "q", "enter"), b.app.pop}))
	default:
		b.options.update(msg, b.snapshot)
	}
	return nil
}

// detailPage shows the selected option in full, under a question if there is one.
func (b *board) detailPage(question string, actions ...action) *page {
	t, row := b.app.theme, b.options.tab().selected()
	part := b.snapshot.Part(b.options.current)
	return &page{app: b.app, title: row.ID + " " + row.Title, actions: actions, content: func(width int) []string {
		var lines []string
		if question != "" {
			lines = append(hang("", question, t.cue, width), "")
		}
		known := knownLines(t, b.snapshot, part, width)
		return slices.Concat(lines, detailLines(t, row, width), []string{""}, known)
	}}
}

// hints are the keys of the focused pane, with the screen's own for the options pane first.
func (b *board) hints(own ...key.Binding) []key.Binding {
	if b.focus != optionsPane {
		return []key.Binding{scrollKeys, paneKeys.next}
	}
	return slices.Concat(own, b.options.hints(b.snapshot), []key.Binding{paneKeys.next})
}

// view draws a header, the itinerary, the panes and the screen's footer. running is time to add to the recorded turns'.
func (b *board) view(s size, running time.Duration, footer []string) []string {
	t := b.app.theme
	if b.typing() {
		footer = b.lines(t, s.width, "name an extra to add its fee")
	}
	if b.tip != nil && b.tip() != "" {
		lines := hang(t.good.Render(" » "), b.tip(), t.good.Bold(true), s.width)
		footer = append(lines[:min(len(lines), s.height/4)], footer...)
	}
	b.drawn = drawn{legs: map[scenarios.Aspect]rect{}, footer: s.height - len(footer)}
	top := append([]string{b.header(s.width, running)}, b.itineraryLines(s.width)...)
	top = top[:max(min(len(top), b.drawn.footer), headerHeight)]
	area := size{s.width, b.drawn.footer - len(top)}
	l := arrange(area, b.needs(area.inner().width))
	b.drawn.panes = l.places(len(top))
	return slices.Concat(top, padded(b.panes(l), area.height), footer)
}

// needs measures what the panes have to show, for a pane of the full width.
func (b *board) needs(width int) needs {
	t, s := b.app.theme, b.snapshot
	n := needs{
		spectator: b.snapshot.Spectator,
		focus:     b.focus,
		searched:  slices.ContainsFunc(s.Parts, searched) || s.Spectator && beliefsIn(s).current != "",
		started:   len(s.Turns) > 0 || len(s.Notes) > 0 || s.Spectator,
		rows:      len(b.options.tab().whole.Rows),
		known:     len(knownLines(t, s, s.Part(b.options.current), width)),
	}
	n.latest = func(width int) int {
		if n.searched {
			return len(chatBlock(t, s, len(s.Turns), width)) - 1
		}
		return 1 + len(personaLines(t, s, width)) + len(wrap(s.Opening, width))
	}
	if b.aside != nil && !n.searched {
		_, lines := b.aside(min(width, readableWidth))
		n.aside = len(lines)
	}
	return n
}

func (b *board) panes(l layout) []string {
	t, s := b.app.theme, b.snapshot
	draw := func(p pane, at size, content func(inner size) box) []string {
		if at.height == 0 {
			return nil
		}
		pane := content(at.inner())
		pane.focused = b.focus == p
		return pane.draw(t, at)
	}
	chat := draw(chatPane, l.chat, func(inner size) box { return b.chat.box(t, s, inner) })
	options := draw(optionsPane, l.options, b.optionsBox)
	tracker := draw(trackerPane, l.tracker, func(inner size) box {
		return b.tracker.box(t, s, inner, b.options.current, b.focus == trackerPane)
	})
	if l.sideBySide {
		return beside(chat, l.chat.width, append(options, tracker...))
	}
	return append(options, beside(chat, l.chat.width, tracker)...)
}

func (b *board) optionsBox(inner size) box {
	t := b.app.theme
	if b.aside != nil {
		if title, lines := b.aside(min(inner.width, readableWidth)); len(lines) > 0 {
			if b.drawn.tabs = title == ""; b.drawn.tabs {
				return box{title: b.options.title(t, b.snapshot), lines: lines}
			}
			return box{title: t.strong.Render(title), lines: lines}
		}
	}
	if beliefs, shown := b.beliefsBox(inner); shown {
		return beliefs
	}
	b.drawn.tabs = true
	if len(b.snapshot.Part(b.options.current).Options) == 0 {
		return box{title: b.options.title(t, b.snapshot), lines: []string{t.dim.Render("Not searched yet.")}}
	}
	b.drawn.table = true
	return b.options.box(t, b.snapshot, inner, b.focus == optionsPane)
}

func (b *board) header(width int, running time.Duration) string {
	t, s := b.app.theme, b.snapshot
	right := fmt.Sprintf("turn %d/%d ", len(s.Turns), s.MaxTurns)
	if s.MaxQuestions > 0 {
		right = fmt.Sprintf("questions %d/%d · ", s.MaxQuestions-s.QuestionsLeft(), s.MaxQuestions) + right
	}
	if width >= 100 {
		right += t.dim.Render(meter(len(s.Turns), s.MaxTurns, 20)) + " "
	}
	right += " " + clock(s.Elapsed+running) + " "
	facts := headerFacts(s)
	left := " " + t.accent.Render("UserBench")
	if s.Anonymous {
		left, facts = " "+t.accent.Render(b.app.progress), facts[:1]
	} else if b.app.progress != "" {
		left = " " + t.accent.Render(b.app.progress)
	}
	for _, fact := range facts {
		if fact = " · " + txt.Line(fact); fact != " · " && cells(left+fact+right) < width {
			left += t.dim.Render(fact)
		}
	}
	return spread(left, right, width)
}

// headerFacts are the episode's conditions. A player's begin with the rule on picks.
func headerFacts(s *view.Snapshot) []string {
	picks, user := "several tries a part", s.User.Name+" "+s.Terms.User
	if s.SingleChoice {
		picks = "one pick a part"
	}
	switch {
	case s.Spectator:
		return []string{s.Player.Name, s.ScenarioID, picks, user}
	case s.User.Kind == transcripts.Script && s.View == transcripts.Tracked:
		// The usual conditions mean nothing to a newcomer.
		return []string{picks, s.ScenarioID}
	}
	return []string{picks, user, string(s.View) + " view", s.ScenarioID}
}
