package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/view"
)

// historyLines draws the earlier trips, or nothing if the episode has none.
func historyLines(t *theme, s *view.Snapshot, width int) []string {
	var lines []string
	for line := range strings.Lines(s.History) {
		switch who, said, _ := strings.Cut(line, ": "); who {
		case "Traveller":
			lines = append(lines, hang(t.accent.Render("↳ "), said, t.normal, width)...)
		case "Agent":
			lines = append(lines, hang("", line, t.dim, width)...)
		default:
			lines = append(lines, hang("", line, t.strong, width)...)
		}
	}
	return lines
}

func (p *playScreen) showHistory() tea.Cmd {
	t, s := p.app.theme, p.snapshot
	return p.app.push(&page{
		app: p.app, title: "Earlier trips (/history shows them again)",
		content: func(width int) []string { return historyLines(t, s, width) },
		actions: []action{{bind("enter", "on to today's trip", "enter", "esc"), p.app.pop}},
	})
}

// openingLines is the first block of the chat.
func openingLines(t *theme, s *view.Snapshot, width int) []string {
	heading := []string{t.strong.Render("Traveller")}
	if s.History != "" {
		heading = append(historyLines(t, s, width), "", t.strong.Render("Traveller, today"))
	}
	return slices.Concat(heading, personaLines(t, s, width), wrap(s.Opening, width))
}
