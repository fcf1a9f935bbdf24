package report

import (
	"slices"
	"strconv"
	"strings"

	"userbench/env"
	"userbench/scenarios"
)

// Floors are the scores that take no skill. One that does not apply is nil.
type Floors struct {
	// Chance is the expected score of one blind guess for each part, in single choice.
	Chance *float64 `json:"chance"`
	// Ceiling is the most that any player can expect without hearing a cue, in single choice.
	Ceiling *float64 `json:"ceiling"`
	// InOrder is the score of naming ids in order without searching, in multi choice.
	InOrder *float64 `json:"in_order"`
}

// FloorsOf gives a scenario's floors under some rules.
func FloorsOf(scenario *scenarios.Scenario, settings env.Settings) Floors {
	return MeanFloors(floorsByPart(scenario, settings))
}

// MeanFloors averages each floor. A floor that one of them lacks is nil, since a mean of the rest would mislead.
func MeanFloors(all []Floors) Floors {
	meanOf := func(floor func(Floors) *float64) *float64 {
		var m mean
		for _, floors := range all {
			if floor(floors) == nil {
				return nil
			}
			m.add(*floor(floors))
		}
		return m.value()
	}
	return Floors{
		Chance:  meanOf(func(f Floors) *float64 { return f.Chance }),
		Ceiling: meanOf(func(f Floors) *float64 { return f.Ceiling }),
		InOrder: meanOf(func(f Floors) *float64 { return f.InOrder }),
	}
}

func (e *Episode) floors() Floors {
	parts := make([]Floors, len(e.Aspects))
	for i, aspect := range e.Aspects {
		parts[i] = aspect.Floors
	}
	return MeanFloors(parts)
}

func floorsByPart(scenario *scenarios.Scenario, settings env.Settings) []Floors {
	floors := make([]Floors, len(scenario.Parts))
	if !settings.OneChoicePerAspect {
		for i, score := range inOrder(scenario.Parts, settings.MaxSteps) {
			floors[i].InOrder = &score
		}
		return floors
	}
	for i, part := range scenario.Parts {
		floors[i].Chance = new(chance(part, settings))
		// Hiding wrong offers tells a player something about those that are left.
		if part.Ceiling > 0 && settings.WrongChoiceNumber >= scenarios.UsualWrongOptions {
			floors[i].Ceiling = new(part.Ceiling)
		}
	}
	return floors
}

func chance(part scenarios.Part, settings env.Settings) float64 {
	count := map[scenarios.Label]int{}
	for _, option := range part.Options {
		count[option.Label]++
	}
	best, correct := count[scenarios.Best], count[scenarios.Correct]
	noise := min(count[scenarios.Noise], settings.NoiseChoiceNumber)
	listed := best + correct + part.WrongListed(settings.WrongChoiceNumber) + noise
	return (float64(best)*env.Best.Score() + float64(correct)*env.Correct.Score()) / float64(max(listed, 1))
}

// inOrder scores each part for a player who names its ids from 1 up until one suits, and then spends the turns
// that are left going on to each part's best. The order is fixed: choosing one for each scenario would use its labels.
func inOrder(parts []scenarios.Part, turns int) []float64 {
	scores, named := make([]float64, len(parts)), make([]int, len(parts))
	for _, enough := range []env.Outcome{env.Correct, env.Best} {
		for i, part := range parts {
			worth := worthByNumber(part)
			for ; turns > 0 && scores[i] < enough.Score(); turns-- {
				named[i]++
				scores[i] = max(scores[i], worth[named[i]])
			}
		}
	}
	return scores
}

// worthByNumber gives the score of each suitable option, by the number in its id.
func worthByNumber(part scenarios.Part) map[int]float64 {
	worth := map[int]float64{}
	for _, option := range part.Options {
		number, _ := strconv.Atoi(strings.TrimLeftFunc(option.ID, func(r rune) bool { return r < '0' || r > '9' }))
		switch option.Label {
		case scenarios.Best:
			worth[number] = env.Best.Score()
		case scenarios.Correct:
			worth[number] = env.Correct.Score()
		}
	}
	return worth
}

// floorKind says how one floor is named and drawn.
type floorKind struct {
	name, meaning string
	// mark stands for it in a text chart, and class and line style it in HTML.
	mark        byte
	class, line string
	of          func(Floors) *float64
}

var floorKinds = []floorKind{{
	name: "chance", meaning: "one blind guess for each part",
	mark: '|', class: "reference", line: "dashed", of: func(f Floors) *float64 { return f.Chance },
}, {
	name: "ceiling", meaning: "the most that any player can expect without hearing a cue",
	mark: '^', class: "ceiling", line: "solid", of: func(f Floors) *float64 { return f.Ceiling },
}, {
	name: "in order", meaning: "the score of naming ids from 1 up, with no search or question",
	mark: '!', class: "in-order", line: "dotted", of: func(f Floors) *float64 { return f.InOrder },
}}

// DescribeFloors lists the floors that apply, as in "chance 0.100, ceiling 0.150".
func (f Floors) DescribeFloors() string {
	var parts []string
	for _, kind := range floorKinds {
		if value := kind.of(f); value != nil {
			parts = append(parts, kind.name+" "+decimal(value))
		}
	}
	return strings.Join(parts, ", ")
}

// floorsShown lists the kinds that some group has.
func (r *Report) floorsShown() []floorKind {
	return slices.DeleteFunc(slices.Clone(floorKinds), func(kind floorKind) bool {
		return !slices.ContainsFunc(r.Groups, func(g *Group) bool { return kind.of(g.Floors) != nil })
	})
}
