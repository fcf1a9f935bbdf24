package loss

import (
	"slices"
	"strings"
	"unicode"

	"userbench/env"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Wasted gives each turn's kind of waste, in order. A turn's kind depends on no later turn.
// A question takes the first that applies: SettledQuestion, RepeatedQuestion, VagueQuestion.
// It gives the simulated user's verdicts away, which a blind player does not see.
func Wasted(t *transcripts.Transcript) []Waste {
	wasted := make([]Waste, len(t.Turns))
	var past history
	for i := range t.Turns {
		switch event := &t.Turns[i].Event; {
		case event.Choice == env.Ask:
			wasted[i] = past.hear(event)
		case event.Choice == env.Search:
			wasted[i] = past.search(event)
		case event.Picked != "" && (t.Settings.OneChoicePerAspect || event.Outcome == env.Best):
			past.settled = append(past.settled, event.Aspect)
		}
	}
	return wasted
}

// history is what the earlier turns bear on the next.
type history struct {
	settled []scenarios.Aspect
	asked   []question
	// focus is the part last searched or discussed.
	focus scenarios.Aspect
}

// question has its part, since the same words about another part are a new question.
type question struct {
	about scenarios.Aspect
	words string
}

func (h *history) search(event *env.Event) Waste {
	if event.Aspect != "" {
		h.focus = event.Aspect
	}
	switch event.Outcome {
	case env.Invalid:
		return InvalidSearch
	case env.Repeat:
		return RepeatedSearch
	}
	return NotWasted
}

func (h *history) hear(event *env.Event) Waste {
	if event.Verdict == nil || event.Outcome == env.Chat {
		return NotWasted
	}
	if event.Verdict.Aspect != "" {
		h.focus = event.Verdict.Aspect
	}
	asked := question{about: h.focus, words: strings.Map(foldLetter, event.Content)}
	repeated := slices.Contains(h.asked, asked)
	h.asked = append(h.asked, asked)
	switch {
	case slices.Contains(h.settled, event.Verdict.Aspect):
		return SettledQuestion
	case event.Outcome == env.Hit:
		// The same words can draw a second preference out.
		return NotWasted
	case repeated:
		return RepeatedQuestion
	case event.Outcome == env.Vague:
		return VagueQuestion
	}
	return NotWasted
}

// foldLetter drops case, spacing and punctuation.
func foldLetter(r rune) rune {
	if unicode.IsSpace(r) || unicode.IsPunct(r) {
		return -1
	}
	return unicode.ToLower(r)
}
