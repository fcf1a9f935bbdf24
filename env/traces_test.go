package env_test

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"testing"

	"userbench/env"
	kit "userbench/internal/testkit"
	"userbench/scenarios"
)

type traceResult struct {
	Outcome               env.Outcome
	Reward                float64
	Terminated, Truncated bool
	Active, Passive       int
}

type trace struct {
	Scenario string
	Settings env.Settings
	Score    float64
	Steps    []struct {
		env.Action
		Verdict, Preference, Volunteered string
		Want                             traceResult
	}
}

func TestEveryStepOfTheReferenceTraces(t *testing.T) {
	suite, err := scenarios.Open(kit.Shared(t, "userbench", "sample"))
	kit.Check(t, err)
	file, err := os.Open(kit.Shared(t, "traces.jsonl"))
	kit.Check(t, err)
	defer file.Close()
	steps := 0
	for line, traces := 1, json.NewDecoder(file); traces.More(); line++ {
		episode := trace{Settings: env.DefaultSettings()}
		kit.Check(t, traces.Decode(&episode))
		scenario, err := suite.Load(episode.Scenario)
		kit.Check(t, err)
		game, err := env.New(scenario, episode.Settings, kit.LiteralUser{})
		kit.Check(t, err)
		for i, step := range episode.Steps {
			game.Volunteer(step.Volunteered)
			event, err := game.Step(t.Context(), env.Action{Choice: step.Choice, Content: cmp.Or(step.Preference, step.Verdict, step.Content)})
			kit.Check(t, err)
			got := traceResult{event.Outcome, event.Reward, event.Terminated, event.Truncated, event.Active, event.Passive}
			if math.Abs(got.Reward-step.Want.Reward) < 1e-9 {
				got.Reward = step.Want.Reward
			}
			if got != step.Want || event.Revealed != cmp.Or(step.Preference, step.Volunteered) {
				t.Fatalf("line %d, step %d: got %+v revealing %q, want %+v", line, i+1, got, event.Revealed, step)
			}
			steps++
		}
		if math.Abs(game.Score()-episode.Score) > 1e-6 {
			t.Errorf("line %d: score %v, want %v", line, game.Score(), episode.Score)
		}
	}
	if steps < 2998 {
		t.Errorf("ran %d steps, want all 2998", steps)
	}
}
