package agent

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

const (
	// agreement is the share of a crowd that settles a pick.
	agreement = 0.999
	// buddyAnswers is how many answers are kept in hand for a part when a wrong one is not final.
	buddyAnswers = 2
)

// Hearing is what someone else made of the traveller's words: the wants in each turn's reply by its number, and those in the history under 0.
type Hearing map[int][]*domain.Want

// Unlisted is the Value of a want that was heard with a value that the catalogue lacks. No option can be judged by it.
const Unlisted = "other"

// plan is buddy's strategy for one move. It knows what a player sees and the domain's preferences, and nothing of how
// listings are made.
type plan struct {
	*knowledge
	crowds []*crowd
	// focus is the crowd that the move is about, if it is about one.
	focus *crowd
}

func newPlan(p runner.Prompt, k *knowledge) *plan {
	made := &plan{knowledge: k}
	for _, part := range openParts(p) {
		if listed(part) {
			made.crowds = append(made.crowds, simulate(k, p, part))
		}
	}
	return made
}

func (pl *plan) ask(p runner.Prompt) (runner.Move, bool) {
	if turnsToAsk(p, buddyAnswers) <= 0 {
		return runner.Move{}, false
	}
	var best question
	for _, c := range pl.crowds {
		if c.agrees() {
			continue
		}
		if q := c.bestQuestion(); q.gain > best.gain {
			best, pl.focus = q, c
		}
	}
	if best.subject == nil {
		return runner.Move{}, false
	}
	return move(env.Ask, best.question, "%sFor the %s, %s split: %s. Asking about %q separates them best; %d%% care.", lastReply(p, pl.knowledge),
		best.aspect.Noun(), count(len(pl.focus.travellers), "possible "+p.Terms.User), leaders(pl.focus.grid(pl.subjects).Picks), best.name(), percent(best.caring)), true
}

func leaders(picks []transcripts.Share) string {
	const shown = 3
	var words []string
	for _, pick := range picks[:min(len(picks), shown)] {
		words = append(words, fmt.Sprintf("%s %d%%", pick.Name, pick.Percent))
	}
	return strings.Join(words, ", ")
}

func (pl *plan) answer(p runner.Prompt, part *view.Part) (runner.Move, bool) {
	favourite := -1
	if pl.focus = pl.crowdOf(part.Aspect); pl.focus != nil {
		favourite = pl.focus.favourite()
	}
	if favourite < 0 {
		return answerCheapest(pl.catalog, p, part, pl.wants[part.Aspect])
	}
	c, verdict := pl.focus, "I can't narrow it further"
	if c.agrees() {
		verdict = "That settles it"
	}
	return move(env.Answer, c.ids[favourite], "%s%s is the best %s for %d%% of %s. %s.", lastReply(p, pl.knowledge),
		c.ids[favourite], part.Aspect.Noun(), percent(c.pickShares()[favourite]), count(len(c.travellers), "possible "+p.Terms.User), verdict), true
}

func (pl *plan) crowdOf(aspect scenarios.Aspect) *crowd {
	for _, c := range pl.crowds {
		if c.part.Aspect == aspect {
			return c
		}
	}
	return nil
}

// news lists the grids to record: the one that the move is about, then any that differ from their last record.
func (pl *plan) news(p runner.Prompt) []transcripts.Grid {
	recorded := map[scenarios.Aspect]transcripts.Grid{}
	for i := range p.Turns {
		for _, g := range p.Turns[i].Grid {
			recorded[g.Aspect] = g
		}
	}
	var grids []transcripts.Grid
	for _, c := range pl.crowds {
		if g := c.grid(pl.subjects); c == pl.focus {
			grids = slices.Insert(grids, 0, g)
		} else if !reflect.DeepEqual(g, recorded[g.Aspect]) {
			grids = append(grids, g)
		}
	}
	return grids
}
