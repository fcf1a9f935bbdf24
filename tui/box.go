package tui

import (
	"strings"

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
