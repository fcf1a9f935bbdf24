package agent

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/transcripts"
)

// Products below are converted to float64 before they are added. That forbids a fused multiply-add,
// which would round differently on some processors and so change a move.

// pickShares is, for each option, the share of the crowd whose best option it is.
func (c *crowd) pickShares() []float64 {
	shares := make([]float64, len(c.options))
	for _, t := range c.travellers {
		shares[t.pick] += t.weight / c.total
	}
	return shares
}

// choiceShares is, for each choice, the share of the crowd that wants it.
func (c *crowd) choiceShares() []float64 {
	shares := make([]float64, len(c.choices))
	for _, t := range c.travellers {
		for _, i := range t.choices {
			shares[i] += t.weight / c.total
		}
	}
	return shares
}

func (c *crowd) agrees() bool {
	return len(c.travellers) == 0 || slices.Max(c.pickShares()) >= agreement
}

// question is a subject, with what asking about it should bring.
type question struct {
	*subject
	// gain is the expected rise in the chance that two travellers pick the same option.
	gain float64
	// caring is the share of the crowd with a wish on the subject.
	caring float64
}

// bestQuestion finds the subject whose answer best separates the picks. It has no subject if no answer is in doubt.
func (c *crowd) bestQuestion() (best question) {
	// Where no one answer moves the picks, two may. So a question that splits the crowd is worth a little anyway.
	const splitting = 1e-3
	const negligible = 1e-9
	all, byChoice := c.pickShares(), make([]float64, len(c.choices)*len(c.options))
	for _, t := range c.travellers {
		for _, i := range t.choices {
			byChoice[i*len(c.options)+t.pick] += t.weight / c.total
		}
	}
	_, before := accord(all)
	for i := 0; i < len(c.choices); {
		q, indifferent, sameAnswer := question{subject: c.choices[i].subject, gain: -before}, slices.Clone(all), 0.0
		for ; i < len(c.choices) && c.choices[i].subject == q.subject; i++ {
			picks := byChoice[i*len(c.options):][:len(c.options)]
			share, after := accord(picks)
			q.gain, q.caring, sameAnswer = q.gain+after, q.caring+share, sameAnswer+float64(share*share)
			for option, part := range picks {
				indifferent[option] = max(indifferent[option]-part, 0)
			}
		}
		share, after := accord(indifferent)
		q.gain += after + float64(splitting*(1-sameAnswer-float64(share*share)))
		if q.gain > best.gain+negligible {
			best = q
		}
	}
	return best
}

// accord returns a group's share of the crowd, and that share times the chance that two of the group pick alike.
func accord(picks []float64) (share, weighted float64) {
	for _, part := range picks {
		share, weighted = share+part, weighted+float64(part*part)
	}
	if share == 0 {
		return 0, 0
	}
	return share, weighted / share
}

// favourite is the untried option that should add most to the score, or -1 if none can add to it.
func (c *crowd) favourite() int {
	held := 0.0
	if pick := c.part.BestPick(); pick != nil {
		held = pick.Outcome.Score()
	}
	gains := make([]float64, len(c.options))
	for _, t := range c.travellers {
		for among := t.suits; among != 0; among &= among - 1 {
			option, outcome := bits.TrailingZeros64(uint64(among)), env.Correct
			if option == t.pick {
				outcome = env.Best
			}
			gains[option] += float64(t.weight * max(outcome.Score()-held, 0))
		}
	}
	favourite := -1
	for option, gain := range gains {
		if gain > 0 && !tried(c.part, c.ids[option]) && (favourite < 0 || gain > gains[favourite]) {
			favourite = option
		}
	}
	return favourite
}

// grid is the crowd as a spectator sees it. Shares that round to nothing are left out.
func (c *crowd) grid(all *subjects) transcripts.Grid {
	g := transcripts.Grid{Aspect: c.part.Aspect, Travellers: len(c.travellers)}
	for option, share := range c.pickShares() {
		if percent(share) > 0 {
			g.Picks = append(g.Picks, transcripts.Share{Name: c.ids[option], Percent: percent(share)})
		}
	}
	slices.SortStableFunc(g.Picks, func(a, b transcripts.Share) int { return b.Percent - a.Percent })
	shares := c.choiceShares()
	for _, s := range all.byAspect[c.part.Aspect] {
		d := transcripts.Dimension{Name: s.name()}
		for _, want := range c.heard {
			if all.byKey[want.Key] == s {
				d.Heard, d.Choices = true, append(d.Choices, transcripts.Share{Name: s.choiceName(want), Percent: 100})
			}
		}
		for i, open := range c.choices {
			if open.subject == s && percent(shares[i]) > 0 {
				d.Choices = append(d.Choices, transcripts.Share{Name: s.choiceName(open.want), Percent: percent(shares[i])})
			}
		}
		if len(d.Choices) > 0 {
			g.Dimensions = append(g.Dimensions, d)
		}
	}
	return g
}

func percent(share float64) int { return int(math.Round(share * 100)) }

// name is a lone preference's own name, or else the field that the subject's preferences are about.
func (s *subject) name() string {
	if len(s.preferences) == 1 {
		return describe(&domain.Want{Preference: s.preferences[0]})
	}
	return strings.ReplaceAll(s.preferences[0].Check.Field, "_", " ")
}

func (s *subject) choiceName(want *domain.Want) string {
	if want.Value == "" && len(s.preferences) == 1 {
		return ""
	}
	return cmp.Or(strings.ReplaceAll(want.Value, "..", " to "), describe(want))
}
