package study

import (
	"context"
	"fmt"
	"math"
	"slices"

	"userbench/internal/report"
	"userbench/internal/stats"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// Spread is how episodes' scores vary, as standard deviations about a mean.
type Spread struct {
	// Source is "assumed", "study" for its own data so far, or "pilot". People and Episodes count that data.
	Source   string  `json:"source"`
	People   int     `json:"people,omitempty"`
	Episodes int     `json:"episodes,omitempty"`
	Mean     float64 `json:"mean"`
	Person   float64 `json:"person_sd"`
	Scenario float64 `json:"scenario_sd"`
	Residual float64 `json:"residual_sd"`
	// ScenarioBySide is the part of Scenario that is one condition's or one model's own, and so stays in a difference.
	ScenarioBySide float64 `json:"scenario_by_side_sd"`
	// BySideAssumed is set unless it comes from data with two conditions.
	BySideAssumed bool `json:"scenario_by_side_assumed"`
}

// assumedSpread has a total deviation of a third, about that of two parts which are each right half the time.
var assumedSpread = Spread{
	Source: "assumed", Mean: 0.5, Person: 0.15, Scenario: 0.12, Residual: 0.27, ScenarioBySide: 0.06, BySideAssumed: true,
}

const pilotNeeds = "at least 5 people under the same conditions on at least 5 scenarios, " +
	"with scores that vary, and with people and scenarios that have more than one episode"

// spread is a pilot's if one is named, or else the study's own if it has data enough.
func (r *results) spread(ctx context.Context, pilot string) (Spread, error) {
	episodesEach := r.study.Settings.People.Episodes
	if pilot == "" {
		var groups []*report.Group
		for _, a := range r.arms {
			if g := r.humans(r.with, a.name); g != nil {
				groups = append(groups, g)
			}
		}
		if own, known := spreadOf("study", groups, episodesEach); known {
			return own, nil
		}
		return assumedSpread, nil
	}
	episodes, unusable, err := report.Load(ctx, pilot)
	if err != nil {
		return Spread{}, err
	}
	if len(unusable) > 0 {
		return Spread{}, fmt.Errorf("the pilot has %s; restore or remove each. The first: %s",
			txt.Count(len(unusable), "damaged transcript"), unusable[0].Problem)
	}
	if episodes, _, err = Screen(episodes); err != nil {
		return Spread{}, err
	}
	whole, err := report.Build(episodes, nil, report.Options{Context: ctx})
	if err != nil {
		return Spread{}, err
	}
	found, known := spreadOf("pilot", whole.Groups, episodesEach)
	if !known {
		return Spread{}, fmt.Errorf("%s has too little for a pilot, which needs %s; leave out --pilot to plan without it", pilot, pilotNeeds)
	}
	return found, nil
}

func observationsOf(g *report.Group, side stats.Side) (observations []stats.Observation) {
	for _, e := range g.Records {
		if e.Standing == report.Scored {
			observations = append(observations, stats.Observation{Person: e.Player.Name, Scenario: e.Content, Side: side, Value: e.Score()})
		}
	}
	return observations
}

// spreadOf averages the variances within groups of people, so that a difference between conditions is in none of them.
func spreadOf(source string, groups []*report.Group, episodesEach int) (spread Spread, known bool) {
	groups = slices.DeleteFunc(slices.Clone(groups), func(g *report.Group) bool {
		// Without repeats, a variance would pass for the residual, which more episodes would seem to cure.
		repeats := g.Episodes > g.Scenarios && (g.Episodes > g.People || episodesEach == 1)
		return g.Kind != transcripts.Human || g.People < fewestPeople || g.Scenarios < stats.MinScenarios || !repeats
	})
	spread = Spread{Source: source, BySideAssumed: len(groups) < 2}
	var sums stats.Variances
	for _, g := range groups {
		result, weight := stats.Mean(observationsOf(g, stats.A)), float64(g.Episodes)
		spread.People += g.People
		spread.Episodes += g.Episodes
		spread.Mean += weight * result.Estimate
		sums.Person += weight * result.Variances.Person
		sums.Scenario += weight * result.Variances.Scenario
		sums.Residual += weight * result.Variances.Residual
	}
	if sums.Person+sums.Scenario+sums.Residual == 0 {
		return Spread{}, false
	}
	episodes := float64(spread.Episodes)
	spread.Mean /= episodes
	spread.Person = math.Sqrt(sums.Person / episodes)
	spread.Scenario = math.Sqrt(sums.Scenario / episodes)
	spread.Residual = math.Sqrt(sums.Residual / episodes)
	spread.ScenarioBySide = spread.Scenario * assumedSpread.ScenarioBySide / assumedSpread.Scenario
	if len(groups) >= 2 {
		between := stats.Difference(append(observationsOf(groups[0], stats.A), observationsOf(groups[1], stats.B)...))
		if spread.BySideAssumed = !between.Known(); between.Known() {
			spread.ScenarioBySide = min(spread.Scenario, math.Sqrt(between.Variances.ScenarioBySide))
		}
	}
	return spread, true
}
