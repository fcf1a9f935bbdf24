package env_test

import (
	"encoding/json"
	"slices"
	"testing"

	"userbench/env"
	"userbench/internal/testkit"
)

func TestQuestionsPastTheBudgetUseATurnAndAreNotJudged(t *testing.T) {
	settings := env.DefaultSettings()
	standard, err := json.Marshal(settings)
	testkit.Check(t, err)
	testkit.WantNoText(t, string(standard)+env.Instructions(testkit.Trip(t), settings), "max_questions", "budget")

	settings.MaxQuestions = 2
	testkit.WantText(t, env.Instructions(testkit.Trip(t), settings), "question budget is 2")
	game, err := env.New(testkit.Trip(t), settings, testkit.LiteralUser{})
	testkit.Check(t, err)
	var outcomes []env.Outcome
	// The third fruitless message would otherwise bring a free cue.
	for i, step := range []string{"[action] miss", "[search] flight", "[action] hello", "[action] miss", "[action] P1", "[answer] F1"} {
		action, err := env.ParseAction(step)
		testkit.Check(t, err)
		event, err := game.Step(t.Context(), action)
		testkit.Check(t, err)
		if outcomes = append(outcomes, event.Outcome); event.Turn != i+1 || event.Revealed != "" || event.Outcome == env.OverBudget && (event.Verdict != nil || event.Reward != 0) {
			t.Errorf("%s: %+v", step, event)
		}
	}
	if want := []env.Outcome{env.Miss, env.Results, env.Chat, env.OverBudget, env.OverBudget, env.Best}; !slices.Equal(outcomes, want) {
		t.Errorf("got %v", outcomes)
	}
}
