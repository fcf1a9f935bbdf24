package play

import (
	"fmt"
	"slices"

	"userbench/env"
	"userbench/internal/view"
)

// Coach teaches the controls in a practice episode, one at a time. It teaches no strategy that a model is not told.
type Coach struct {
	// Screen is set for the full screen, whose options are reached by keys and not by commands.
	Screen bool
	// Looked and Filtered are what the person has done that a snapshot does not show.
	Looked, Filtered bool
}

// Tip is the first thing that the person has yet to try. atPrompt says that what they type would be sent.
func (c Coach) Tip(s *view.Snapshot, atPrompt bool) string {
	open := s.Unanswered()
	if len(open) == 0 {
		return "Every part has an answer. You may try others, or end the episode with /finish."
	}
	part := s.Part(open[0])
	for i := range s.Parts {
		if len(part.Options) == 0 && len(s.Parts[i].Options) > 0 && len(s.Parts[i].Picks) == 0 {
			part = &s.Parts[i]
		}
	}
	noun, search := part.Aspect.Noun(), SearchForm(part.Aspect)
	typing, atTable := "Type", ""
	if !atPrompt {
		typing = "Press esc and type"
	} else if c.Screen {
		atTable = "Tab to the options. "
	}
	look, filter, answer := "Type /options to list them again.", "Type a limit after it, such as /options cost<900.", "Type /answer and an option's id."
	if c.Screen {
		look = "Press tab to move to the table."
		filter = atTable + "Press f, type a word or a limit such as cost<900, and press enter."
		answer = atTable + "Choose a row with ↑↓ (d shows it in full), then press enter and y."
	}
	step := func(number int, name, how string) string {
		return fmt.Sprintf("Step %d of 6, %s. %s", number, name, how)
	}
	switch {
	case len(open) < len(s.Parts) && len(part.Options) == 0:
		return fmt.Sprintf("Now do the same for the %s. %s %s", noun, typing, search)
	case len(open) < len(s.Parts):
		return fmt.Sprintf("Ask about the %s, and then answer for it. /finish ends the practice early.", noun)
	case len(part.Options) == 0 && took(s, env.Search):
		return step(1, "search again", fmt.Sprintf("%s %s, with the traveller's own places and dates.", typing, search))
	case len(part.Options) == 0:
		return step(1, "search", fmt.Sprintf("%s %s, filled in from what the traveller said.", typing, search))
	case !took(s, env.Ask):
		return step(2, "ask", fmt.Sprintf("%s a question of your own, like %q", typing, sampleQuestions[part.Aspect]))
	case len(s.Notes) == 0:
		return step(3, "take a note", typing+" /note and something to remember. Notes use no turn.")
	case !c.Looked:
		return step(4, "see the options", look)
	case !c.Filtered:
		return step(5, "filter", filter)
	}
	return step(6, "answer", answer)
}

func took(s *view.Snapshot, choice env.Choice) bool {
	return slices.ContainsFunc(s.Turns, func(turn view.Turn) bool { return turn.Choice == choice })
}
