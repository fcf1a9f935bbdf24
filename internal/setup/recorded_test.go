package setup

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/runner"
	"userbench/internal/testkit"
)

// recorded is a response of llama-server's, byte for byte. docs/models.md says how they were made.
func recorded(t *testing.T, name string, status int) testkit.ModelReply {
	unzipped, err := gzip.NewReader(strings.NewReader(fileText(t, "testdata/"+name+".txt.gz")))
	testkit.Check(t, err)
	body, err := io.ReadAll(unzipped)
	testkit.Check(t, err)
	return testkit.ModelReply{Status: status, Body: string(body)}
}

func TestRecordedAgent(t *testing.T) {
	server := testkit.NewModel(t, recorded(t, "calls-until-cap", http.StatusOK), recorded(t, "call", http.StatusOK), recorded(t, "overflow", http.StatusBadRequest))
	episode, agent := watching(t, server.URL, "agent.max_tokens=150")
	thoughts := map[string]bool{}
	for range 2 {
		testkit.Check(t, episode.Advance(t.Context(), agent, func(move runner.Move) { thoughts[move.Thought] = true }))
	}
	for _, turn := range episode.Transcript().Turns {
		if turn.String() != "[action] I'll search for options." || turn.Reprompts != 0 || turn.AgentUsage.Output == 0 {
			t.Errorf("got %+v", turn)
		}
	}
	if !thoughts["I need a hotel"] || !thoughts["I need a hotel in Lisbon"] {
		t.Errorf("the thought did not stream: %v", thoughts)
	}
	if err := episode.Advance(t.Context(), agent, nil); !errors.Is(err, llm.ErrContextOverflow) || episode.Done() {
		t.Errorf("got %v; want an overflow that leaves the episode open", err)
	}
}

func TestRecordedTraveller(t *testing.T) {
	server := testkit.NewModel(t, recorded(t, "search-verdict", http.StatusOK), recorded(t, "message-verdict", http.StatusOK), recorded(t, "reply-without-value", http.StatusOK))
	episode := playing(t, setupWith(t, "user.name=tiny", "user.base_url="+server.URL, "elicitation_interval=1"))
	testkit.Check(t, episode.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Search, Content: "hotel in Lisbon, May 3 to 9"}}))
	testkit.Check(t, episode.Step(t.Context(), ask("Do you need a gym at the hotel?")))
	// Both verdicts are mistakes, but they are the model's.
	turns := episode.Transcript().Turns
	if turns[0].Outcome != env.Invalid || turns[1].Outcome != env.Miss || turns[1].UserUsage.Calls != 4 {
		t.Errorf("got %+v", turns)
	}
	testkit.WantText(t, turns[1].Feedback, "sent my suitcase to Oslo")
}
