package tui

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
