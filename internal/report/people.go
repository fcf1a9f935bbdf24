package report

import (
	"fmt"
	"math"

	"userbench/internal/stats"
)

// fewPeople and fewScenarios are the sizes from which simulations show people's intervals to hold.
const fewPeople, fewScenarios = 10, 12

// observe counts a failed episode as zero, whatever it had answered.
func observe(episodes []*Episode, side stats.Side) []stats.Observation {
	observations := make([]stats.Observation, len(episodes))
	for i, e := range episodes {
		observations[i] = stats.Observation{
			Person: e.person(), Scenario: e.Content, Side: side,
			Value: e.Score() * float64(oneIf(e.Standing == Scored)), Weight: 1,
		}
	}
	return observations
}

// meanOf takes people's interval from the crossed model, and an agent's from the bootstrap.
func meanOf(observations []stats.Observation, options Options) (*float64, *Interval) {
	if observations[0].Person == "" {
		s := newSample(observations)
		return s.mean(), s.interval(options)
	}
	r := stats.Mean(observations)
	return new(tidy(r.Estimate)), intervalOf(r)
}

// meanOfPairs takes each pair twice: under A's person, and under B's. Where both are people, both add their variance.
func meanOfPairs(underA, underB []stats.Observation) stats.Result {
	r := stats.Mean(underB)
	if underA[0].Person == "" || !r.Known() {
		return r
	}
	ofA := stats.Mean(underA)
	var nameless []stats.Observation
	for _, o := range underA {
		o.Person = ""
		nameless = append(nameless, o)
	}
	// Each fit has the scenarios' part, which must count once.
	ofScenarios := stats.Mean(nameless).Error
	r.Error = math.Sqrt(r.Error*r.Error + max(0, ofA.Error*ofA.Error-ofScenarios*ofScenarios))
	r.Freedom = min(r.Freedom, ofA.Freedom)
	return r
}

func intervalOf(r stats.Result) *Interval {
	if !r.Known() {
		return nil
	}
	low, high := r.Interval()
	return &Interval{tidy(low), tidy(high)}
}

// Significance tests a difference against 0. Both values are nil if it has no interval.
type Significance struct {
	// P is below 0.05 just when the interval leaves out 0.
	P *float64 `json:"p_value"`
	// PHolm allows for the other comparisons of its table.
	PHolm *float64 `json:"p_holm"`
}

func significanceOf(r stats.Result, null float64) Significance {
	if !r.Known() {
		return Significance{}
	}
	return Significance{P: new(tidy(r.P(null)))}
}

// adjust sets PHolm throughout each table.
func adjust[Key comparable](tables map[Key][]*Significance) {
	for _, table := range tables {
		var tested []*Significance
		var ps []float64
		for _, s := range table {
			if s.P != nil {
				tested, ps = append(tested, s), append(ps, *s.P)
			}
		}
		for i, p := range stats.Holm(ps) {
			tested[i].PHolm = new(tidy(p))
		}
	}
}

// PValue words a p-value, and never rounds one that is below 0.05 up to it.
func PValue(p *float64) string {
	switch {
	case p == nil:
		return absent
	case *p < 0.001:
		return "<0.001"
	case *p < stats.Alpha:
		return fmt.Sprintf("%.3f", min(*p, stats.Alpha-0.001))
	}
	return decimal(p)
}

const holmNote = "Holm p allows for the number of comparisons in this table, so judge by it. The intervals and p do not."

// noteSizes says where people's intervals rest on too little to be taken at their word.
func (r *Report) noteSizes(note noter) {
	small := func(people, scenarios int) {
		note(people > 1 && people < minClusters,
			"With fewer than %d people in a group, an interval may be too narrow and a p-value too low. "+
				"They are too few to show how much people differ.", minClusters)
		note(people >= minClusters && (people < fewPeople || scenarios < fewScenarios),
			"With fewer than %d people in a group, or fewer than %d scenarios, intervals are wide and approximate. "+
				"A real difference can easily go unfound.", fewPeople, fewScenarios)
	}
	for _, g := range r.Groups {
		if g.ScoreCI != nil {
			note(g.People == 1,
				"An interval for one person covers the choice of scenarios only. It says nothing about other people.")
			small(g.People, g.Scenarios)
		}
	}
	for _, c := range r.Comparisons {
		note(c.DifferenceCI == nil,
			"A difference on fewer than %d shared scenarios has no interval or p-value.", minClusters)
		if c.DifferenceCI != nil {
			note(c.fewestPeople == 1, "A difference with one person on a side holds for that person only.")
			small(c.fewestPeople, c.Scenarios)
		}
	}
}
