package study

import (
	"context"
	"fmt"
	"math"

	"userbench/internal/stats"
	"userbench/internal/txt"
)

// SizingOptions say what a study must achieve. With no Margin and no Difference, the answer is a table of sizes.
type SizingOptions struct {
	Margin, Difference float64
	// Power is the wanted chance of finding a difference.
	Power float64
	// Pilot is a study, an export or a folder of transcripts, or empty.
	Pilot string
}

// Sizing says how many people a study needs.
type Sizing struct {
	Scenarios  int     `json:"scenarios"`
	Episodes   int     `json:"episodes_per_person"`
	Conditions int     `json:"conditions"`
	Power      float64 `json:"power"`
	Seed       int64   `json:"seed"`
	Spread     Spread  `json:"spread"`
	Needs      []Need  `json:"needs,omitempty"`
	Sizes      []Size  `json:"sizes,omitempty"`
}

// Need is the answer for one aim. It counts people whose episodes are all scored.
type Need struct {
	Aim    Aim     `json:"aim"`
	Target float64 `json:"target"`
	// PerCondition, People and Achieved are nil if the target is out of reach.
	PerCondition *int     `json:"people_per_condition"`
	People       *int     `json:"people"`
	Achieved     *float64 `json:"achieved"`
	// Limit is the best that any number of people achieve on these scenarios.
	Limit float64 `json:"limit"`
	// Scenarios is set if the target is out of reach. It is about how many leave half of the target's variance to people.
	Scenarios int `json:"scenarios_advised,omitempty"`

	// most is the largest condition that was tried.
	most int
}

// Size is what one number of people achieves. A difference is nil if it would be above 1, and so cannot exist.
type Size struct {
	// PerCondition is nil for unlimited people.
	PerCondition *int     `json:"people_per_condition"`
	Margin       *float64 `json:"score_margin"`
	Between      *float64 `json:"between_conditions"`
	Gap          *float64 `json:"gap_to_model"`
}

// Size simulates the study's design. It freezes nothing.
func (s *Study) Size(ctx context.Context, options SizingOptions) (*Sizing, error) {
	r, err := s.currentResults(ctx)
	if err != nil {
		return nil, err
	}
	z := &Sizing{
		Scenarios: len(r.plan.Scenarios), Episodes: s.Settings.People.Episodes, Conditions: len(r.arms),
		Power: options.Power, Seed: s.Settings.Seed,
	}
	if z.Scenarios < stats.MinScenarios {
		return nil, fmt.Errorf("the study has %s, and no number of people gives an interval on fewer than %d; raise scenarios.count",
			txt.Count(z.Scenarios, "scenario"), stats.MinScenarios)
	}
	if z.Spread, err = r.spread(ctx, options.Pilot); err != nil {
		return nil, err
	}
	if options.Margin == 0 && options.Difference == 0 {
		return z, z.addSizes(ctx)
	}
	for _, need := range []Need{
		{Aim: ScoreMargin, Target: options.Margin},
		{Aim: BetweenConditions, Target: options.Difference},
		{Aim: GapToModel, Target: options.Difference},
	} {
		if need.Target == 0 {
			continue
		}
		if err := z.addNeed(ctx, need); err != nil {
			return nil, err
		}
	}
	return z, nil
}

func (z *Sizing) simulator() simulator {
	return simulator{
		Spread: z.Spread, seed: z.Seed, scenarios: z.Scenarios, episodes: z.Episodes,
		comparisons: z.Conditions * (z.Conditions - 1) / 2, power: z.Power,
	}
}

func (z *Sizing) addNeed(ctx context.Context, need Need) (err error) {
	sim := z.simulator()
	if need.Limit, err = sim.resolves(ctx, need.Aim, unlimited); err != nil {
		return err
	}
	people, achieved := 0, 0.0
	if need.most = sim.mostPeople(); need.Limit < need.Target {
		if people, achieved, err = sim.search(ctx, need.Aim, need.Target, need.Limit); err != nil {
			return err
		}
	}
	conditions := z.Conditions
	if need.Aim == BetweenConditions {
		conditions = max(2, conditions)
	}
	// Variance falls as 1/scenarios.
	advised := int(math.Ceil(2 * float64(z.Scenarios) * need.Limit * need.Limit / (need.Target * need.Target)))
	if people > 0 {
		need.PerCondition, need.People, need.Achieved = &people, new(people*conditions), &achieved
	} else if advised > z.Scenarios {
		need.Scenarios = advised
	}
	z.Needs = append(z.Needs, need)
	return nil
}

func (z *Sizing) addSizes(ctx context.Context) error {
	sim := z.simulator()
	for _, people := range []int{10, 20, 40, 80, 160, unlimited} {
		if people > sim.mostPeople() {
			continue
		}
		var size Size
		if people != unlimited {
			size.PerCondition = &people
		}
		for aim, cell := range map[Aim]**float64{ScoreMargin: &size.Margin, BetweenConditions: &size.Between, GapToModel: &size.Gap} {
			value, err := sim.resolves(ctx, aim, people)
			if err != nil {
				return err
			}
			if value <= 1 {
				*cell = &value
			}
		}
		z.Sizes = append(z.Sizes, size)
	}
	return nil
}
