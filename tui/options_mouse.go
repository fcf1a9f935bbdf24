package tui

import (
	"github.com/charmbracelet/bubbles/key"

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
	if row := tab.rows.offset + y - 2; y > 1 && row < len(tab.shown.Rows) {
		tab.cursor = row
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

// hints are the pane's keys, the most useful first.
func (o *options) hints(s *view.Snapshot) []key.Binding {
	k := optionKeys
	return []key.Binding{k.filter, k.sort, k.across, k.detail}
}
