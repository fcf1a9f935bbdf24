package tui

type pane int

const (
	chatPane pane = iota
	optionsPane
	trackerPane
	paneCount
)

// rect is a place in the window, in cells from its top left.
type rect struct {
	x, y int
	size
}

func (r rect) holds(x, y int) bool {
	return x >= r.x && x < r.x+r.width && y >= r.y && y < r.y+r.height
}

// layout gives each pane its size; one with no height is not drawn.
type layout struct {
	// sideBySide puts the chat on the left, with the options over the tracker on the right.
	// Otherwise the options are on top, with the chat and the tracker in a row below.
	sideBySide             bool
	chat, options, tracker size
}

// places says where the panes are when the first starts on line top.
func (l layout) places(top int) [paneCount]rect {
	below := top + l.options.height
	chat, options := rect{y: below, size: l.chat}, rect{y: top, size: l.options}
	if l.sideBySide {
		chat.y, options.x = top, l.chat.width
	}
	return [paneCount]rect{chatPane: chat, optionsPane: options, trackerPane: {x: l.chat.width, y: below, size: l.tracker}}
}

// needs is what the panes have to show.
type needs struct {
	focus pane
	// searched is set once there is a table, and started once there is anything but the opening.
	searched, started bool
	spectator         bool
	// rows and known are the lines that the current part has in the table and in the tracker.
	rows, known int
	// aside is the lines that stand in for the table.
	aside int
	// latest is the lines, at a width, of the chat that must be readable: the opening until a search, then the last exchange.
	latest func(width int) int
}

const (
	headerHeight = 1
	borders      = 2
	// tableHeading is the most lines that a table has above its rows.
	tableHeading = 3
	// wholeTable is a pane that shows all 18 rows of a listing, at a width of tableWidth.
	wholeTable = 18 + tableHeading + borders
	tableWidth = 120
	// smallestPane shows one line, and smallestChat three.
	smallestPane = 1 + borders
	smallestChat = 3 + borders
	roomyChat    = 13
	narrowChat   = 46
)

// arrange is the only place that divides the window. The tracker is always next to the table, whose part it shows first.
func arrange(area size, n needs) layout {
	w, h := max(area.width, 0), max(area.height, 0)
	roomy := h >= wholeTable+smallestChat
	if roomy && w >= tableWidth+narrowChat {
		left := min(max(w*3/10, narrowChat), 72, w-tableWidth)
		top := min(max(h*2/3, wholeTable), wholeTable+11)
		if n.focus == trackerPane {
			top = min(top, h/2)
		}
		return layout{sideBySide: true, chat: size{left, h}, options: size{w - left, top}, tracker: size{w - left, h - top}}
	}
	side := max(w*3/8, 28)
	switch {
	case roomy && n.searched && n.focus != chatPane:
		// Someone who is choosing reads the hints, and not the chat.
		side = max(side, w*7/10)
	case w >= tableWidth:
		side = w * 9 / 20
	}
	if w < 70 || !n.started && !roomy {
		side = 0
	}
	row := func(top int) layout {
		l := layout{options: size{w, top}, chat: size{w - side, h - top}}
		if side > 0 {
			l.tracker = size{side, h - top}
		}
		return l
	}
	// spare is what the chat can give up.
	spare := func() int { return h - borders - n.latest(size{w - side, h}.inner().width) }
	switch {
	case n.focus == trackerPane && (side == 0 || !roomy):
		return layout{tracker: size{w, h}}
	case h < 12 && n.focus == optionsPane:
		return layout{options: size{w, h}}
	case h < 12:
		return row(0)
	case !n.searched && n.focus == optionsPane:
		return row(min(max(n.aside+borders, smallestPane), h-smallestChat))
	case !n.searched:
		return row(max(min(n.aside+borders, spare()), smallestPane))
	case roomy && n.spectator && n.focus == chatPane:
		// A narrated turn is too long to share the window with a whole listing.
		return row(min(h-roomyChat, wholeTable+11))
	case roomy:
		return row(min(max(h/2, wholeTable), wholeTable+11))
	case n.focus == optionsPane:
		top := min(h-min(max(n.known+borders, 4), h*2/5), max(n.rows+tableHeading+borders, 9))
		return layout{options: size{w, top}, tracker: size{w, h - top}}
	}
	return row(max(min(max(h-roomyChat, min(h/2, 10)), spare()), tableHeading+borders+1))
}
