package agent

import (
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Conversation is a recorded episode as m has it: the request for the last turn, and the call that answers it.
// It leaves out giving up, which the tool does not offer, and is empty if no other turn was played.
func (m Model) Conversation(t *transcripts.Transcript) llm.Request {
	episode := view.Of(t, m.Audience())
	episode.Turns = slices.DeleteFunc(episode.Turns, func(turn view.Turn) bool { return turn.Choice == env.Finish })
	if len(episode.Turns) == 0 {
		return llm.Request{}
	}
	request := m.request(episode)
	// No turn is asked for after the last one's feedback.
	request.Messages = request.Messages[:len(request.Messages)-1]
	return request
}

// Arguments are the tool's parameters, as a call gave them.
type Arguments struct {
	Thought string `json:"thought"`
	Choice  string `json:"choice"`
	Content string `json:"content"`
}

// ArgumentsOf reads a call as a move is read, so it passes over any other parameter.
func ArgumentsOf(call *llm.ToolCall) Arguments {
	fields := textFields(call.Arguments)
	return Arguments{Thought: fields[thoughtField], Choice: fields["choice"], Content: fields["content"]}
}

// IsModel reports whether an actor is a Model, which makes its own calls. Under a scaffold, a script makes them.
func IsModel(actor transcripts.Actor) bool {
	return actor.Kind == transcripts.Model && !strings.HasPrefix(actor.Name, ScaffoldName+"+")
}

// IsOracle reports whether the scripted oracle played, and not a program in a person's seat that took its name.
func IsOracle(t *transcripts.Transcript) bool {
	return t.Player.Kind == transcripts.Script && t.Player.Name == "oracle" && t.Player.Version != ""
}

// OracleTells reports whether the oracle's own moves give hidden state away:
// it quoted a preference, or picked an option that no search had listed.
func OracleTells(t *transcripts.Transcript) bool {
	var listed []string
	preferences := t.Scenario.Preferences()
	for _, turn := range t.Turns {
		listed = append(listed, turn.Listed...)
		quotes := func(p scenarios.Preference) bool { return turn.Content == quoting(p.Aspect, p.Text) }
		if slices.ContainsFunc(preferences, quotes) || turn.Picked != "" && !slices.Contains(listed, turn.Picked) {
			return true
		}
	}
	return false
}
