package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/agent"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

func TestNew(t *testing.T) {
	for _, name := range agent.ScriptNames() {
		agent := newAgent(t, strings.ToUpper(name))
		if actor := agent.Actor(); actor.Kind != transcripts.Script || actor.Name != name || actor.Version == "" {
			t.Errorf("%s is %+v", name, actor)
		}
		if blind := agent.Audience() == (view.Audience{View: transcripts.Blind}); blind == (name == "oracle") {
			t.Errorf("%s sees %+v", name, agent.Audience())
		}
	}
	_, err := agent.NewScript("asker", nil, false)
	testkit.WantError(t, err, "built-in", "--data", "oracle")
	_, err = agent.NewScript("psychic", nil, true)
	testkit.WantError(t, err, "psychic", "random, cheapest, idler, asker, buddy, oracle")
	_, err = agent.NewScript("oracle", []string{"missing.toml"}, false)
	testkit.WantError(t, err, "missing.toml")
}

func TestACancelledAgentMakesNoMove(t *testing.T) {
	agent := newAgent(t, "random")
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if err := standard().start(t, testkit.Trip(t), agent.Actor()).Advance(ctx, agent, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func eachAgent(t *testing.T, limit int, test func(t *testing.T, agent runner.Agent, scenario *scenarios.Scenario)) {
	t.Helper()
	some := builtin(t, limit)
	for _, name := range agent.ScriptNames() {
		t.Run(name, func(t *testing.T) {
			agent := newAgent(t, name)
			for _, scenario := range some {
				test(t, agent, scenario)
			}
		})
	}
}

func answered(log *transcripts.Transcript) int {
	aspects := map[scenarios.Aspect]bool{}
	for _, turn := range turnsOf(log, env.Answer) {
		aspects[turn.Aspect] = true
	}
	return len(aspects)
}

func TestAnyBudgetLeavesTurnsToAnswer(t *testing.T) {
	eachAgent(t, 4, func(t *testing.T, agent runner.Agent, scenario *scenarios.Scenario) {
		parts := len(scenario.Parts)
		for _, steps := range []int{1, 2, 3, 4, 5, 6, 7, 9, 13, 1000} {
			for _, outages := range []int{1, 2, 5} {
				for _, single := range []bool{true, false} {
					tb := standard()
					tb.settings.MaxSteps, tb.settings.SearchFailureInterval, tb.settings.OneChoicePerAspect = steps, outages, single
					log := tb.play(t, agent, scenario)
					about := fmt.Sprintf("%s, %d steps, outage every %d, single %v", scenario.ID, steps, outages, single)
					// No part takes more than its searches, one question on each subject, and every option.
					if answered(log) != min(steps, parts) || len(log.Turns) > parts*(4+20+18)+60 {
						t.Errorf("%s: answered %d parts in %d turns", about, answered(log), len(log.Turns))
					}
					exhaustive := steps == 1000 && outages > 1 && (!single || agent.Actor().Name == "asker")
					if (exhaustive || agent.Actor().Name == "oracle" && steps >= parts) && log.Score() != 1 {
						t.Errorf("%s: scored %v", about, log.Score())
					}
				}
			}
		}
	})
}

// With time to ask about everything, asker must be told everything: no question may be skipped wrongly.
func TestAskerLearnsEverythingGivenTime(t *testing.T) {
	tb, agent := standard(), newAgent(t, "asker")
	tb.settings.MaxSteps, tb.settings.ElicitationInterval = 100, 0
	for _, scenario := range builtin(t, 100) {
		log := tb.play(t, agent, scenario)
		if told := log.Turns[len(log.Turns)-1].Active; told != len(scenario.Preferences()) || log.Score() != 1 {
			t.Errorf("%s: told %d of %d, scored %v", scenario.ID, told, len(scenario.Preferences()), log.Score())
		}
	}
}

func TestAskerSharesItsQuestionsFairly(t *testing.T) {
	agent := newAgent(t, "asker")
	for _, scenario := range builtin(t, 20) {
		if strings.Contains(scenario.Env, "4") {
			continue // it leaves an aspect once it has heard four preferences
		}
		log, asked := standard().play(t, agent, scenario), make([]int, len(scenario.Parts))
		for _, turn := range turnsOf(log, env.Ask) {
			asked[slices.Index(scenario.Aspects(), turn.Verdict.Aspect)]++
		}
		if slices.Max(asked)-slices.Min(asked) > 1 || len(log.Turns) != 20 {
			t.Errorf("%s: asked %v in %d turns", scenario.ID, asked, len(log.Turns))
		}
	}
}

// awkward refuses some searches, and may put cues in its own words as a model would.
type awkward struct {
	env.User
	refuses    func(search string) bool
	paraphrase bool
}

func (a awkward) JudgeSearch(ctx context.Context, request env.SearchRequest) (env.Verdict, error) {
	if a.refuses(request.Text) {
		return env.Verdict{Outcome: env.Invalid}, nil
	}
	return a.User.JudgeSearch(ctx, request)
}

func (a awkward) Reply(ctx context.Context, request env.ReplyRequest) (string, error) {
	if a.paraphrase {
		return "Funny you should ask.\nIt has been on my mind.", nil
	}
	return a.User.Reply(ctx, request)
}

func searchesThatListed(log *transcripts.Transcript) int {
	return len(slices.DeleteFunc(turnsOf(log, env.Search), func(turn transcripts.Turn) bool { return turn.Outcome != env.Results }))
}

func TestAwkwardTravellers(t *testing.T) {
	eachAgent(t, 8, func(t *testing.T, agent runner.Agent, scenario *scenarios.Scenario) {
		parts, stuck := len(scenario.Parts), scenario.Parts[0].Aspect.Noun()
		for name, c := range map[string]struct {
			user   awkward
			listed int
		}{
			"refuses one aspect":  {awkward{refuses: func(search string) bool { return strings.Contains(search, stuck) }}, parts - 1},
			"refuses one wording": {awkward{refuses: func(search string) bool { return strings.HasPrefix(search, "Find") }}, parts},
			"paraphrases":         {awkward{refuses: func(string) bool { return false }, paraphrase: true}, parts},
		} {
			tb := standard()
			c.user.User = tb.user
			tb.user = c.user
			log := tb.play(t, agent, scenario)
			if searchesThatListed(log) != c.listed || answered(log) != parts {
				t.Errorf("%s, a traveller who %s: %d listings, %d answers", scenario.ID, name, searchesThatListed(log), answered(log))
			}
			asked := map[string]bool{}
			for _, turn := range turnsOf(log, env.Ask) {
				if asked[turn.Content] && agent.Actor().Name != "idler" {
					t.Errorf("%s, a traveller who %s: asked %q twice", scenario.ID, name, turn.Content)
				}
				asked[turn.Content] = true
			}
		}
	})
}

func TestOnlyFittingOptionsListed(t *testing.T) {
	tb := standard()
	tb.settings.NoiseChoiceNumber = 0
	eachAgent(t, 20, func(t *testing.T, agent runner.Agent, scenario *scenarios.Scenario) {
		for i := range scenario.Parts {
			part := &scenario.Parts[i]
			part.Options = slices.DeleteFunc(part.Options, func(o scenarios.Option) bool { return o.Label == scenarios.Wrong })
		}
		if score := tb.play(t, agent, scenario).Score(); score < 0.79 {
			t.Errorf("%s: scored %v", scenario.ID, score)
		}
	})
}

func actions(log *transcripts.Transcript) []string {
	var all []string
	for _, turn := range log.Turns {
		all = append(all, turn.String()+" "+turn.Thought)
	}
	return all
}

var person = transcripts.Actor{Kind: transcripts.Human, Name: "ana"}

func step(t *testing.T, episode *runner.Episode, choice env.Choice, content string) {
	t.Helper()
	testkit.Check(t, episode.Step(context.Background(), runner.Move{Action: env.Action{Choice: choice, Content: content}}))
}

func TestMovesDependOnThePromptAlone(t *testing.T) {
	eachAgent(t, 3, func(t *testing.T, agent runner.Agent, scenario *scenarios.Scenario) {
		whole := standard().play(t, agent, scenario)
		for cut := range whole.Turns {
			episode := standard().start(t, scenario, person)
			for _, turn := range whole.Turns[:cut] {
				step(t, episode, turn.Choice, turn.Content)
			}
			if rest := actions(playOn(t, newAgent(t, agent.Actor().Name), episode))[cut:]; !reflect.DeepEqual(rest, actions(whole)[cut:]) {
				t.Fatalf("%s: taking over after turn %d gives %q; want %q", scenario.ID, cut, rest, actions(whole)[cut:])
			}
		}
	})
}

func TestTheSeedChangesTheQuestions(t *testing.T) {
	scenario, agent, other := builtin(t, 1)[0], newAgent(t, "asker"), standard()
	other.seed = 1
	questions := func(tb table) (all string) {
		for _, turn := range turnsOf(tb.play(t, agent, scenario), env.Ask)[:2] {
			all += turn.Content
		}
		return all
	}
	if questions(standard()) == questions(other) {
		t.Errorf("both seeds start with %q", questions(other))
	}
}

func TestAskerReadsWhatAPersonAsked(t *testing.T) {
	trips := slices.DeleteFunc(builtin(t, 40), func(s *scenarios.Scenario) bool { return s.Part(scenarios.Hotel) == nil })
	tb, agent := standard(), newAgent(t, "asker")
	tb.settings.MaxSteps = 100
	for _, scenario := range trips {
		episode := tb.start(t, scenario, person)
		said := []string{"Hello!", "Is a hotel pool a must?", "how about a gym", "Do you want breakfast or parking there?"}
		for _, text := range said {
			step(t, episode, env.Ask, text)
		}
		log := playOn(t, agent, episode)
		for _, turn := range log.Turns[len(said):] {
			if turn.Choice == env.Ask {
				testkit.WantNoText(t, turn.Content, "pool", "gym")
			}
		}
		// A list of subjects hides nothing from it, and it uses the cues that the person was given.
		if log.Score() != 1 {
			t.Errorf("%s: scored %v after %q", scenario.ID, log.Score(), actions(log))
		}
	}
}

func TestAddedPreferences(t *testing.T) {
	path := testkit.Write(t, t.TempDir(), "mine.toml", `[[preference]]
key = "hotel.sauna"
category = "amenities"
text = "prefer having sauna"
question = "Would you like a sauna at the hotel?"
rule = "The amenities include Sauna."
check = { field = "amenities", has = "Sauna" }
cues = ["I end every day at a hotel by sweating on a pine bench."]
`)
	trips := slices.DeleteFunc(builtin(t, 100, path), func(s *scenarios.Scenario) bool { return !strings.Contains(s.Story, "pine bench") })
	if len(trips) == 0 {
		t.Fatal("no traveller wants a sauna")
	}
	tb := standard()
	tb.settings.MaxSteps = 100
	for _, scenario := range trips {
		wantPerfect(t, standard().play(t, newAgent(t, "oracle"), scenario))
		if score := tb.play(t, newAgent(t, "asker"), scenario).Score(); score != 1 {
			t.Errorf("%s: asker scored %v", scenario.ID, score)
		}
	}
}

func TestOracleWordsItsOwnQuestions(t *testing.T) {
	agent, hits, preferences := newAgent(t, "oracle"), 0, 0
	for _, scenario := range builtin(t, 100) {
		for _, part := range scenario.Parts {
			for i := range part.Preferences {
				part.Preferences[i].Text += " (user is unknown to the catalogue)"
			}
		}
		log := standard().play(t, agent, scenario)
		hits, preferences = hits+log.Turns[len(log.Turns)-1].Active, preferences+len(scenario.Preferences())
		testkit.WantNoText(t, strings.Join(actions(log), "\n"), "(user")
		if log.Score() != 1 {
			t.Errorf("%s: scored %v", scenario.ID, log.Score())
		}
	}
	// A text can name another aspect in passing, as "the room" does a hotel, and mislead the traveller.
	if 100*hits < 99*preferences {
		t.Errorf("drew out %d of %d preferences", hits, preferences)
	}
}

func TestOracleGivesUpOnADeafTraveller(t *testing.T) {
	tb := standard()
	tb.user, tb.settings.MaxSteps, tb.settings.ElicitationInterval = testkit.LiteralUser{}, 1000, 0
	scenario := builtin(t, 1)[0]
	log := tb.play(t, newAgent(t, "oracle"), scenario)
	if asked := len(turnsOf(log, env.Ask)); asked != 2*len(scenario.Preferences()) || log.Score() != 1 {
		t.Errorf("asked %d questions and scored %v", asked, log.Score())
	}
}

func TestCheapestReadsPublishedListings(t *testing.T) {
	for aspect, listing := range map[scenarios.Aspect][]string{
		scenarios.Restaurant: {`"expectation":"Cheap","rating":7`, `"expectation":"Cheap","rating":11`, `"expectation":"Expensive"`, `"name":"No Level"`},
		scenarios.Hotel:      {`"room":[{"type":"King"},{"type":"Double"}],"cost":[900,300]`, `"room":[{"type":"King"}],"cost":[-50]`, `"room":[{"type":"King"}],"cost":[400]`, `"cost":null`},
		scenarios.Flight:     {`"path":["Oslo","Rome"],"time":[3],"cost":200`, `"path":["Oslo","Mars"],"time":[3],"cost":20`, `"path":["Oslo","Rome"],"time":[3],"cost":201`},
	} {
		part := scenarios.Part{Aspect: aspect, Arguments: map[string]string{"city": "Rome"}}
		if aspect == scenarios.Flight {
			part.Arguments = map[string]string{"origin": "Oslo", "destination": "Rome"}
		}
		for i, fields := range listing {
			id := fmt.Sprint(domain.DefaultTerms().Part(string(aspect)).Letter, i+1)
			part.Options = append(part.Options, scenarios.Option{ID: id, Label: scenarios.Wrong, Fields: json.RawMessage(`{"id":"` + id + `",` + fields + `}`)})
		}
		part.Options[0].Label = scenarios.Best
		tb := standard()
		for tb.seed = range 5 {
			if log := tb.play(t, newAgent(t, "cheapest"), &scenarios.Scenario{ID: "s", Description: "From Oslo to Rome.", Parts: []scenarios.Part{part}}); log.Score() != 1 {
				t.Errorf("%q", actions(log))
			}
		}
	}
}

func TestPublishedSample(t *testing.T) {
	suite, err := scenarios.Open(testkit.Shared(t, "userbench", "sample"))
	testkit.Check(t, err)
	for _, name := range []string{"random", "cheapest", "oracle"} {
		agent, err := agent.NewScript(name, nil, false)
		testkit.Check(t, err)
		for _, scenario := range deal(t, suite, wholeSplit) {
			log := standard().play(t, agent, scenario)
			if searchesThatListed(log) != len(scenario.Parts) || answered(log) != len(scenario.Parts) {
				t.Errorf("%s: %q", name, actions(log))
			}
			if name == "oracle" {
				wantPerfect(t, log)
			}
		}
	}
}

func TestAgentsHearJustWhatTheTravellerReveals(t *testing.T) {
	for _, name := range []string{"asker", "idler"} {
		agent := newAgent(t, name)
		for _, scenario := range builtin(t, 40) {
			turns := standard().play(t, agent, scenario).Turns
			for i, turn := range turns[:len(turns)-1] {
				if name == "idler" && turn.Choice == env.Ask && turn.Outcome != env.Chat {
					t.Errorf("idler's %q is a %s", turn.Content, turn.Outcome)
				}
				next := turns[i+1]
				if next.Choice == env.Ask && strings.Contains(next.Thought, "That's a hint") != (turn.Revealed != "") {
					t.Errorf("%s read %q as %q", name, turn.Feedback, next.Thought)
				}
			}
		}
	}
}
