package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"userbench/env"
	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/scenarios"
)

func ceilingCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ceiling",
		Short: "Give chance, and the most that a player can expect without asking",
		Long: `Give chance, and the most that a player can expect without asking, for the selection under the rules.

Chance is a blind guess among the listed options. The ceiling holds for any player who hears no cue,
however it was trained. Both are means over a scenario's parts, and then over scenarios.`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	a.selectionFlags(cmd)
	id, format := a.scenarioFlag(cmd), formatFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		chosen, err := a.selected(*id)
		if err != nil {
			return err
		}
		floors, err := chosen.floors(cmd.Context())
		if err != nil {
			return err
		}
		if *format == "json" {
			return failed(txt.WriteJSON(a.stdout, floors))
		}
		a.sayFloors(floors)
		return nil
	}
	return cmd
}

type selectionFloors struct {
	Chance         float64 `json:"chance"`
	Ceiling        float64 `json:"ceiling"`
	HighestListing float64 `json:"highest_listing"`
	Scenarios      int     `json:"scenarios"`
	Suite          string  `json:"suite"`
}

func (s selection) floors(ctx context.Context) (selectionFloors, error) {
	result := selectionFloors{Scenarios: len(s.entries)}
	var all []report.Floors
	for _, entry := range s.entries {
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
		scenario, err := s.suite.Load(entry.ID)
		if err != nil {
			return result, err
		}
		floors := report.FloorsOf(scenario, s.rules)
		if floors.Ceiling == nil {
			return result, whyNoCeiling(scenario, s.rules)
		}
		all, result.Suite = append(all, floors), scenario.Suite
		for _, part := range scenario.Parts {
			result.HighestListing = max(result.HighestListing, part.Ceiling)
		}
	}
	mean := report.MeanFloors(all)
	result.Chance, result.Ceiling = *mean.Chance, *mean.Ceiling
	return result, nil
}

func whyNoCeiling(scenario *scenarios.Scenario, rules env.Settings) error {
	switch {
	case report.FloorsOf(scenario, env.DefaultSettings()).Ceiling == nil:
		return fmt.Errorf("scenario %.80q has no provable ceiling, since its listings were not drawn before its preferences; "+
			"leave out --data for the generated suite", scenario.ID)
	case !rules.OneChoicePerAspect:
		return errors.New("multi choice has no provable ceiling, since a player can try one option after another; " +
			"add --set one_choice_per_aspect=true")
	}
	return fmt.Errorf("wrong_choice_number=%d has no provable ceiling, since hiding wrong offers gives away those that are left; use %d or more",
		rules.WrongChoiceNumber, scenarios.UsualWrongOptions)
}

func (a *app) sayFloors(f selectionFloors) {
	a.say("Scenarios        %d from %s", f.Scenarios, f.Suite)
	a.say("Chance           %.3f  one blind guess for each part", f.Chance)
	a.say("Ceiling          %.3f  the most that a player can expect without hearing a cue", f.Ceiling)
	a.say("Highest listing  %.3f", f.HighestListing)
}
