package training

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/agent"
	"userbench/internal/setup"
	"userbench/scenarios"
	"userbench/transcripts"
)

// opening is the number of messages before the first turn: the system's and the user's.
const opening = 2

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function called `json:"function"`
}

type called struct {
	Name string `json:"name"`
	// Arguments is an object, as chat templates expect. They would quote the text that a server is sent.
	Arguments agent.Arguments `json:"arguments"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

type conversation struct {
	scenario *scenarios.Scenario
	messages []message
	tools    []tool
}

// conversationOf has no messages if no turn was played.
func conversationOf(t *transcripts.Transcript) conversation {
	// Anyone else's turns reach a model as bare calls, with no thought or note.
	var model agent.Model
	if agent.IsModel(t.Player) {
		model.Identity = t.Player
		model.Strict = slices.Contains(strings.Fields(t.Player.Setup), "protocol="+setup.PaperProtocol)
	}
	request, c := model.Conversation(t), conversation{scenario: t.Scenario}
	for _, sent := range request.Messages {
		m := message{Role: sent.Role, Content: sent.Content, ToolCallID: sent.CallID}
		if call := sent.Call; call != nil {
			made := called{Name: call.Name, Arguments: agent.ArgumentsOf(call)}
			m.ToolCalls = []toolCall{{ID: call.ID, Type: "function", Function: made}}
		}
		c.messages = append(c.messages, m)
	}
	if offered := request.Tool; offered != nil {
		described := function{Name: offered.Name, Description: offered.Description, Parameters: offered.Parameters}
		c.tools = []tool{{Type: "function", Function: described}}
	}
	return c
}

// score always has a decimal point, or a loader would take a column that begins with ones for integers.
type score float64

func (s score) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "%.6f", float64(s)), nil }

type sftLine struct {
	Messages []message `json:"messages"`
	Tools    []tool    `json:"tools"`
	Scenario string    `json:"scenario"`
	Score    score     `json:"score"`
}

type dpoLine struct {
	Prompt        []message `json:"prompt"`
	Chosen        []message `json:"chosen"`
	Rejected      []message `json:"rejected"`
	Tools         []tool    `json:"tools"`
	Scenario      string    `json:"scenario"`
	ScoreChosen   score     `json:"score_chosen"`
	ScoreRejected score     `json:"score_rejected"`
}

// line takes the conversations of the row's attempts.
func (r row) line(sides []conversation) any {
	chosen := sides[0]
	if r.rejected == nil {
		return sftLine{Messages: chosen.messages, Tools: chosen.tools, Scenario: chosen.scenario.ID, Score: score(r.chosen.score)}
	}
	return dpoLine{
		Prompt: chosen.messages[:r.prompt], Chosen: chosen.messages[r.prompt:], Rejected: sides[1].messages[r.prompt:],
		Tools: chosen.tools, Scenario: chosen.scenario.ID,
		ScoreChosen: score(r.chosen.score), ScoreRejected: score(r.rejected.score),
	}
}
