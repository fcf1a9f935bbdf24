package setup

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

// setupWith plays the test trip. It has no providers but those in settings, so no test can reach a real one.
func setupWith(t *testing.T, settings ...string) *Setup {
	defaults, err := os.ReadFile("../../config.toml")
	testkit.Check(t, err)
	c, err := LoadConfig(Sources{Defaults: defaults})
	testkit.Check(t, err)
	c.Providers, c.LLM.Retries, c.Out = nil, 0, t.TempDir()
	c.Scenarios.Data, c.Scenarios.Split = testkit.Write(t, t.TempDir(), "trip.json", testkit.TripJSON), "all"
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		testkit.Check(t, c.Set(key, value))
	}
	return New(c)
}

func watching(t *testing.T, url string, settings ...string) (*runner.Episode, runner.Agent) {
	s := setupWith(t, append([]string{"agent.name=tiny", "agent.base_url=" + url}, settings...)...)
	agent, err := s.Agent()
	testkit.Check(t, err)
	episode, err := s.Watch("", agent)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = episode.Close() })
	return episode, agent
}

func playing(t *testing.T, s *Setup) *runner.Episode {
	episode, err := s.Play("", "plain")
	testkit.Check(t, err)
	t.Cleanup(func() { _ = episode.Close() })
	return episode
}

func call(choice, content string) testkit.ModelReply {
	return testkit.ModelReply{Arguments: fmt.Sprintf(`{"thought":"my own thought","choice":%q,"content":%q}`, choice, content)}
}

func ask(text string) runner.Move {
	return runner.Move{Action: env.Action{Choice: env.Ask, Content: text}}
}

func fileText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	testkit.Check(t, err)
	return string(text)
}

func TestModelPlaysAndTakesOver(t *testing.T) {
	first := call("search", "hotel in Lisbon, May 3-9")
	first.Reasoning = "private reasoning"
	server := testkit.NewModel(t, first, call("Answer", " H1 "), call("answer", "F1"))
	episode, agent := watching(t, server.URL)
	var drafts []runner.Move
	testkit.Check(t, episode.Advance(t.Context(), agent, func(move runner.Move) { drafts = append(drafts, move) }))
	testkit.WantText(t, fmt.Sprintf("%#v", drafts), `Thought:"private reasoning"`, `Thought:"my own thought"`, "May 3-9")

	other := ask("Do you need a gym at the hotel?")
	other.By, other.Thought = transcripts.Actor{Kind: transcripts.Script, Name: "oracle"}, "the best is H1"
	testkit.Check(t, episode.Step(t.Context(), other))
	testkit.Check(t, episode.Run(t.Context(), agent, nil))

	saved, err := transcripts.Read(episode.Path())
	testkit.Check(t, err)
	testkit.Check(t, saved.Verify())
	if saved.Score() != 1 || saved.Player.Setup != "temperature=0 max_tokens=16384 reprompts=2" || saved.Turns[0].AgentUsage.Calls != 1 {
		t.Errorf("%+v scored %v", saved.Player, saved.Score())
	}
	last := server.Requests()[2]
	for path, want := range map[string]string{
		"messages.#.role":                `["system","user","assistant","tool","assistant","tool","assistant","tool"]`,
		"messages.0.content":             saved.Instructions,
		"messages.1.content":             saved.Opening,
		"messages.3.content":             saved.Turns[0].Feedback,
		"messages.5.content":             saved.Turns[1].Feedback,
		"messages.#.tool_call_id":        last.Get("messages.#.tool_calls.0.id").String(),
		"[temperature,max_tokens]":       "[0,16384]",
		"tools.0.function.name":          "interact_with_env",
		"tools.0.function.*.prop*.@keys": `["thought","choice","content"]`,
	} {
		if got := last.Get(path).String(); got != want {
			t.Errorf("%s is %q; want %q", path, got, want)
		}
	}
	testkit.WantText(t, last.Body, "private reasoning", "my own thought", other.Content)
	testkit.WantNoText(t, last.Body, other.Thought, "prefer having", "Giveaway", "secret story")
}

func TestUnusableReplyIsRepromptedThenForfeits(t *testing.T) {
	for fault, bad := range map[string]testkit.ModelReply{
		"no tool call":      {Text: strings.Repeat("Let me think. ", 500)},
		"not a JSON object": {Arguments: `{"thought":"a",`},
		"choice was not":    call("finish", ""),
		"not a string":      {Arguments: `{"thought":"a","choice":"answer","content":["F1"]}`},
		"not a tool":        {Tool: "book", Arguments: call("answer", "F1").Arguments},
		"over 20000":        {Arguments: call("action", strings.Repeat("x", env.MaxContent+1)).Arguments, Output: 9},
	} {
		server := testkit.NewModel(t, bad, call("answer", "H1"), bad)
		episode, agent := watching(t, server.URL, "agent.reprompts=1")
		testkit.Check(t, episode.Run(t.Context(), agent, nil))
		log, requests := episode.Transcript(), server.Requests()
		if len(log.Turns) != 1 || log.Turns[0].Reprompts != 1 || log.End.Score != 0.5 || len(requests) != 4 || len(requests[1].Body) > len(requests[0].Body)+1000 {
			t.Fatalf("%s: %d turns and %d calls, ending %+v", fault, len(log.Turns), len(requests), log.End)
		}
		testkit.WantText(t, log.End.Forfeit, fault)
		testkit.WantText(t, requests[1].Body, fault)
		testkit.WantNoText(t, requests[1].Body, "(empty)")
		testkit.WantNoText(t, requests[2].Body, fault)
	}
}

func TestCallWrittenAsTextIsFlagged(t *testing.T) {
	episode, agent := watching(t, testkit.NewModel(t, testkit.ModelReply{Text: "```json\n" + call("answer", "H1").Arguments + "\n```"}).URL)
	testkit.Check(t, episode.Advance(t.Context(), agent, nil))
	if turn := episode.Transcript().Turns[0]; !turn.Salvaged || turn.Outcome != env.Best {
		t.Errorf("got %+v", turn)
	}
}

func TestProviderFailureIsNotScoredAndLeavesNoAddress(t *testing.T) {
	t.Setenv("USERBENCH_API_KEY", "agent-secret")
	for _, c := range []struct {
		reply testkit.ModelReply
		is    error
	}{
		{testkit.ModelError(500, "upstream 10.1.2.3:8000 is down"), nil},
		{testkit.ModelError(401, "agent-secret is not a key for 127.0.0.1"), nil},
		{testkit.ModelError(400, "This model's maximum context length is 10 tokens"), llm.ErrContextOverflow},
		{testkit.ModelReply{Text: "Well", Finish: "content_filter"}, llm.ErrFiltered},
	} {
		episode, agent := watching(t, testkit.NewModel(t, c.reply, call("answer", "H1")).URL)
		if err := episode.Run(t.Context(), agent, nil); err == nil || c.is != nil && !errors.Is(err, c.is) || episode.Done() {
			t.Errorf("%+v gave %v", c.reply, err)
		}
		testkit.Check(t, episode.Advance(t.Context(), agent, nil))
		testkit.WantText(t, fileText(t, episode.Path()), `"type":"error"`)
		testkit.WantNoText(t, fileText(t, episode.Path()), "127.0.0.1", "10.1.2.3", "agent-secret")
	}
}

func TestSetupFollowsTheConfig(t *testing.T) {
	server := testkit.NewModel(t, call("answer", "H1"))
	episode, agent := watching(t, server.URL, "agent.temperature=None", "agent.max_tokens=99")
	testkit.Check(t, episode.Advance(t.Context(), agent, nil))
	if sent := server.Requests()[0].Get("[temperature,max_tokens]").Raw; sent != "[99]" || agent.Actor().Setup != "temperature=none max_tokens=99 reprompts=2" {
		t.Errorf("sent %s as %+v", sent, agent.Actor())
	}
	s := setupWith(t, "providers.mine.base_url="+server.URL, "providers.mine.extra.reasoning_effort=low", "agent.name=mine:tiny", "agent.temperature=0.7")
	agent, err := s.Agent()
	testkit.Check(t, err)
	testkit.WantText(t, agent.Actor().Setup, "temperature=0.7", "extra=")
	for _, bad := range []string{"-1", "2.5", "nan", "inf", "warm", "true"} {
		testkit.WantError(t, s.Config.Set("agent.temperature", bad), "agent.temperature", `"none"`)
	}
}

func TestMistypedNameSuggestsTheScripts(t *testing.T) {
	s := setupWith(t, "agent.name=askr")
	_, err := s.Agent()
	testkit.WantError(t, err, "asker")
	_, err = s.User("ofline")
	testkit.WantError(t, err, "offline")
}

func TestModelTravellerResumesFromTheConfig(t *testing.T) {
	t.Setenv("USERBENCH_API_KEY", "agent-secret")
	t.Setenv("USERBENCH_USER_API_KEY", "user-secret")
	server := testkit.NewModel(t, testkit.ModelReply{Text: `{"verdict":"P3"}`}, testkit.ModelReply{Text: `{"reply":"I lift."}`}, testkit.ModelError(503, "busy"))
	s := setupWith(t, "user.name=tiny", "user.base_url="+server.URL)
	var warnings []string
	s.Warn = func(text string) { warnings = append(warnings, text) }
	episode := playing(t, s)
	testkit.Check(t, episode.Step(t.Context(), ask("Gym?")))
	testkit.WantError(t, episode.Step(t.Context(), ask("Parking?")), "busy")
	testkit.Check(t, episode.Close())
	if sent := server.Requests()[0]; sent.Get("temperature").Raw != "0" || sent.Header.Get("Authorization") != "Bearer user-secret" {
		t.Errorf("sent %v with %s", sent.Header, sent.Body)
	}
	if log := episode.Transcript(); len(log.Turns) != 1 || log.Turns[0].UserUsage.Calls != 2 || log.User.Kind != transcripts.Model || log.User.Version == "" {
		t.Errorf("%+v played %+v", log.User, log.Turns)
	}
	one, _ := s.User("tiny")
	if again, _ := s.User("tiny"); again.User != one.User {
		t.Error("the traveller was built twice")
	}

	moved := setupWith(t, "user.base_url="+testkit.NewModel(t, testkit.ModelReply{Text: `{"verdict":"miss"}`}).URL, "user.temperature=1")
	moved.Warn = s.Warn
	resumed, err := moved.Resume(episode.Path())
	testkit.Check(t, err)
	testkit.Check(t, errors.Join(resumed.Step(t.Context(), ask("Pool?")), resumed.Close()))
	testkit.WantText(t, strings.Join(warnings, "\n"), server.URL, "temperature=1")
	testkit.WantNoText(t, fileText(t, episode.Path()), "127.0.0.1", "user-secret")
}

func TestThePapersProtocolIsRecordedAndResumed(t *testing.T) {
	server := testkit.NewModel(t, testkit.ModelReply{Text: `{"verdict":"invalid"}`})
	_, agent := watching(t, server.URL, "agent.protocol=paper")
	testkit.WantText(t, agent.Actor().Setup, "protocol=paper")

	for began, now := range map[string]string{"paper": "lenient", "lenient": "paper"} {
		episode := playing(t, setupWith(t, "user.name=tiny", "user.base_url="+server.URL, "user.protocol="+began, "user.max_tokens=2048"))
		testkit.Check(t, episode.Close())
		later := setupWith(t, "user.base_url="+server.URL, "user.protocol="+now)
		later.Warn = func(text string) { t.Error(text) }
		resumed, err := later.Resume(episode.Path())
		testkit.Check(t, err)
		testkit.Check(t, resumed.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Search, Content: "hotel"}}))
		testkit.Check(t, resumed.Close())
		sent, setup := server.Requests()[len(server.Requests())-1], resumed.Transcript().User.Setup
		paper := began == "paper"
		if strings.Contains(sent.Body, "Be strict") != paper || strings.Contains(setup, "protocol=paper") != paper || sent.Get("max_tokens").Int() != 2048 {
			t.Errorf("begun as %s and recorded as %q, it sent %s", began, setup, sent.Body)
		}
	}
}
