package report

import (
	"cmp"
	"slices"

	"userbench/transcripts"
)

// The kinds of comparison, in the order that they are listed.
const (
	// HumanGap is an agent against people, and BetweenAgents one agent against another.
	HumanGap      = "human_gap"
	BetweenAgents = "agents"
	// BetweenPeople is people under one view, aids or wording against people under another.
	BetweenPeople = "people"
	// Sweep is one player under two values of one rule.
	Sweep = "sweep"
)

var comparisonKinds = []string{HumanGap, BetweenAgents, BetweenPeople, Sweep}

// Comparison is A against B on the scenarios that both finished. Each scenario weighs the same.
type Comparison struct {
	Kind string `json:"kind"`
	// A and B are labels, and GroupA and GroupB places in the report's Groups.
	A      string `json:"a"`
	B      string `json:"b"`
	GroupA int    `json:"group_a"`
	GroupB int    `json:"group_b"`
	Slice  string `json:"slice,omitempty"`
	// Setting is the rule that a sweep varies.
	Setting   string  `json:"setting,omitempty"`
	Scenarios int     `json:"scenarios"`
	ScoreA    float64 `json:"score_a"`
	ScoreB    float64 `json:"score_b"`
	// Difference is A's score minus B's.
	Difference   float64   `json:"difference"`
	DifferenceCI *Interval `json:"difference_ci"`
	// People counts those who played the shared scenarios.
	People int `json:"people,omitempty"`
	// Failed counts the scenarios that both began, but that are left out because one side finished none of its tries.
	Failed int `json:"failed_scenarios"`
	// Differs gives A's and B's value of each condition that favours one side, such as the view.
	Differs map[string][2]string `json:"differs,omitempty"`
}

func compareAll(groups []*Group, options Options) []Comparison {
	all := []Comparison{}
	for i, first := range groups {
		for j := i + 1; j < len(groups) && !options.stopped(); j++ {
			if first.Score == nil || groups[j].Score == nil || splitsGroups(options.By) && first.Slice != groups[j].Slice {
				continue
			}
			c := Comparison{GroupA: i, GroupB: j}
			if c.Kind, c.Setting = kindOf(first, groups[j], options.By == "player"); c.Kind == "" {
				continue
			}
			// People sort first, and so does a sweep's lower value. Each is what the other side is measured from.
			if c.Kind == HumanGap || c.Kind == Sweep {
				c.GroupA, c.GroupB = j, i
			}
			if c.pair(groups[c.GroupA], groups[c.GroupB], options) {
				all = append(all, c)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Comparison) int {
		return cmp.Or(slices.Index(comparisonKinds, a.Kind)-slices.Index(comparisonKinds, b.Kind),
			cmp.Compare(groups[a.GroupA].Kind, groups[b.GroupA].Kind))
	})
	return all
}

// kindOf is empty for groups that cannot fairly be compared.
func kindOf(a, b *Group, byPerson bool) (kind, setting string) {
	humans := oneIf(a.Kind == transcripts.Human) + oneIf(b.Kind == transcripts.Human)
	samePlayer := a.Kind == b.Kind && (a.Player == b.Player || humans == 2 && !byPerson)
	rules := a.Conditions.differences(b.Conditions, rule)
	switch {
	case len(a.Conditions.differences(b.Conditions, fixed)) > 0:
	case len(rules) == 1 && samePlayer && len(a.Conditions.differences(b.Conditions, noted, sampled, own)) == 0:
		return Sweep, rules[0]
	case len(rules) > 0:
	case humans == 0:
		return BetweenAgents, ""
	case humans == 1:
		return HumanGap, ""
	case samePlayer:
		return BetweenPeople, ""
	}
	return "", ""
}

// pair fills in the figures, and reports whether the groups share a scenario.
func (c *Comparison) pair(a, b *Group, options Options) bool {
	ofA, ofB := byScenario(a.scored), byScenario(b.scored)
	differences := newSample(-1)
	var scoreA, scoreB mean
	for _, content := range sortedKeys(ofA) {
		if len(ofB[content]) == 0 {
			continue
		}
		// Setting every try against every other gives the difference of the means, and keeps each with its person.
		weight := 1 / float64(len(ofA[content])*len(ofB[content]))
		for _, x := range ofA[content] {
			for _, y := range ofB[content] {
				differences.add(content, x.person(), y.person(), x.Score()-y.Score(), weight)
			}
		}
		scoreA.add(*scores(ofA[content]).mean())
		scoreB.add(*scores(ofB[content]).mean())
	}
	if c.Scenarios = len(differences.scenarios); c.Scenarios == 0 {
		return false
	}
	c.A, c.B, c.People = a.Label, b.Label, len(differences.people)
	c.ScoreA, c.ScoreB = *scoreA.value(), *scoreB.value()
	c.Difference, c.DifferenceCI = *differences.mean(), differences.interval(options)
	if splitsGroups(options.By) {
		c.Slice = a.Slice
	}
	begunByB := byScenario(b.counted)
	for content := range byScenario(a.counted) {
		c.Failed += oneIf(len(begunByB[content]) > 0 && (len(ofA[content]) == 0 || len(ofB[content]) == 0))
	}
	c.Differs = favouring(a, b)
	return true
}

// favouring gives both values of each condition that may differ in a comparison, and does.
func favouring(a, b *Group) map[string][2]string {
	differs := map[string][2]string{}
	for _, name := range a.Conditions.differences(b.Conditions, noted) {
		differs[name] = [2]string{a.Conditions[name], b.Conditions[name]}
	}
	return differs
}
