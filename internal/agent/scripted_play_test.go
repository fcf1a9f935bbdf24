package agent_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/agent"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

func newAgent(t testing.TB, name string) runner.Agent {
	t.Helper()
	agent, err := agent.NewScript(name, nil, true)
	testkit.Check(t, err)
	return agent
}

// deal loads up to limit scenarios from the test split, with the envs mixed.
func deal(t testing.TB, suite *scenarios.Suite, limit int) []*scenarios.Scenario {
	t.Helper()
	var dealt []*scenarios.Scenario
	for entry, err := range suite.Deal(scenarios.Selection{}) {
		testkit.Check(t, err)
		scenario, err := suite.Load(entry.ID)
		testkit.Check(t, err)
		if dealt = append(dealt, scenario); len(dealt) == limit {
			break
		}
	}
	return dealt
}

const wholeSplit = 471

func builtin(t testing.TB, limit int, catalogPaths ...string) []*scenarios.Scenario {
	t.Helper()
	suite, err := scenarios.Builtin(catalogPaths...)
	testkit.Check(t, err)
	return deal(t, suite, limit)
}

// table is everything about an episode but the scenario and the player.
type table struct {
	settings env.Settings
	user     env.User
	seed     int64
}

func standard() table { return table{settings: env.DefaultSettings(), user: offline.New()} }

func (tb table) start(t testing.TB, scenario *scenarios.Scenario, player transcripts.Actor) *runner.Episode {
	t.Helper()
	header := transcripts.Header{Scenario: scenario, Settings: tb.settings, Seed: tb.seed, Player: player}
	episode, err := runner.Start("", header, runner.User{User: tb.user, Actor: transcripts.Actor{Kind: transcripts.Script, Name: "offline"}})
	testkit.Check(t, err)
	return episode
}

func (tb table) play(t testing.TB, agent runner.Agent, scenario *scenarios.Scenario) *transcripts.Transcript {
	t.Helper()
	return playOn(t, agent, tb.start(t, scenario, agent.Actor()))
}

// playOn plays to the end, checking what must hold for every move of every agent.
func playOn(t testing.TB, agent runner.Agent, episode *runner.Episode) *transcripts.Transcript {
	t.Helper()
	for !episode.Done() {
		var drafts []runner.Move
		testkit.Check(t, episode.Advance(context.Background(), agent, func(move runner.Move) { drafts = append(drafts, move) }))
		log := episode.Transcript()
		turn := log.Turns[len(log.Turns)-1]
		if !reflect.DeepEqual(drafts, []runner.Move{{Action: turn.Action, Thought: turn.Thought}}) {
			t.Fatalf("drafted %v, then played %v", drafts, turn.Action)
		}
		if turn.Thought == "" || strings.Contains(turn.Thought, "\n") || strings.Contains(turn.Thought, "%!") {
			t.Fatalf("the thought behind %v is %q", turn.Action, turn.Thought)
		}
		if turn.Outcome == env.Repeat || turn.Outcome == env.Closed || turn.Outcome == env.Malformed {
			t.Fatalf("%s, %s: %v was %s", agent.Actor().Name, log.Scenario.ID, turn.Action, turn.Outcome)
		}
	}
	return episode.Transcript()
}

func turnsOf(log *transcripts.Transcript, choice env.Choice) []transcripts.Turn {
	var turns []transcripts.Turn
	for _, turn := range log.Turns {
		if turn.Choice == choice {
			turns = append(turns, turn)
		}
	}
	return turns
}

func BenchmarkTestSplit(b *testing.B) {
	suite, err := scenarios.Builtin()
	testkit.Check(b, err)
	entries, err := suite.List(scenarios.Selection{})
	testkit.Check(b, err)
	for _, name := range agent.ScriptNames() {
		b.Run(name, func(b *testing.B) {
			agent := newAgent(b, name)
			b.ReportAllocs()
			for b.Loop() {
				for _, entry := range entries {
					scenario, err := suite.Load(entry.ID)
					testkit.Check(b, err)
					testkit.Check(b, standard().start(b, scenario, agent.Actor()).Run(context.Background(), agent, nil))
				}
			}
		})
	}
}
