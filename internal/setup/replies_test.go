package setup

import (
	"testing"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/testkit"
)

func TestThePapersProtocolForfeitsAtOnce(t *testing.T) {
	for cause, bad := range map[string]testkit.ModelReply{
		llm.NoCall:       {Text: "Where to?"},
		llm.CallAsText:   {Text: call("answer", "H1").Arguments},
		llm.CutOff:       {Reasoning: "Let me see", Finish: "length"},
		llm.BadArguments: call("finish", ""),
	} {
		server := testkit.NewModel(t, bad, call("answer", "H1"))
		episode, agent := watching(t, server.URL, "agent.protocol=paper")
		testkit.Check(t, episode.Run(t.Context(), agent, nil))
		if end := episode.Transcript().End; end.Cause != cause || len(server.Requests()) != 1 {
			t.Errorf("%s: %+v", cause, end)
		}
		testkit.WantNoText(t, server.Requests()[0].Get("tools").Raw, "option id", "dates")
	}
}

func TestTheCapNeverDecidesAScore(t *testing.T) {
	server := testkit.NewModel(t, testkit.ModelReply{Reasoning: "Let me see", Finish: "length"})
	episode, agent := watching(t, server.URL)
	testkit.WantError(t, episode.Run(t.Context(), agent, nil), "agent.max_tokens")
	played := playing(t, setupWith(t, "user.name=tiny", "user.base_url="+server.URL))
	testkit.WantError(t, played.Step(t.Context(), ask("Gym?")), "user.max_tokens")
	if episode.Done() || len(played.Transcript().Turns) > 0 {
		t.Error("a cut-off reply was played")
	}
}

func TestARepeatedTagIsAccepted(t *testing.T) {
	episode, agent := watching(t, testkit.NewModel(t, call("answer", "[Answer] H1")).URL)
	testkit.Check(t, episode.Advance(t.Context(), agent, nil))
	if turn := episode.Transcript().Turns[0]; turn.Outcome != env.Best {
		t.Errorf("got %+v", turn)
	}
}

func TestEachRoleHasItsOwnExtra(t *testing.T) {
	server := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
		switch {
		case r.Get("model").Str == "thinker":
			return call("action", "Gym?")
		case r.Get("reasoning_effort").Exists():
			return testkit.ModelError(400, "Unrecognized request argument supplied: reasoning_effort")
		}
		return testkit.ModelReply{Text: `{"verdict":"miss"}`}
	})
	shared := []string{"providers.mine.base_url=" + server.URL, "providers.mine.extra.reasoning_effort=low", "user.name=mine:plain"}
	episode, agent := watching(t, "", append(shared, "agent.name=mine:thinker", "agent.extra.reasoning_effort=high")...)
	testkit.Check(t, episode.Advance(t.Context(), agent, nil))
	log := episode.Transcript()
	if server.Requests()[0].Get("reasoning_effort").Str != "high" || log.Turns[0].UserUsage.Dropped[0] != "extra" {
		t.Errorf("got %+v", log.Turns[0].UserUsage)
	}
	if _, other := watching(t, "", append(shared, "agent.name=mine:thinker")...); other.Actor() == agent.Actor() {
		t.Errorf("both are %+v", agent.Actor())
	}
	own := playing(t, setupWith(t, append(shared, "user.extra.reasoning_effort=low")...))
	testkit.WantError(t, own.Step(t.Context(), ask("Gym?")), "user.extra.reasoning_effort")
}
