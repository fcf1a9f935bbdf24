package play

import (
	"strings"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

func (p *prose) end(d *Debrief) {
	p.paragraph("The episode is over, after %d of %s. Score: %.2f out of 1.",
		len(d.Turns), txt.Count(d.MaxTurns, "turn"), d.Score)
	if d.Left() {
		p.say("The traveller left early, so the trip is scored as it stood.")
	}
	p.persona(d.Snapshot)
	for _, part := range d.Results {
		p.partResult(part)
	}
	if summary, wishes := WishResults(d.Snapshot); summary != "" {
		p.paragraph("The specification: %s.", summary)
		for _, wish := range wishes {
			p.say("%s, %s: %s.", txt.Capital(scenarios.Aspect(wish.Aspect).Noun()), wish.Label, wish.Remark)
		}
	}
	p.paragraph("That was scenario %s.", d.ScenarioID)
	if p.path != "" {
		p.say("Transcript: %s", p.path)
	}
}

func (p *prose) partResult(part PartResult) {
	name, pick := txt.Capital(part.Aspect.Noun()), part.Pick
	if pick == nil {
		p.paragraph("%s: no answer, which scores 0.", name)
	} else {
		p.paragraph("%s: the pick was %s, %s, which scores %v.", name, pick.ID, pickWords[pick.Outcome], pick.Outcome.Score())
	}
	for _, shown := range part.Preferences {
		p.preference(shown.Preference, txt.Capital(Unasked(shown.Preference)))
		if len(shown.Facts) > 0 {
			p.say("It was %s.", strings.Join(shown.Facts, ", and "))
		}
	}
	if pick != nil && pick.Outcome != env.Best {
		p.say("The pick: %s", describe(part.Picked))
		if pick.Reason != "" {
			p.say("About the pick: %s", pick.Reason)
		}
	}
	p.say("The best option: %s", describe(part.Best))
	if part.BestReason != "" {
		p.say("Why it is best: %s", part.BestReason)
	}
}

// experience tells as much of the traveller's account of a turn as the snapshot holds.
func (p *prose) experience(turn view.Turn) {
	if turn.Experience != nil {
		p.say("Ratings out of 5: %s.", turn.Ratings())
		if turn.Experience.Evidence != "" {
			p.say("Evidence: %s", txt.Stop(turn.Experience.Evidence))
		}
	}
	if turn.Left {
		p.say("The traveller has left.")
	}
}

func (p *prose) persona(s *view.Snapshot) {
	if s.Persona != "" {
		p.say("The traveller's persona: %s.", s.Persona)
	}
}
