package tui

import (
	"slices"
	"strconv"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
)

const (
	// A gap is a space, so the lowest rating needs a bar of its own.
	sparkBars = "▁▂▄▆█"
	// curveWidth is the least room that a curve gets when several share a line: its name and 20 turns.
	curveWidth = 35
)

// curveLines draws the traveller's four ratings for the top of the tracker, side by side if there is room.
func curveLines(t *theme, s *view.Snapshot, inner size) []string {
	if !s.Rated {
		return nil
	}
	across := 1
	for across < len(view.RatingNames) && inner.width/(across*2) >= curveWidth {
		across *= 2
	}
	var drawn, lines []string
	for i, curve := range s.Curves() {
		drawn = append(drawn, curveLine(t, view.RatingNames[i], curve, (inner.width+2)/across-2))
	}
	for row := range slices.Chunk(drawn, across) {
		lines = append(lines, strings.Join(row, "  "))
	}
	// The preferences keep at least a line.
	return lines[:min(len(lines), max(inner.height-1, 0))]
}

// curveLine is a name, the latest rating, and as many of the latest turns as fit.
func curveLine(t *theme, name string, curve []*int, width int) string {
	name, _, _ = strings.Cut(name, " ")
	latest := "-"
	if len(curve) > 0 && curve[len(curve)-1] != nil {
		latest = strconv.Itoa(*curve[len(curve)-1])
	}
	lead := t.dim.Render(fit(txt.Capital(name), len("engagement "))) + latest + " "
	return fit(lead+t.accent.Render(sparkline(curve, width-cells(lead))), width)
}

func sparkline(curve []*int, width int) string {
	bars := []rune(sparkBars)
	var line []rune
	for _, rating := range curve {
		// A file that is being followed has not been verified.
		if rating == nil || *rating < 1 || *rating > len(bars) {
			line = append(line, ' ')
		} else {
			line = append(line, bars[*rating-1])
		}
	}
	if len(line) > width && width > 0 {
		line = append([]rune{'…'}, line[len(line)-width+1:]...)
	}
	return string(line)
}

// experienceLines ends a turn in the chat with as much of the traveller's account as the snapshot holds.
func experienceLines(t *theme, turn view.Turn, width int) []string {
	var lines []string
	if e := turn.Experience; e != nil {
		lines = hang(t.dim.Render("  ~ "), strings.TrimSpace(e.Evidence+" ("+turn.Ratings()+")"), t.dim, width)
	}
	if turn.Left {
		lines = append(lines, hang("", "The traveller has left.", t.bad, width)...)
	}
	return lines
}

func personaLines(t *theme, s *view.Snapshot, width int) []string {
	if s.Persona == "" {
		return nil
	}
	return hang(t.dim.Render("Persona: "), s.Persona, t.dim, width)
}
