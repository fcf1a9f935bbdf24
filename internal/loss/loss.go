// Package loss says why an episode lost points, and which of its turns were wasted.
// Reports and screens take both the judgement and its words from here.
package loss

import (
	"slices"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Part is what one part of a scenario lost, and why. It gives hidden labels and preferences away.
type Part struct {
	Aspect scenarios.Aspect
	// Lost is 1 minus the part's score, or 0 where Cause is None.
	Lost  float64
	Cause Cause
	// Turn is the pick's, or the episode's last if there was no pick. It counts from 1, and is 0 with no turns.
	Turn int
	// Pick is the id that the part is judged by, if there is one.
	Pick string
	// Detail tells apart the cases of Unanswered and of InvalidOption, in a few words.
	Detail string
	// Preference is the one that was broken, under Unrevealed and CueGiven. It is nil if the data does not single one out.
	Preference *scenarios.Preference
	// CueTurn is the turn that gave Preference's cue, under CueGiven. It is 0 if the player had it from the start.
	CueTurn int
}

// Phrase is the cause's phrase, with any detail.
func (p Part) Phrase() string {
	if p.Detail == "" {
		return p.Cause.Phrase()
	}
	return p.Cause.Phrase() + " (" + p.Detail + ")"
}

// Of judges each part of the scenario, in its order. While play goes on, a part with no pick has no cause yet.
//
// A part is judged by the pick that it is scored by. If none scores, that is the last, made with the most knowledge.
// A wrong pick takes the first cause that applies: InvalidOption, CueGiven, Unrevealed. This puts first what the
// player could have avoided with the least, so Unrevealed holds only picks that were right by all that had been said.
func Of(t *transcripts.Transcript) []Part {
	parts := make([]Part, len(t.Scenario.Parts))
	for i := range parts {
		parts[i] = judge(t, &t.Scenario.Parts[i])
	}
	return parts
}

func judge(t *transcripts.Transcript, part *scenarios.Part) Part {
	result := Part{Aspect: part.Aspect}
	pick := decidingPick(t, part.Aspect)
	if pick == nil {
		if t.Status() == transcripts.Finished || t.AwaitsSpec() {
			result.Lost, result.Cause, result.Turn, result.Detail = 1, Unanswered, len(t.Turns), ending(t)
		}
		return result
	}
	result.Lost, result.Turn, result.Pick = 1-pick.Outcome.Score(), pick.Turn, pick.Picked
	switch pick.Outcome {
	case env.Correct:
		result.Cause = NotCheapest
	case env.Wrong:
		before := t.Turns[:pick.Turn-1]
		if result.Detail = whyInvalid(part, pick.Picked, before); result.Detail != "" {
			result.Cause = InvalidOption
		} else {
			result.blame(part, t.Scenario.Verdicts(part, pick.Picked), cuesGiven(&t.Header, part, before))
		}
	}
	return result
}

// decidingPick is the first pick with the part's highest score, or the last pick if none scores.
func decidingPick(t *transcripts.Transcript, aspect scenarios.Aspect) (pick *env.Event) {
	for i := range t.Turns {
		event := &t.Turns[i].Event
		if event.Aspect != aspect || event.Picked == "" {
			continue
		}
		if pick == nil || pick.Outcome == env.Wrong || event.Outcome.Score() > pick.Outcome.Score() {
			pick = event
		}
	}
	return pick
}

func ending(t *transcripts.Transcript) string {
	switch n := len(t.Turns); {
	case n > 0 && t.Turns[n-1].Truncated:
		return "out of turns"
	case n > 0 && t.Turns[n-1].Left():
		return "the " + t.Scenario.Terms().User + " left"
	case t.End != nil && t.End.Forfeit != "" && (n == 0 || !t.Turns[n-1].Done()):
		return "forfeited"
	}
	return "gave up"
}

// whyInvalid is empty for a real offer that the player had been shown.
func whyInvalid(part *scenarios.Part, id string, before []transcripts.Turn) string {
	option, exists := part.Option(id)
	switch {
	case !exists:
		return "no such option"
	case !wasListed(id, before):
		return "never listed"
	case option.Label == scenarios.Noise:
		return "not a real offer"
	}
	return ""
}

func wasListed(id string, turns []transcripts.Turn) bool {
	for i := range turns {
		if slices.Contains(turns[i].Listed, id) {
			return true
		}
	}
	return false
}

// cue says whether the player had a preference's cue, and from which turn.
type cue struct {
	given bool
	turn  int
}

func cuesGiven(h *transcripts.Header, part *scenarios.Part, before []transcripts.Turn) []cue {
	cues := make([]cue, len(part.Preferences))
	for n, preference := range part.Preferences {
		cues[n].given = h.View == transcripts.Open || h.Modes.History.Hints(preference.ID)
		for i := range before {
			if before[i].Revealed == preference.ID {
				cues[n] = cue{given: true, turn: i + 1}
			}
		}
	}
	return cues
}

// blame finds the cause of a listed offer that is labelled wrong. Verdicts and cues run parallel to the preferences.
func (p *Part) blame(part *scenarios.Part, verdicts []domain.Verdict, cues []cue) {
	// If nothing is seen to be broken, a preference that seems to be met may be the one.
	seen := slices.Contains(verdicts, domain.Breaks)
	var broken, suspects []int
	for n, verdict := range verdicts {
		if verdict == domain.Breaks {
			broken = append(broken, n)
		}
		if verdict != domain.Meets || !seen {
			suspects = append(suspects, n)
		}
	}
	if len(suspects) == 1 {
		broken = suspects
	}
	given := func(n int) bool { return cues[n].given }
	withheld := func(n int) bool { return !cues[n].given }
	switch i := slices.IndexFunc(broken, given); {
	case i >= 0:
		p.Cause, p.Preference, p.CueTurn = CueGiven, &part.Preferences[broken[i]], cues[broken[i]].turn
	case len(suspects) == 0:
		p.Cause = Unknown
	case !slices.ContainsFunc(suspects, withheld):
		p.Cause = CueGiven
	case slices.ContainsFunc(suspects, given):
		p.Cause = Unknown
	default:
		p.Cause = Unrevealed
		if len(broken) > 0 {
			p.Preference = &part.Preferences[broken[0]]
		}
	}
}
