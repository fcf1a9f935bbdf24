package agent

import (
	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/view"
)

// cheapest hears only that money is tight. It uses the catalogue to read listings, and for nothing else.
type cheapest struct{ catalog *domain.Domain }

func (cheapest) ask(runner.Prompt) (runner.Move, bool) { return runner.Move{}, false }

func (c cheapest) answer(p runner.Prompt, part *view.Part) (runner.Move, bool) {
	return answerCheapest(c.catalog, p, part, nil)
}

// answerCheapest names the cheapest untried option that fits the wants, or the next best thing.
func answerCheapest(c *domain.Domain, p runner.Prompt, part *view.Part, wants []*domain.Want) (runner.Move, bool) {
	if !listed(part) {
		return guessUnseen(p, part)
	}
	offers := rankOffers(c, p, part, wants)
	if len(offers) == 0 {
		return runner.Move{}, false
	}
	pick, noun, fitting := offers[0], part.Aspect.Noun(), countFitting(offers)
	kind := noun
	if len(part.Picks) > 0 {
		kind = "untried " + noun
	}
	switch {
	case !pick.plausible:
		return move(env.Answer, pick.id, "No %s looks plausible, so I'll settle for %s.", kind, pick), true
	case len(wants) == 0:
		return move(env.Answer, pick.id, "Going by price alone among %s: %s.", count(fitting, "plausible "+kind), pick), true
	case !pick.fits():
		return move(env.Answer, pick.id, "No %s fits all that I was told (%s), so I'll settle for %s.", kind, describe(wants...), pick), true
	}
	return move(env.Answer, pick.id, "What I was told (%s) leaves %s. The cheapest is %s.", describe(wants...), count(fitting, kind), pick), true
}
