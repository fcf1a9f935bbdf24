package env_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"userbench/env"
	kit "userbench/internal/testkit"
	"userbench/scenarios"
)

func newGame(t *testing.T, change func(*env.Settings)) *env.Env {
	t.Helper()
	settings := env.DefaultSettings()
	if change != nil {
		change(&settings)
	}
	game, err := env.New(kit.Trip(t), settings, kit.LiteralUser{})
	kit.Check(t, err)
	return game
}

func play(t *testing.T, game *env.Env, steps ...string) []env.Event {
	t.Helper()
	var events []env.Event
	for _, step := range steps {
		action, err := env.ParseAction(step)
		kit.Check(t, err)
		event, err := game.Step(t.Context(), action)
		kit.Check(t, err)
		events = append(events, event)
	}
	return events
}

// summary spells each event as its outcome, with + for a volunteered cue and . for termination.
func summary(events []env.Event) string {
	var words []string
	for _, event := range events {
		word := string(event.Outcome)
		if event.Revealed != "" && event.Outcome != env.Hit {
			word += "+"
		}
		if event.Terminated {
			word += "."
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func multiChoice(s *env.Settings) { s.OneChoicePerAspect = false }

func TestRules(t *testing.T) {
	for _, c := range []struct {
		name, steps, want string
		change            func(*env.Settings)
		score             float64
	}{
		{name: "volunteers on the third turn without a hit", steps: "[action] miss|[search] hotel|[action] vague|[action] hi|[action] miss",
			want: "miss results vague chat+ miss"},
		{name: "interval 4 gives the asynchronous timing", steps: "[action] miss|[action] miss|[action] miss|[action] miss",
			want: "miss miss miss miss+", change: func(s *env.Settings) { s.ElicitationInterval = 4 }},
		{name: "a hit resets the count", steps: "[action] miss|[action] miss|[action] P1|[action] P1|[action] miss", want: "miss miss hit miss miss"},
		{name: "a list of ids is malformed", steps: "[answer] F1, F2, H1|[answer] F1 H1|[answer]", want: "malformed malformed malformed", change: multiChoice},
		{name: "single choice ends with the last answer", steps: "[answer] F2|[answer] F1|[answer] H9", want: "correct closed wrong.", score: 0.4},
		{name: "an aspect that the trip lacks is malformed", steps: "[answer] F1|[answer] R1", want: "best malformed", score: 0.5},
		{name: "ids ignore letter case", steps: "[answer] f1|[ANSWER]  h1 ", want: "best best.", score: 1},
		{name: "an answer closes its preferences", steps: "[answer] F1|[action] P1|[action] P3", want: "best miss hit", score: 0.5},
		{name: "multi choice ends with every best", steps: "[answer] F2|[answer] f2|[answer] F1|[action] P1|[answer] H1",
			want: "correct repeat best hit best.", change: multiChoice, score: 1},
		{name: "the fifth search fails unjudged", steps: "[search] x|[search] hotel|[search] hotel|[search] x|[search] fail|[search] flight",
			want: "invalid results repeat invalid outage results"},
		{name: "zero turns intervals off", steps: strings.Repeat("[search] x|[action] miss|", 5) + "[finish]",
			want:   strings.Repeat("invalid miss ", 5) + "finished.",
			change: func(s *env.Settings) { s.SearchFailureInterval, s.ElicitationInterval = 0, 0 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			game := newGame(t, c.change)
			if got := summary(play(t, game, strings.Split(c.steps, "|")...)); got != c.want || game.Score() != c.score {
				t.Errorf("got %q scoring %v, want %q scoring %v", got, game.Score(), c.want, c.score)
			}
		})
	}
}

func TestAVolunteeredReplyIsTheCueAndTheTotalStaysFixed(t *testing.T) {
	trip := kit.Trip(t)
	game, err := env.New(trip, env.DefaultSettings(), kit.LiteralUser{})
	kit.Check(t, err)
	last := play(t, game, "[answer] F1", "[action] miss", "[action] miss", "[action] miss")[3]
	isCue := func(p scenarios.Preference) bool { return p.ID == last.Revealed && p.Cue == last.Feedback }
	if !slices.ContainsFunc(trip.Part(scenarios.Hotel).Preferences, isCue) || last.Passive != 1 || last.Reward != 0 {
		t.Errorf("event = %+v", last)
	}
	if total := len(trip.Preferences()); total != 4 {
		t.Errorf("%d preferences after an answer, want 4", total)
	}
}

func TestAFailedStepChangesNothing(t *testing.T) {
	steps := []string{"[action] miss", "[search] flight", "[action] miss", "[action] miss", "[search] hotel"}
	want := play(t, newGame(t, nil), steps...)
	game := newGame(t, nil)
	var got []env.Event
	for _, step := range steps {
		for _, action := range []env.Action{{Choice: env.Ask, Content: "fail"}, {Choice: env.Search, Content: "fail"}} {
			if _, err := game.Step(t.Context(), action); !errors.Is(err, kit.ErrUser) {
				t.Fatalf("error = %v", err)
			}
		}
		for _, action := range []env.Action{{Choice: "dance"}, {Choice: env.Ask, Content: strings.Repeat("x", env.MaxContent+1)}} {
			if _, err := game.Step(t.Context(), action); !errors.Is(err, env.ErrBadAction) {
				t.Fatalf("error = %v", err)
			}
		}
		got = append(got, play(t, game, step)...)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

type fixedVerdict struct {
	kit.LiteralUser
	verdict env.Verdict
}

func (u fixedVerdict) JudgeSearch(context.Context, env.SearchRequest) (env.Verdict, error) {
	return u.verdict, nil
}

func (u fixedVerdict) JudgeMessage(context.Context, env.MessageRequest) (env.Verdict, error) {
	return u.verdict, nil
}

func TestImpossibleVerdictsAreErrors(t *testing.T) {
	for _, verdict := range []env.Verdict{{}, {Outcome: env.Hit, Preference: "P9"}, {Outcome: env.Results, Aspect: scenarios.Restaurant}} {
		game, err := env.New(kit.Trip(t), env.DefaultSettings(), fixedVerdict{verdict: verdict})
		kit.Check(t, err)
		for _, choice := range []env.Choice{env.Search, env.Ask} {
			_, err = game.Step(t.Context(), env.Action{Choice: choice})
			kit.WantError(t, err, "verdict")
		}
	}
}

func TestOptionCountsAndThePenaltyApply(t *testing.T) {
	game := newGame(t, func(s *env.Settings) { s.WrongChoiceNumber, s.NoiseChoiceNumber, s.WrongChoicePenalty = 1, 0, 0.5 })
	events := play(t, game, "[search] flight", "[answer] F5")
	listed := slices.Sorted(slices.Values(events[0].Listed))
	if len(listed) != 3 || listed[0] != "F1" || listed[1] != "F2" || listed[2] == "F5" || events[1].Reward != -0.5 {
		t.Errorf("listed %v, reward %v", listed, events[1].Reward)
	}
}

func TestRewardsAreScaledThenPenalisedThenClamped(t *testing.T) {
	for normalize, want := range map[bool]string{false: "[0.35 -0.05 1.95 0]", true: "[0.35 0 1 0]"} {
		game := newGame(t, func(s *env.Settings) { s.RewardScale, s.StepPenalty, s.NormalizeRewards = 2, 0.05, normalize })
		var rewards []float64
		for _, event := range play(t, game, "[action] P1", "[action] miss", "[answer] F1", "[finish]") {
			rewards = append(rewards, event.Reward)
		}
		if got := fmt.Sprint(rewards); got != want {
			t.Errorf("normalize %v: rewards %s, want %s", normalize, got, want)
		}
	}
}

func TestTheLastTurn(t *testing.T) {
	for step, want := range map[string][2]bool{"[answer] H1": {true, true}, "[finish]": {true, false}, "[action] hi": {false, true}} {
		game := newGame(t, func(s *env.Settings) { s.MaxSteps = 2 })
		last := play(t, game, "[answer] F1", step)[1]
		if got := [2]bool{last.Terminated, last.Truncated}; got != want {
			t.Errorf("%s: terminated and truncated are %v, want %v", step, got, want)
		}
		if _, err := game.Step(t.Context(), env.Action{Choice: env.Finish}); !errors.Is(err, env.ErrDone) {
			t.Errorf("a step after the end: %v", err)
		}
	}
}

func TestFeedbackCarriesNoHiddenState(t *testing.T) {
	game := newGame(t, nil)
	text := game.Reset(0)
	for _, event := range play(t, game, "[search] flight", "[search] hotel", "[action] miss", "[action] P1", "[answer] F3") {
		text += event.Feedback
	}
	kit.WantText(t, text, "cheapest", `"legroom":"31 in"`, "- time: hours")
	kit.WantNoText(t, text, "secret", "Giveaway", "suitable", "prefer direct", "inbox")
}

func TestTheSeedFixesTheOrderWhateverCameBefore(t *testing.T) {
	game := newGame(t, nil)
	orders := map[string]bool{}
	for seed := range int64(20) {
		game.Reset(seed)
		first := play(t, game, "[search] flight")[0].Listed
		game.Reset(seed)
		later := play(t, game, "[search] hotel", "[action] miss", "[search] flight")[2].Listed
		if !slices.Equal(first, later) {
			t.Errorf("seed %d: %v, then %v", seed, first, later)
		}
		orders[fmt.Sprint(first)] = true
	}
	if len(orders) < 10 {
		t.Errorf("20 seeds gave %d orders", len(orders))
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	settings := env.DefaultSettings()
	settings.MaxSteps = 0
	_, err := env.New(kit.Trip(t), settings, kit.LiteralUser{})
	kit.WantError(t, err, "max_steps", "between 1 and 1000")
}

func FuzzParseAction(f *testing.F) {
	f.Add(" [Search] hotel [in] Lisbon ")
	f.Add("[finish]")
	f.Fuzz(func(t *testing.T, text string) {
		action, err := env.ParseAction(text)
		if err != nil {
			return
		}
		if again, err := env.ParseAction(action.String()); err != nil || again != action {
			t.Errorf("%+v reads back as %+v, %v", action, again, err)
		}
	})
}
