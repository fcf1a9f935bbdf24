package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"userbench/env"
	"userbench/internal/view"
	"userbench/transcripts"
)

const timelineHelp = "The timeline has a mark for each turn: ▪ results, ◆ hit, ◇ volunteered cue, ○ miss, ? vague, ~ chat, " +
	"★ best, ✓ correct, ✗ wrong, ! failed search, · anything else. A turn that you have reviewed is followed by *."

var outcomeGlyphs = map[env.Outcome]string{
	env.Results: "▪", env.Hit: "◆", env.Miss: "○", env.Vague: "?", env.Chat: "~",
	env.Best: "★", env.Correct: "✓", env.Wrong: "✗", env.Invalid: "!", env.Outage: "!",
}

func turnGlyph(t *theme, turn view.Turn) string {
	switch {
	case turn.Cue && turn.Outcome != env.Hit:
		return t.cue.Render("◇")
	case turn.Cue:
		return t.cue.Render("◆")
	}
	return t.outcome(turn.Outcome).Render(cmp.Or(outcomeGlyphs[turn.Outcome], "·"))
}

// timeline draws the turns around the current one, which is in brackets.
func (r *replay) timeline(width int) string {
	t, turns := r.app.theme, r.whole.Turns
	room := max(width/2-2, 1)
	first := max(min(r.at()-room/2, len(turns)+1-room), 0)
	var line strings.Builder
	for number := first; number < min(first+room, len(turns)+1); number++ {
		_, followsMark := r.review.On(number - 1)
		switch {
		case number == r.at():
			line.WriteString(t.accent.Render("["))
		case number == r.at()+1:
		case followsMark:
			line.WriteString("*")
		default:
			line.WriteString(" ")
		}
		if number == 0 {
			line.WriteString(t.dim.Render("▷"))
		} else {
			line.WriteString(turnGlyph(t, turns[number-1]))
		}
		if number == r.at() {
			line.WriteString(t.accent.Render("]"))
		}
	}
	return " " + line.String()
}

func (r *replay) state() string {
	state := fmt.Sprintf("%d of %d", r.at(), len(r.whole.Turns))
	mark, marked := r.review.On(r.at())
	switch {
	case r.pace.playing:
		state += " " + r.pace.state()
	case marked:
		state += " · reviewed: " + strings.TrimSpace(mark.Want+" "+mark.Preference)
	case r.snapshot.Done:
		state += fmt.Sprintf(" · score %.2f", r.snapshot.Score)
	case r.at() < len(r.whole.Turns):
	case r.log.Status() == transcripts.Errored:
		state += " · error: " + r.log.Failures[len(r.log.Failures)-1].Message
	default:
		state += " · unfinished, following"
	}
	if r.audience != view.Researcher {
		state += " · as the player saw it (" + string(r.audience.View) + ")"
	}
	if r.path == "" {
		state += " · a demonstration"
	}
	if parent := r.log.Parent; parent != nil {
		state += fmt.Sprintf(" · branch of %s after turn %d", parent.ID, parent.Turn)
	}
	return state
}

func (r *replay) view(s size) []string {
	t, k := r.app.theme, replayKeys
	keys := []key.Binding{
		k.either, r.pace.pauseHint(), k.cue, k.view, paneKeys.next,
		reworded(k.seat, "branch"), reworded(k.mark, "review"), watchKeys.result,
	}
	if r.focus != chatPane {
		keys = append(r.hints(), bind(", .", "step", ""))
	}
	keys = append(keys, leaveKey, helpKey)
	footer := []string{r.timeline(s.width), spectatorLine(t, r.snapshot, r.state(), s.width), hints(t, s.width, keys...)}
	if r.notice != "" {
		footer = append(footer[:1], noticeLines(t, r.notice, s.width)...)
	}
	return r.board.view(s, 0, footer)
}
