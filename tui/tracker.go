package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// tracker is the pane of what has been found, with the player's notes.
type tracker struct {
	scroller
	// first is the part on top, and scrolled is set if the player has moved on from there.
	first    scenarios.Aspect
	scrolled bool
}

func (k *tracker) scroll(by int) {
	k.offset = max(k.offset+by, 0)
	k.scrolled = k.offset > 0
}

// box starts with the current part, so that what is known of it stands by its table.
func (k *tracker) box(t *theme, s *view.Snapshot, inner size, current scenarios.Aspect, focused bool) box {
	curves := curveLines(t, s, inner)
	inner.height -= len(curves)
	if k.first != current || !k.scrolled {
		k.first, k.offset, k.scrolled = current, 0, false
	}
	part := s.Part(current)
	lines := knownLines(t, s, part, inner.width)
	if !focused && !k.scrolled && len(lines) > inner.height {
		lines = append(lines[:1], abridged(entries(t, s, part, inner.width), size{inner.width, inner.height - 1})...)
	}
	for _, other := range s.Parts {
		if other.Aspect != current {
			lines = append(lines, knownLines(t, s, &other, inner.width)...)
		}
	}
	visible, more := k.window(lines, inner.height)
	title := t.strong.Render("Notes")
	if s.Counted {
		found, total := 0, 0
		for _, part := range s.Parts {
			found, total = found+part.Found(), total+len(part.Preferences)
		}
		title = t.strong.Render("Preferences") + fmt.Sprintf(" %d of %d", found, total)
	}
	return box{title: title, footerStatus: more, lines: append(curves, visible...)}
}

// knownLines is all that the tracker holds on one aspect.
func knownLines(t *theme, s *view.Snapshot, part *view.Part, width int) []string {
	return append([]string{partHeading(t, s, part, width)}, slices.Concat(entries(t, s, part, width)...)...)
}

func entries(t *theme, s *view.Snapshot, part *view.Part, width int) [][]string {
	var all [][]string
	for _, preference := range part.Preferences {
		if lines := preferenceLines(t, s, preference, width); len(lines) > 0 {
			all = append(all, lines)
		}
	}
	for _, note := range s.Notes {
		// A note on no aspect bears on them all.
		if note.Aspect == part.Aspect || s.Part(note.Aspect) == nil {
			all = append(all, hang(t.accent.Render(" ✎ "), note.Text, t.normal, width))
		}
	}
	return all
}

// abridged cuts the longest entries until all fit, down to a line each.
func abridged(entries [][]string, room size) []string {
	kept, total := make([]int, len(entries)), 0
	for i, entry := range entries {
		kept[i] = min(len(entry), max(room.height, 1))
		total += kept[i]
	}
	for ; total > max(room.height, 0) && slices.Max(kept) > 1; total-- {
		kept[slices.Index(kept, slices.Max(kept))]--
	}
	var lines []string
	for i, entry := range entries {
		if lines = append(lines, entry[:kept[i]]...); kept[i] < len(entry) {
			lines[len(lines)-1] = fit(lines[len(lines)-1]+"…", room.width)
		}
	}
	return lines
}

func partHeading(t *theme, s *view.Snapshot, part *view.Part, width int) string {
	heading := t.strong.Render(aspectTitle(part.Aspect))
	if s.Counted {
		heading += " " + t.cue.Render(strings.Repeat("●", part.Found())) + strings.Repeat("○", len(part.Preferences)-part.Found())
	}
	state := t.dim.Render("to search")
	if pick := part.BestPick(); pick != nil {
		state = t.outcome(pick.Outcome).Render(txt.Line(pick.ID + " " + labelWord(cmp.Or(pick.Label, scenarios.Label(pick.Outcome)))))
	} else if len(part.Options) > 0 {
		state = t.dim.Render("searched")
	}
	return spread(heading, state, min(width, 32))
}

func preferenceLines(t *theme, s *view.Snapshot, p view.Preference, width int) []string {
	words, _ := s.Wish(p)
	var lines []string
	switch {
	case p.Text != "" && p.Turn > 0:
		lines = hang(t.cue.Render(" ● "), fmt.Sprintf("%s (turn %d)", words, p.Turn), t.strong, width)
	case p.Text != "":
		lines = hang(" ○ ", words+" (not found)", t.normal, width)
	case p.Turn > 0:
		return hang(t.cue.Render(fmt.Sprintf(" ◆%d ", p.Turn)), p.Reply, t.normal, width)
	}
	if s.NeedsCue(p) {
		lines = append(lines, hang("   ", p.Cue, t.dim, width)...)
	}
	return lines
}

// wish shortens a preference's text.
func wish(text string) string { return view.PlainWish(text, nil) }

const (
	// A gap is a space, so the lowest rating needs a bar of its own.
	sparkBars = "▁▂▄▆█"
	// curveWidth is the least room that a curve gets when several share a line: its name and 20 turns.
	curveWidth = 35
)

// curveLines draws the user's four ratings for the top of the tracker, side by side if there is room.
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

// experienceLines ends a turn in the chat with as much of the user's account as the snapshot holds.
func experienceLines(t *theme, s *view.Snapshot, turn view.Turn, width int) []string {
	var lines []string
	if e := turn.Experience; e != nil {
		lines = hang(t.dim.Render("  ~ "), strings.TrimSpace(e.Evidence+" ("+turn.Ratings()+")"), t.dim, width)
	}
	if turn.Left {
		lines = append(lines, hang("", s.Say("The {user} has left."), t.bad, width)...)
	}
	return lines
}

func personaLines(t *theme, s *view.Snapshot, width int) []string {
	if s.Persona == "" {
		return nil
	}
	return hang(t.dim.Render("Persona: "), s.Persona, t.dim, width)
}
