package play

import (
	"strings"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// partResult is one part of the debrief.
func (p *prose) partResult(part PartResult) {
	p.paragraph("%s scores %g: %s.", txt.Capital(part.Aspect.Noun()), part.Score(), part.Verdict())
	if reason := part.Reason(); reason != "" {
		p.say("Why: %s", reason)
	}
	for _, shown := range part.Preferences {
		p.say("%s: %s %s. The hint: %s",
			shown.Heading(), txt.Stop(shown.Wish), txt.Capital(Discovery(shown.Preference)), shown.Cue)
		if len(shown.Facts) > 0 {
			p.say("It was %s.", strings.Join(shown.Facts, ", and "))
		}
	}
	if part.Pick != nil && part.Pick.Outcome != env.Best {
		p.offer("The pick", part.Picked, part.PickBill)
	}
	p.offer("The best option", part.Best, part.BestBill)
}

func (p *prose) offer(role string, row *view.Row, bill *scenarios.Bill) {
	p.say("%s: %s", role, describe(row))
	if bill != nil {
		p.say("Its total for these wishes is %s.", BillWords(bill))
	}
}
