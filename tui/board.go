package tui

import (
	"fmt"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/txt"
	"userbench/internal/view"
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
	tip func() string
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
		b.chat.back = 0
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
		b.tracker.update(msg)
	case key.Matches(msg, optionKeys.filter) && len(b.options.tab().whole.Rows) > 0:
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
	return append(own, optionKeys.filter, optionKeys.sort, optionKeys.across, optionKeys.detail, paneKeys.next)
}

// view draws a header, the panes and the screen's footer. running is time to add to the recorded turns'.
func (b *board) view(s size, running time.Duration, footer []string) []string {
	t := b.app.theme
	if b.typing() {
		footer = b.lines(t, s.width, "name an extra to add its fee")
	}
	if b.tip != nil && b.tip() != "" {
		lines := hang(t.good.Render(" » "), b.tip(), t.good.Bold(true), s.width)
		footer = append(lines[:min(len(lines), s.height/4)], footer...)
	}
	area := size{s.width, s.height - 1 - len(footer)}
	return slices.Concat([]string{b.header(s.width, running)}, padded(b.panes(area), area.height), footer)
}

func (b *board) panes(area size) []string {
	t, s := b.app.theme, b.snapshot
	known := knownLines(t, s, s.Part(b.options.current), area.inner().width)
	l := arrange(area, b.focus, len(b.options.tab().shown.Rows), len(known), len(s.Turns) > 0 || len(s.Notes) > 0 || s.Spectator)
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
			if title == "" {
				return box{title: b.options.title(t, b.snapshot), lines: lines}
			}
			return box{title: t.strong.Render(title), lines: lines}
		}
	}
	if beliefs, shown := b.beliefsBox(inner); shown {
		return beliefs
	}
	if len(b.snapshot.Part(b.options.current).Options) == 0 {
		return box{title: b.options.title(t, b.snapshot), lines: []string{t.dim.Render("Not searched yet.")}}
	}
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
	facts := []string{"multi choice", s.User.Name + " user", string(s.View), s.ScenarioID}
	if s.SingleChoice {
		facts[0] = "single choice"
	}
	if s.Spectator {
		facts = []string{s.Player.Name, s.ScenarioID, facts[0], facts[1]}
	}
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

type pane int

const (
	chatPane pane = iota
	optionsPane
	trackerPane
	paneCount
)

// layout gives each pane its size; one with no height is not drawn.
type layout struct {
	// sideBySide puts the chat on the left, with the options over the tracker on the right.
	// Otherwise the options are on top, with the chat and the tracker in a row below.
	sideBySide             bool
	chat, options, tracker size
}

const (
	// wideEnough leaves the table 100 cells beside the chat.
	wideEnough = 150
	// wholeTable is 18 rows with a heading and a border.
	wholeTable = 21
	roomyChat  = 13
)

// arrange is the only place that divides the window. In a small one, the focused pane grows at
// the others' expense, and before the first turn the chat has the tracker's room for the opening.
// rows and known are the lines that the current aspect has in the table and in the tracker.
func arrange(area size, focus pane, rows, known int, started bool) layout {
	w, h := max(area.width, 0), max(area.height, 0)
	if w >= wideEnough && h >= wholeTable {
		left := min(max(w*3/10, 46), 72)
		top := min(max(h*2/3, wholeTable), h-6, wholeTable+11)
		if focus == trackerPane {
			top = min(top, h/2)
		}
		return layout{true, size{left, h}, size{w - left, top}, size{w - left, h - top}}
	}
	side := min(max(w/3, 28), 56)
	if w < 70 || !started && h < wholeTable+roomyChat {
		side = 0
	}
	row := func(top int) layout {
		l := layout{options: size{w, top}, chat: size{w - side, h - top}}
		if side > 0 {
			l.tracker = size{side, h - top}
		}
		return l
	}
	switch {
	case h >= wholeTable+roomyChat && (side > 0 || focus != trackerPane):
		return row(min(max(h/2, wholeTable), wholeTable+11))
	case focus == trackerPane:
		return layout{tracker: size{w, h}}
	case focus == optionsPane && h < 16:
		return layout{options: size{w, h}}
	case focus == optionsPane:
		top := min(h-min(max(known+2, 4), h*2/5), max(rows+3, 9))
		return layout{options: size{w, top}, tracker: size{w, h - top}}
	case h < 16:
		return row(0)
	}
	return row(max(h-roomyChat, min(h/2, 10)))
}
