package agent

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/domain"
	"userbench/internal/llm"
	"userbench/internal/modes"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

var travellerWords = runner.User{User: offline.New(), Actor: transcripts.Actor{Kind: transcripts.Script, Name: "offline"}}

func agentAt(t testing.TB, server *testkit.ModelServer, builtin bool) Scaffold {
	t.Helper()
	client, err := llm.Open(llm.Settings{Patience: llm.Patience{ConnectSeconds: 60, IdleSeconds: 60, CallSeconds: 60}}, "tiny", server.URL)
	testkit.Check(t, err)
	agent, err := NewScaffold(Model{Identity: transcripts.Actor{Kind: transcripts.Model, Name: "tiny"}, Complete: client.Complete, Reprompts: 1}, nil, builtin)
	testkit.Check(t, err)
	return agent.(Scaffold)
}

func start(t *testing.T, path string, scenario *scenarios.Scenario, player runner.Agent, modes transcripts.Modes) *runner.Episode {
	t.Helper()
	episode, err := runner.Start(path, transcripts.Header{Scenario: scenario, Settings: env.DefaultSettings(), Player: player.Actor(), Modes: modes}, travellerWords)
	testkit.Check(t, err)
	return episode
}

func builtin(t *testing.T, id string) *scenarios.Scenario {
	t.Helper()
	suite, err := scenarios.Builtin()
	testkit.Check(t, err)
	scenario, err := suite.Load(id)
	testkit.Check(t, err)
	return scenario
}

func passagesIn(request testkit.ModelRequest) (passages []passage) {
	for line := range strings.Lines(request.Get("messages.1.content").String()) {
		var said passage
		if json.Unmarshal([]byte(line), &said) == nil {
			passages = append(passages, said)
		}
	}
	return passages
}

// perfectReader stands in for a model that understands each of the scenario's cues.
func perfectReader(t *testing.T, scenario *scenarios.Scenario) *testkit.ModelServer {
	c, err := domain.Open("")
	testkit.Check(t, err)
	return testkit.NewModelFunc(t, func(request testkit.ModelRequest) testkit.ModelReply {
		heard := []any{}
		for _, said := range passagesIn(request) {
			for _, hidden := range scenario.Preferences() {
				if wish := modes.WishStating(c, hidden.Aspect, hidden.Text, hidden.Cue); strings.Contains(said.Text, hidden.Cue) {
					if wish.Value == hidden.Cue {
						wish.Value = Unlisted
					}
					heard = append(heard, map[string]any{"passage": said.Number, "preference": wish.Aspect + "." + wish.Subject, "value": wish.Value})
				}
			}
		}
		return testkit.ModelReply{Text: "Here it is:\n```json\n" + llm.Encode(map[string]any{"heard": heard}) + "\n```"}
	})
}

func TestAPerfectReaderPlaysAsBuddyAndReadsNothingTwice(t *testing.T) {
	scenario := builtin(t, "travel33-100")
	hinted := scenario.Preferences()[0]
	modes := transcripts.Modes{Spec: true, History: &transcripts.History{Text: "Lovely weather.\n" + hinted.Cue, Hinted: []string{hinted.ID}}}
	buddy, err := NewScript("buddy", nil, true)
	testkit.Check(t, err)
	plain := start(t, "", scenario, buddy, modes)
	testkit.Check(t, plain.Run(t.Context(), buddy, nil))

	server := perfectReader(t, scenario)
	episode := start(t, filepath.Join(t.TempDir(), "episode.jsonl"), scenario, agentAt(t, server, true), modes)
	for !episode.Done() {
		testkit.Check(t, episode.Close())
		episode, err = runner.Resume(episode.Path(), func(transcripts.Header) (runner.User, error) { return travellerWords, nil })
		testkit.Check(t, err)
		testkit.Check(t, episode.Advance(t.Context(), agentAt(t, server, true), nil))
	}
	testkit.Check(t, episode.Close())
	got, want := episode.Transcript(), plain.Transcript()
	if !slices.EqualFunc(got.Turns, want.Turns, func(a, b transcripts.Turn) bool { return a.Action == b.Action }) || !slices.Equal(got.Spec.Wishes, want.Spec.Wishes) {
		t.Errorf("it played otherwise than buddy, and handed in %v, not %v", got.Spec.Wishes, want.Spec.Wishes)
	}
	read := map[string]bool{}
	for _, request := range server.Requests() {
		for _, said := range passagesIn(request) {
			if read[said.Text] {
				t.Errorf("%q was read again", said.Text)
			}
			read[said.Text] = true
		}
		testkit.WantNoText(t, request.Body, scenario.ID)
	}
	if !read[modes.History.Text] || got.Turns[0].AgentUsage == nil || got.Player.Name != "buddy+tiny" {
		t.Errorf("%+v read %v", got.Player, read)
	}
}

func TestUnusableReadings(t *testing.T) {
	nothing, nonsense := testkit.ModelReply{Text: `{"heard":[]}`}, testkit.ModelReply{Text: `{"heard":[{"passage":1,"preference":"moon.cheese"}]}`}
	afterQuestions := func(server *testkit.ModelServer) (*transcripts.Transcript, error) {
		agent := agentAt(t, server, true)
		episode := start(t, "", builtin(t, "travel22-200"), agent, transcripts.Modes{})
		for _, question := range []string{"Hello!", "What do you want?"} {
			testkit.Check(t, episode.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Ask, Content: question}, By: transcripts.Actor{Kind: transcripts.Human, Name: "you"}}))
		}
		err := episode.Advance(t.Context(), agent, nil)
		return episode.Transcript(), err
	}

	server := testkit.NewModel(t, nonsense, nothing)
	log, err := afterQuestions(server)
	testkit.Check(t, err)
	testkit.WantText(t, server.Requests()[1].Get("messages.1.content").String(), "Hello!", "What do you want?", `"moon.cheese" is not one of the keys`)
	if turn := log.Turns[2]; turn.Reprompts != 1 || string(turn.Memory) != `{"read":{"1":[],"2":[]}}` {
		t.Errorf("%d reprompts, and kept %s", turn.Reprompts, turn.Memory)
	}

	server = testkit.NewModel(t, nonsense)
	if log, err = afterQuestions(server); err != nil || log.End == nil || !strings.Contains(log.End.Forfeit, "no usable reading") || len(server.Requests()) != 2 {
		t.Errorf("ended with %+v, %v", log.End, err)
	}

	if log, err = afterQuestions(testkit.NewModel(t, testkit.ModelError(401, "no"))); err == nil || errors.As(err, new(runner.Forfeit)) || log.End != nil {
		t.Errorf("a provider's failure ended with %+v, %v", log.End, err)
	}
}

var hotelPrompt = runner.Prompt{Snapshot: &view.Snapshot{Parts: []view.Part{{Aspect: scenarios.Hotel}}}}

func TestParse(t *testing.T) {
	for entry, want := range map[string]string{
		`"passage":2,"preference":" Hotel.GYM","value":"yes"`:       `[{"preference":"hotel.gym"}]`,
		`"passage":"2","preference":"hotel.brand","value":"hilton"`: `[{"preference":"hotel.brand","value":"Hilton"}]`,
		`"passage":2,"preference":"hotel.capacity","value":4`:       `[{"preference":"hotel.capacity","value":"4"}]`,
		`"passage":2,"preference":"hotel.rating","value":"7..9"`:    `[{"preference":"hotel.rating","value":"7..9"}]`,
		`"passage":2,"preference":"hotel.brand","value":"Other"`:    `[{"preference":"hotel.brand","value":"other"}]`,
		`"passage":2,"preference":"hotel.brand","value":"Ritz"`:     "must be one of Hilton",
		`"passage":2,"preference":"flight.wifi"`:                    "not one of the keys",
		`"passage":9,"preference":"hotel.gym"`:                      "no passage",
		`"passage":[],"preference":"hotel.gym"`:                     "no JSON object",
	} {
		hearing, err := defaultListener(t).parse(hotelPrompt, []passage{{Number: 1}, {Number: 2}}, `{"heard":[{`+entry+`}]}`)
		got := llm.Encode(readingsOf(hearing[2]))
		if err != nil {
			got = err.Error()
		}
		testkit.WantText(t, got, want)
	}
}

func FuzzParse(f *testing.F) {
	l := defaultListener(f)
	f.Add(`{"heard":[{"passage":1,"preference":"hotel.rating","value":"7..9"},{"passage":0,"preference":"hotel.brand","value":"other"}]}`)
	f.Fuzz(func(t *testing.T, reply string) {
		hearing, _ := l.parse(hotelPrompt, []passage{{}, {Number: 1}}, reply)
		for number, wants := range hearing {
			again, err := l.resolveAll(hotelPrompt, readingsOf(wants))
			if number < 0 || number > 1 || err != nil || !slices.Equal(readingsOf(again), readingsOf(wants)) {
				t.Errorf("passage %d, %v, came back as %v, %v", number, wants, again, err)
			}
		}
	})
}

func TestPublishedSample(t *testing.T) {
	suite, err := scenarios.Open(testkit.Shared(t, "userbench", "sample"))
	testkit.Check(t, err)
	for entry, err := range suite.Deal(scenarios.Selection{}) {
		testkit.Check(t, err)
		scenario, err := suite.Load(entry.ID)
		testkit.Check(t, err)
		agent := agentAt(t, perfectReader(t, scenario), false)
		episode := start(t, "", scenario, agent, transcripts.Modes{Spec: true})
		testkit.Check(t, episode.Run(context.Background(), agent, nil))
		log := episode.Transcript()
		for _, turn := range log.Turns {
			if turn.Revealed != "" && !log.Spec.States(turn.Revealed) {
				t.Errorf("%s: %s is not in %v", scenario.ID, turn.Revealed, log.Spec.Wishes)
			}
		}
		if left := episode.Snapshot(agent.Audience()).Unanswered(); len(left) > 0 {
			t.Errorf("%s: %v went unanswered", scenario.ID, left)
		}
		t.Logf("%s: %.2f in %d turns", scenario.ID, log.Score(), len(log.Turns))
	}
}

func defaultListener(t testing.TB) listener {
	d, err := domain.Open("")
	testkit.Check(t, err)
	return listener{subjects: newSubjects(d)}
}
