package tui

import (
	"fmt"
	"strings"

	"userbench/internal/safetext"
	"userbench/internal/view"
	"userbench/scenarios"
)

// tracker is the pane of what has been found, with the player's notes.
type tracker struct{ scroller }

// box keeps the current aspect in view unless the player is scrolling.
func (k *tracker) box(t *theme, s *view.Snapshot, inner size, current scenarios.Aspect, focused bool) box {
	lines, start := trackerLines(t, s, inner.width, everyAspect, current)
	if !focused {
		// The other aspects shrink to their headings before anything scrolls out of sight.
		if len(lines) > inner.height {
			lines, start = trackerLines(t, s, inner.width, func(a scenarios.Aspect) bool { return a == current }, current)
		}
		k.offset = start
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
	return box{title: title, footerStatus: more, lines: visible}
}

// trackerLines also returns the line where the current aspect starts.
func trackerLines(t *theme, s *view.Snapshot, width int, expand func(scenarios.Aspect) bool, current scenarios.Aspect) (lines []string, start int) {
	notes := func(aspect scenarios.Aspect) {
		for _, note := range s.Notes {
			if note.Aspect == aspect {
				lines = append(lines, hang(t.accent.Render(" ✎ "), note.Text, t.normal, width)...)
			}
		}
	}
	for _, part := range s.Parts {
		if part.Aspect == current {
			start = len(lines)
		}
		lines = append(lines, partHeading(t, s, &part, width))
		if expand(part.Aspect) {
			for _, preference := range part.Preferences {
				lines = append(lines, preferenceLines(t, preference, width)...)
			}
			notes(part.Aspect)
		}
	}
	notes("")
	return lines, start
}

func partHeading(t *theme, s *view.Snapshot, part *view.Part, width int) string {
	heading := t.strong.Render(aspectTitle(part.Aspect))
	if s.Counted {
		heading += " " + t.cue.Render(strings.Repeat("●", part.Found())) + strings.Repeat("○", len(part.Preferences)-part.Found())
	}
	state := t.dim.Render("to search")
	if pick := part.BestPick(); pick != nil {
		state = t.outcome(pick.Outcome).Render(safetext.Line(pick.ID + " " + string(pick.Outcome)))
	} else if len(part.Options) > 0 {
		state = t.dim.Render("searched")
	}
	return spread(heading, state, min(width, 32))
}

func preferenceLines(t *theme, p view.Preference, width int) []string {
	var lines []string
	switch {
	case p.Text != "" && p.Turn > 0:
		lines = hang(t.cue.Render(" ● "), fmt.Sprintf("%s (turn %d)", wish(p.Text), p.Turn), t.strong, width)
	case p.Text != "":
		lines = hang(" ○ ", wish(p.Text), t.normal, width)
	case p.Turn > 0:
		return hang(t.cue.Render(fmt.Sprintf(" ◆%d ", p.Turn)), p.Reply, t.normal, width)
	}
	// For these, only the cue says which airline, rating or size is meant.
	if strings.Contains(p.Text, "(user ") {
		lines = append(lines, hang("   ", p.Cue, t.dim, width)...)
	}
	return lines
}

var wishFiller = strings.NewReplacer("prefer having ", "", "prefer to ", "", "prefer ", "", " (user specifies)", "", " (user designated)", "")

// wish shortens a preference's text.
func wish(text string) string { return wishFiller.Replace(text) }

func everyAspect(scenarios.Aspect) bool { return true }
