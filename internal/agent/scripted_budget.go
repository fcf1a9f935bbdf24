package agent

import (
	"cmp"
	"slices"

	"userbench/internal/runner"
	"userbench/internal/view"
)

// openParts lists the parts that an answer could still improve.
func openParts(p runner.Prompt) []*view.Part {
	var open []*view.Part
	for i := range p.Parts {
		if !p.Parts[i].Settled {
			open = append(open, &p.Parts[i])
		}
	}
	return open
}

// spareTurns is what remains once every part has a turn kept for its first answer.
// The last turn is never spare, since nothing learnt on it could be used.
func spareTurns(p runner.Prompt) int { return p.TurnsLeft() - max(1, len(p.Unanswered())) }

// turnsToAsk is what remains once each open part has its answers kept: one, or in multi choice this many in all.
func turnsToAsk(p runner.Prompt, answers int) int {
	if p.SingleChoice {
		answers = 1
	}
	spare := p.TurnsLeft()
	for _, part := range openParts(p) {
		spare -= max(1, answers-len(part.Picks))
	}
	return spare
}

// answerOrder puts first the parts with the most to gain, and among those the ones with a listing to choose from.
func answerOrder(p runner.Prompt) []*view.Part {
	score := func(part *view.Part) float64 {
		if pick := part.BestPick(); pick != nil {
			return pick.Outcome.Score()
		}
		return 0
	}
	parts := openParts(p)
	slices.SortStableFunc(parts, func(a, b *view.Part) int {
		return cmp.Or(
			cmp.Compare(score(a), score(b)),
			min(len(a.Picks), 1)-min(len(b.Picks), 1),
			trueFirst(listed(a), listed(b)),
			len(a.Picks)-len(b.Picks),
		)
	})
	return parts
}

func listed(part *view.Part) bool { return len(part.Options) > 0 }

func tried(part *view.Part, id string) bool {
	return slices.ContainsFunc(part.Picks, func(pick view.Pick) bool { return pick.ID == id })
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
