package report

import (
	"cmp"
	"slices"

	"userbench/internal/stats"
	"userbench/transcripts"
)

// The kinds of comparison, in the order that they are listed.
const (
	// HumanGap is an agent against people, and BetweenAgents one agent against another.
	HumanGap      = "human_gap"
	BetweenAgents = "agents"
	// BetweenPeople is people under one view, aids, wording or study's condition against people under another.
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
	Significance
	// Losses are A's minus B's, and add up to minus Difference.
	Losses Losses `json:"losses"`
	// Wasted is A's minus B's too. A slice by aspect has no turns, and so none.
	Wasted WastedTurns `json:"wasted_turns"`
	// People counts those who played the shared scenarios.
	People int `json:"people,omitempty"`
	// Failed counts the scenarios that both began, but that are left out because one side finished none of its tries.
	Failed int `json:"failed_scenarios"`
	// Differs gives A's and B's value of each condition that favours one side, such as the view.
	Differs map[string][2]string `json:"differs,omitempty"`

	// fewestPeople counts the smaller side of people.
	fewestPeople int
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
	tables := map[string][]*Significance{}
	for i, c := range all {
		tables[c.Kind] = append(tables[c.Kind], &all[i].Significance)
	}
	adjust(tables)
	return all
}

// kindOf is empty for groups that cannot fairly be compared.
func kindOf(a, b *Group, byPerson bool) (kind, setting string) {
	humans := oneIf(a.Kind == transcripts.Human) + oneIf(b.Kind == transcripts.Human)
	samePlayer := a.Kind == b.Kind && (a.Player == b.Player || humans == 2 && !byPerson)
	rules := a.Conditions.differences(b.Conditions, rule)
	switch {
	case len(a.Conditions.differences(b.Conditions, fixed)) > 0:
	case humans == 2 && samePlayer && conditionsOfOneStudy(a.Conditions, b.Conditions):
		return BetweenPeople, ""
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

// conditionsOfOneStudy are there to be compared, whatever rules they differ in.
func conditionsOfOneStudy(a, b Conditions) bool {
	return a[studyID] == b[studyID] && a[studyCondition] != b[studyCondition]
}

// pair fills in the figures, and reports whether the groups share a scenario.
func (c *Comparison) pair(a, b *Group, options Options) bool {
	result := stats.Difference(slices.Concat(observe(a.scored, stats.A), observe(b.scored, stats.B)))
	if result.Scenarios == 0 {
		return false
	}
	c.A, c.B, c.Scenarios, c.People = a.Label, b.Label, result.Scenarios, result.People
	c.ScoreA, c.ScoreB, c.Difference = tidy(result.MeanA), tidy(result.MeanB), tidy(result.Estimate)
	c.DifferenceCI, c.Significance = intervalOf(result), significanceOf(result, 0)
	ofA, ofB := byScenario(a.scored), byScenario(b.scored)
	c.Losses = lossGap(ofA, ofB)
	if !cutsEpisodes(options.By) {
		c.Wasted = wasteGap(ofA, ofB)
	}
	inA, inB := peopleOn(a.scored, ofB), peopleOn(b.scored, ofA)
	c.fewestPeople = cmp.Or(min(inA, inB), inA, inB)
	if splitsGroups(options.By) {
		c.Slice = a.Slice
	}
	begunByB := byScenario(b.counted)
	for content := range byScenario(a.counted) {
		c.Failed += oneIf(len(begunByB[content]) > 0 && (len(ofA[content]) == 0 || len(ofB[content]) == 0))
	}
	c.Differs = favouring(a, b)
	delete(c.Differs, c.Setting)
	return true
}

// peopleOn counts the people who played any of these scenarios.
func peopleOn(episodes []*Episode, scenarios map[string][]*Episode) int {
	people := map[string]bool{}
	for _, e := range episodes {
		if e.person() != "" && len(scenarios[e.Content]) > 0 {
			people[e.person()] = true
		}
	}
	return len(people)
}

// favouring gives both values of each condition that may differ in a comparison, and does.
func favouring(a, b *Group) map[string][2]string {
	differs := map[string][2]string{}
	for _, name := range a.Conditions.differences(b.Conditions, noted, rule) {
		differs[name] = [2]string{a.Conditions[name], b.Conditions[name]}
	}
	// A condition's name favours nobody, and is in the label.
	delete(differs, studyCondition)
	return differs
}
