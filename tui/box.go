package tui

import (
	"math"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
)

// box is a bordered pane, with captions set into its border.
type box struct {
	title, status, footer, footerStatus string
	lines                               []string
	focused                             bool
}

type size struct{ width, height int }

// inner is the room inside a box: its border, and a cell of padding at each side.
func (s size) inner() size { return size{max(s.width-4, 1), max(s.height-2, 1)} }

// draw returns exactly s.height lines of s.width cells. lipgloss's own borders cannot hold
// captions, and treat a height as only a minimum.
func (b box) draw(t *theme, s size) []string {
	if s.width < 5 || s.height < 3 {
		return padded(nil, s.height)
	}
	border, style := lipgloss.RoundedBorder(), t.dim
	if b.focused {
		border, style = lipgloss.ThickBorder(), t.accent
	}
	edge := func(corner, left, right, otherCorner string) string {
		room := s.width - 2
		caption := func(text string) string {
			if text == "" || room < 5 {
				return ""
			}
			text = " " + ansi.Truncate(text, room-2, "…") + " "
			room -= cells(text)
			return text
		}
		right = caption(right)
		left = caption(left)
		return style.Render(corner) + left + style.Render(strings.Repeat(border.Top, room)) + right + style.Render(otherCorner)
	}
	side := style.Render(border.Left)
	lines := []string{edge(border.TopLeft, b.title, b.status, border.TopRight)}
	for _, line := range padded(b.lines, s.height-2) {
		lines = append(lines, side+" "+fit(line, s.width-4)+" "+side)
	}
	return append(lines, edge(border.BottomLeft, b.footer, b.footerStatus, border.BottomRight))
}

// motion says how many lines a key moves by, or 0 if it is not a movement.
func motion(msg tea.KeyMsg, page int) int {
	const far = math.MaxInt32 / 2
	switch {
	case key.Matches(msg, moveKeys.up):
		return -1
	case key.Matches(msg, moveKeys.down):
		return 1
	case key.Matches(msg, moveKeys.pageUp):
		return -max(page-1, 1)
	case key.Matches(msg, moveKeys.pageDown):
		return max(page-1, 1)
	case key.Matches(msg, moveKeys.top):
		return -far
	case key.Matches(msg, moveKeys.bottom):
		return far
	}
	return 0
}

// scroller shows a window on some lines. bubbles' viewport panics at tiny sizes.
type scroller struct{ offset, height int }

func (s *scroller) update(msg tea.KeyMsg) { s.offset = max(s.offset+motion(msg, s.height), 0) }

// window returns the visible lines, and a caption that says which way there are more.
func (s *scroller) window(lines []string, height int) (visible []string, more string) {
	first, last := s.bounds(len(lines), height)
	return lines[first:last], moreCaption(first > 0, last < len(lines))
}

func (s *scroller) bounds(count, height int) (first, last int) {
	s.height = max(height, 0)
	s.offset = max(min(s.offset, count-s.height), 0)
	return s.offset, min(s.offset+s.height, count)
}

// follow is bounds for a list with a cursor, which it keeps in view.
func (s *scroller) follow(cursor, count, height int) (first, last int) {
	s.offset = max(min(s.offset, cursor), cursor-height+1)
	return s.bounds(count, height)
}

func moreCaption(above, below bool) string {
	switch {
	case above && below:
		return "↑↓ more"
	case above:
		return "↑ more"
	case below:
		return "↓ more"
	}
	return ""
}

// moved is a cursor after a movement, kept inside a list.
func moved(cursor, by, count int) int { return max(min(cursor+by, count-1), 0) }
