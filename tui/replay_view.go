package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"userbench/env"
	"userbench/internal/view"
	"userbench/transcripts"
)

const timelineHelp = "The timeline has a mark for each turn, and the line under it says what they mean. " +
	"A turn that you have reviewed is followed by *."

// glyphMeanings is the timeline's legend, in order.
var glyphMeanings = []string{
	"▪ search", "◆ wish found", "◇ free hint", "○ nothing new", "? vague", "~ chat",
	"★ best pick", "✓ dearer pick", "✗ wrong pick", "! failed search", "· other",
}

var outcomeGlyphs = map[env.Outcome]string{
	env.Results: "▪", env.Hit: "◆", env.Miss: "○", env.Vague: "?", env.Chat: "~",
	env.Best: "★", env.Correct: "✓", env.Wrong: "✗", env.Invalid: "!", env.Outage: "!",
}

func glyphOf(turn view.Turn) string {
	if turn.Cue && turn.Outcome != env.Hit {
		return "◇"
	}
	return cmp.Or(outcomeGlyphs[turn.Outcome], "·")
}

func turnGlyph(t *theme, turn view.Turn) string {
	if turn.Cue {
		return t.cue.Render(glyphOf(turn))
	}
	return t.outcome(turn.Outcome).Render(glyphOf(turn))
}

// legend explains the timeline's marks. If they do not all fit, those nearest to the current turn stay.
func (r *replay) legend(width int) string {
	shown, used := make([]string, len(glyphMeanings)), 0
	for distance := range width / 2 {
		for _, number := range []int{r.at() - distance, r.at() + distance} {
			if number < 1 || number > len(r.whole.Turns) {
				continue
			}
			glyph := glyphOf(r.whole.Turns[number-1])
			i := slices.IndexFunc(glyphMeanings, func(meaning string) bool { return strings.HasPrefix(meaning, glyph) })
			if entry := " " + glyphMeanings[i] + " "; shown[i] == "" && used+cells(entry) <= width {
				shown[i], used = entry, used+cells(entry)
			}
		}
	}
	return r.app.theme.dim.Render(strings.Join(shown, ""))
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
	state := fmt.Sprintf("Turn %d of %d", r.at(), len(r.whole.Turns))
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
		k.either, r.pace.pauseHint(), reworded(k.cue, "next hint"), k.view, paneKeys.next,
		reworded(k.fault, "next error"), reworded(k.seat, "branch"), reworded(k.mark, "review"), watchKeys.result,
	}
	if r.focus != chatPane {
		keys = append(r.hints(), bind(", .", "step", ""))
	}
	guides := slices.Concat(r.guideLines(s), []string{r.timeline(s.width), r.legend(s.width)})
	if r.tour == nil {
		keys = append(keys, leaveKey, helpKey)
	} else {
		keys = slices.Concat([]key.Binding{bind("n p", "next, previous loss", "n", "p"), backKey}, keys, []key.Binding{helpKey})
		if s.height < roomyHeight {
			guides = []string{r.timeline(s.width)}
		}
		guides = append(r.tourLines(s.width), guides...)
	}
	status := []string{spectatorLine(t, r.snapshot, r.state(), s.width), hints(t, s.width, keys...)}
	if r.notice != "" {
		status = noticeLines(t, r.notice, s.width)
	}
	return r.board.view(s, 0, append(guides, status...))
}
