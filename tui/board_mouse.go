package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"userbench/scenarios"
)

// drawn is where the last frame put things, which is what the person is pointing at.
type drawn struct {
	panes [paneCount]rect
	legs  map[scenarios.Aspect]rect
	// footer is the first line below the panes.
	footer int
	// tabs and table say whether the options pane had those, and not something in their place.
	tabs, table bool
}

const wheelLines = 3

var wheelTurns = map[tea.MouseButton]int{tea.MouseButtonWheelUp: -1, tea.MouseButtonWheelDown: 1}

// point scrolls the pane under the wheel, and focuses the one that is clicked.
func (b *board) point(msg tea.MouseMsg) tea.Cmd {
	// An open filter bar belongs to the tab on show.
	clicked := msg.Button == tea.MouseButtonLeft && !b.typing()
	for aspect, at := range b.drawn.legs {
		if clicked && at.holds(msg.X, msg.Y) {
			b.options.current = aspect
		}
	}
	for p, at := range b.drawn.panes {
		switch {
		case !at.holds(msg.X, msg.Y):
		case clicked:
			b.click(pane(p), msg.X-at.x, msg.Y-at.y)
		case wheelTurns[msg.Button] != 0:
			b.scroll(pane(p), msg.Button)
		}
	}
	return nil
}

func (b *board) click(p pane, x, y int) {
	b.focus = p
	bottom := b.drawn.panes[p].height - 1
	if p == optionsPane && (b.drawn.tabs && y == 0 || b.drawn.table && y < bottom) {
		b.options.click(b.snapshot, x, y)
	}
}

func (b *board) scroll(p pane, wheel tea.MouseButton) {
	by := wheelTurns[wheel] * wheelLines
	switch {
	case p == chatPane:
		b.chat.back = max(b.chat.back-by, 0)
	case p == trackerPane:
		b.tracker.scroll(by)
	case b.drawn.table:
		b.options.scroll(by)
	}
}

// scroll moves the rows, and takes the cursor along. Where they can move no further, the cursor still does.
func (o *options) scroll(by int) {
	tab := o.tab()
	tab.rows.offset = max(tab.rows.offset+by, 0)
	tab.cursor = moved(tab.cursor, by, len(tab.shown.Rows))
}

// point also takes a click on the prompt.
func (p *playScreen) point(msg tea.MouseMsg) tea.Cmd {
	if msg.Button == tea.MouseButtonLeft && msg.Y >= p.drawn.footer && !p.typing() {
		p.focus = chatPane
	}
	return p.board.point(msg)
}
