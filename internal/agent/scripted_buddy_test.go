package agent_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

// The real traveller must always be among the simulated ones, or their agreement would mean nothing.
func TestBuddyIsRightWheneverItStopsAsking(t *testing.T) {
	agent := newAgent(t, "buddy")
	for i, scenario := range builtin(t, 24) {
		tb := standard()
		tb.settings.MaxSteps, tb.settings.WrongChoiceNumber, tb.settings.OneChoicePerAspect = 100, []int{10, 4, 0}[i%3], i%4 > 0
		log := tb.play(t, agent, scenario)
		if log.Score() != 1 || len(log.Turns) == tb.settings.MaxSteps {
			t.Errorf("%s: scored %v in %d turns", scenario.ID, log.Score(), len(log.Turns))
		}
	}
}

func TestBuddyKeepsToAQuestionBudget(t *testing.T) {
	tb, agent := standard(), newAgent(t, "buddy")
	tb.settings.MaxQuestions = 2
	for _, scenario := range builtin(t, 4) {
		if log := tb.play(t, agent, scenario); len(turnsOf(log, env.Ask)) != 2 || answered(log) != len(scenario.Parts) {
			t.Errorf("%s: %q", scenario.ID, actions(log))
		}
	}
}

func TestBuddyRecordsAGridThatNarrows(t *testing.T) {
	agent := newAgent(t, "buddy")
	for _, scenario := range builtin(t, 6) {
		log, latest := standard().play(t, agent, scenario), map[string]transcripts.Grid{}
		for _, turn := range log.Turns {
			if turn.Choice != env.Search && len(turn.Grid) == 0 || turn.Choice == env.Answer && turn.Grid[0].Aspect != turn.Aspect {
				t.Fatalf("%s, turn %d: the grid is %v", scenario.ID, turn.Turn, turn.Grid)
			}
			for _, g := range turn.Grid {
				total := 0
				for _, pick := range g.Picks {
					total += pick.Percent
				}
				before, seen := latest[string(g.Aspect)]
				if total < 94 || total > 106 || seen && g.Travellers > before.Travellers {
					t.Errorf("%s, turn %d: %+v follows %+v", scenario.ID, turn.Turn, g, before)
				}
				latest[string(g.Aspect)] = g
			}
		}
	}
}

func TestBuddySpecifiesWhatItHeard(t *testing.T) {
	agent := newAgent(t, "buddy")
	for _, scenario := range builtin(t, 12) {
		tb := standard()
		header := transcripts.Header{Scenario: scenario, Settings: tb.settings, Player: agent.Actor(), Modes: transcripts.Modes{Spec: true}}
		episode, err := runner.Start("", header, runner.User{User: tb.user, Actor: transcripts.Actor{Kind: transcripts.Script, Name: "offline"}})
		testkit.Check(t, err)
		testkit.Check(t, episode.Run(context.Background(), agent, nil))
		log := episode.Transcript()
		for _, turn := range log.Turns {
			if turn.Revealed != "" && !log.Spec.States(turn.Revealed) {
				t.Errorf("%s: %s was heard, and is not in %v", scenario.ID, turn.Revealed, log.Spec.Wishes)
			}
		}
		if slices.ContainsFunc(log.Spec.Wishes, func(wish transcripts.Wish) bool { return wish.Matches == "" }) {
			t.Errorf("%s: a false line in %v", scenario.ID, log.Spec.Wishes)
		}
	}
}

// Every set of four from so many would take minutes to list.
func TestBuddySamplesALargeCatalogue(t *testing.T) {
	var added strings.Builder
	for _, aspect := range []string{"flight", "hotel", "apartment"} {
		for i := range 120 {
			fmt.Fprintf(&added, "[[preference]]\nkey = \"%[1]s.top%[2]d\"\ncategory = \"amenities\"\ntext = \"prefer gadget %[2]d\"\nquestion = \"Gadget %[2]d for the %[1]s?\"\n"+
				"rule = \"It has gadget %[2]d.\"\ncheck = { field = \"amenities\", has = \"Gadget %[2]d\" }\ncues = [\"No %[1]s is complete without gadget %[2]d.\"]\n", aspect, i)
		}
	}
	path := testkit.Write(t, t.TempDir(), "gadgets.toml", added.String())
	tb := standard()
	tb.settings.MaxQuestions = 1
	scenario := builtin(t, 1, path)[0]
	if log := tb.play(t, newAgent(t, "buddy"), scenario); answered(log) != len(scenario.Parts) {
		t.Errorf("%q", actions(log))
	}
}
