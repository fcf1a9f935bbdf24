package tui

import (
	"userbench/internal/view"
)

// click takes a cell counted from the pane's outer top-left corner, where the border has the tabs.
func (o *options) click(s *view.Snapshot, x, y int) {
	if y == 0 {
		left := cells("╭ Options ")
		for _, part := range s.Parts {
			width := cells(o.tabName(part))
			if x >= left && x < left+width {
				o.current = part.Aspect
				return
			}
			left += width + 1
		}
		return
	}
	tab := o.tab()
	if y < 0 || y > len(tab.drawn) {
		return
	}
	switch line := tab.drawn[y-1]; line {
	case otherLine:
	case headingRow:
		left := cells("│ ") + tab.leadWidth
		for _, c := range tab.page() {
			if x >= left && x <= left+c.width {
				tab.column = c.Key
			}
			left += 1 + c.width
		}
	default:
		tab.cursor = moved(line, 0, len(tab.shown.Rows))
	}
}

func (o *options) tabName(part view.Part) string {
	name := aspectTitle(part.Aspect)
	if part.Settled {
		name += " ✓"
	}
	if part.Aspect == o.current {
		return "[" + name + "]"
	}
	return name
}
