package loss

import (
	"slices"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/scenarios"
	"userbench/transcripts"
)

// OfPick judges one turn's pick as if it were its part's only one, so it depends on no later turn.
// The turn counts from 1, and must have picked an option.
func OfPick(t *transcripts.Transcript, turn int) Part {
	alone := transcripts.Transcript{Header: t.Header, Turns: slices.Clone(t.Turns[:turn])}
	for i := range turn - 1 {
		alone.Turns[i].Picked = ""
	}
	return judge(&alone, t.Scenario.Part(t.Turns[turn-1].Aspect))
}

// Verdicts says whether the pick meets each of the part's preferences, in their order. It agrees with the Cause.
func (p Part) Verdicts(s *scenarios.Scenario) []domain.Verdict {
	part := s.Part(p.Aspect)
	all := func(verdict domain.Verdict) []domain.Verdict {
		return slices.Repeat([]domain.Verdict{verdict}, len(part.Preferences))
	}
	switch {
	case p.Pick == "":
		return all(domain.Unclear)
	case p.Lost < 1-env.Wrong.Score():
		return all(domain.Meets)
	}
	verdicts := s.Verdicts(part, p.Pick)
	// If nothing is seen to be broken, a preference that seems to be met may be the one.
	if !slices.Contains(verdicts, domain.Breaks) {
		verdicts = all(domain.Unclear)
	}
	for n, preference := range part.Preferences {
		if p.Preference != nil && p.Preference.ID == preference.ID {
			verdicts[n] = domain.Breaks
		}
	}
	return verdicts
}
