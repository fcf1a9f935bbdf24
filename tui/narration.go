package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"userbench/env"
	"userbench/internal/loss"
	"userbench/internal/play"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

var moveVerbs = map[env.Choice]string{env.Search: "searches", env.Ask: "asks", env.Answer: "picks", env.Finish: "finishes"}

// voiced is a speaker's name and then their words, which wrap under the name to suit a narrow pane.
func voiced(who string, whoStyle lipgloss.Style, text string, style lipgloss.Style, width int) []string {
	who = txt.Line(who) + ":"
	lines := wrap(who+" "+text, width-1)
	for i, line := range lines {
		if rest, named := strings.CutPrefix(line, who); i == 0 && named {
			lines[i] = whoStyle.Render(who) + style.Render(rest)
		} else {
			lines[i] = " " + style.Render(line)
		}
	}
	return lines
}

// narratedMove draws the player's half of a turn for a spectator.
func narratedMove(t *theme, number int, by transcripts.Actor, thought string, move env.Action, width int) []string {
	lines := []string{"", fit(t.dim.Render(fmt.Sprintf("Turn %d · %s", number, txt.Line(by.Name))), width)}
	who := "Agent"
	if by.Kind == transcripts.Human {
		who = "Player"
	}
	if thought != "" {
		lines = append(lines, voiced(who+" thinks, in private", t.dim, thought, t.dim, width)...)
	}
	if move.Choice == "" {
		return lines
	}
	return append(lines, voiced(who+" "+cmp.Or(moveVerbs[move.Choice], "says"), t.accent, move.Content, t.normal, width)...)
}

// narratedTurn draws a turn for a spectator, with every voice named and the verdict in words.
func narratedTurn(t *theme, s *view.Snapshot, turn view.Turn, width int) []string {
	lines := narratedMove(t, turn.Number, turn.By, turn.Thought, turn.Action, width)
	who, reply, whoStyle, style := s.Speaker(), turn.Feedback, t.strong, t.normal
	switch {
	case turn.Listed > 0:
		who, reply = "Search", fmt.Sprintf("Found %s.", txt.Count(turn.Listed, turn.Aspect.Noun()+" option"))
	case turn.Choice == env.Search:
		who = "Search"
	case turn.Choice != env.Ask:
		who = "Game"
	case turn.Cue:
		whoStyle, style = t.cue, t.strong
	}
	lines = append(lines, voiced(who, whoStyle, reply, style, width)...)
	if s.Counted && turn.Listed == 0 {
		verdict := txt.Capital(play.TurnVerdict(turn))
		if wish := s.RevealedWish(turn); wish != "" {
			verdict += ": " + wish
		}
		lines = append(lines, hang(turnGlyph(t, turn)+" ", verdict, t.outcome(turn.Outcome), width)...)
	}
	return append(lines, experienceLines(t, s, turn, width)...)
}

// unansweredLines close a finished episode with the losses that no pick shows.
func unansweredLines(t *theme, s *view.Snapshot, width int) []string {
	var names []string
	var words string
	for _, part := range s.Parts {
		if part.Loss != nil && part.Loss.Cause == loss.Unanswered {
			names, words = append(names, part.Aspect.Noun()), part.Loss.Words()
		}
	}
	if names == nil {
		return nil
	}
	return hang(t.bad.Render("✗ "), txt.Capital(strings.Join(names, ", "))+": "+words, t.bad, width)
}

// labelWord is an option's label in a word: the title of the cause that picking it would have.
// A wrong one's cause depends on which cues had come.
func labelWord(label scenarios.Label) string {
	switch label {
	case scenarios.Correct:
		return strings.ToLower(loss.NotCheapest.Title())
	case scenarios.Noise:
		return strings.ToLower(loss.InvalidOption.Title())
	case scenarios.Wrong:
		return "unfit"
	}
	return string(label)
}

// labelLegend says what the options' labels mean.
func labelLegend(t *theme, width int) string {
	var entries []string
	add := func(label scenarios.Label, meaning string) {
		entries = append(entries, t.label(label).Render(labelWord(label))+t.dim.Render(": "+meaning))
	}
	add(scenarios.Best, "cheapest fit")
	add(scenarios.Correct, "fits too")
	add(scenarios.Wrong, "breaks a wish")
	add(scenarios.Noise, "no real offer")
	return fit(" "+strings.Join(entries, "  "), width)
}

// unfoundLine says which wishes the player has yet to find out, or how many where the view hides them.
func unfoundLine(t *theme, s *view.Snapshot, width int) string {
	var parts []string
	count := 0
	for _, part := range s.Parts {
		var wishes []string
		for _, p := range part.Preferences[part.Found():] {
			if count++; p.Text != "" {
				words, _ := s.Wish(p)
				wishes = append(wishes, words)
			}
		}
		if len(wishes) > 0 {
			parts = append(parts, fmt.Sprintf("%s (%s)", strings.Join(wishes, ", "), part.Aspect.Noun()))
		}
	}
	switch {
	case !s.Counted:
		return ""
	case count == 0:
		return fit(t.good.Render(" Every wish has been found."), width)
	}
	lead := fmt.Sprintf(" %d yet to find out", count)
	if s.Done {
		lead = fmt.Sprintf(" %d never found out", count)
	}
	if len(parts) > 0 {
		lead += ": "
	}
	return fit(t.cue.Render(lead)+txt.Line(strings.Join(parts, "; ")), width)
}

// roomyHeight is the least that has a line to spare for each of a spectator's guides.
const roomyHeight = 30

// guideLines go under a spectator's board. A short window gets the one that suits the pane in focus.
func (b *board) guideLines(s size) []string {
	t := b.app.theme
	unfound := unfoundLine(t, b.snapshot, s.width)
	switch {
	case !b.snapshot.Labelled:
		return []string{unfound}
	case s.height >= roomyHeight:
		return []string{labelLegend(t, s.width), unfound}
	case b.focus == optionsPane:
		return []string{labelLegend(t, s.width)}
	}
	return []string{unfound}
}
