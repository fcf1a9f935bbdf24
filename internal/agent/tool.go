package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/runner"
)

// The thought comes first because constrained output follows the schema's order.
var tool = llm.Tool{
	Name:        "interact_with_env",
	Description: "Take your next turn: search for options, say something to the traveller, or recommend an option.",
	Parameters: json.RawMessage(`{"type":"object","properties":{` +
		`"thought":{"type":"string","description":"Your reasoning about what to do next. The traveller does not see it."},` +
		`"choice":{"type":"string","enum":["action","answer","search"],"description":"action talks to the traveller, answer recommends an option, and search looks up one part of the trip."},` +
		`"content":{"type":"string","description":"For action, your message. For answer, exactly one option id. For search, the part of the trip with its place and dates."}},` +
		`"required":["thought","choice","content"]}`),
}

// Tool is what a model takes its turns with.
func Tool() llm.Tool { return tool }

// choiceNamed is empty unless the tool offers that choice. It does not offer finish.
func choiceNamed(name string) env.Choice {
	choice := env.Choice(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains([]env.Choice{env.Ask, env.Answer, env.Search}, choice) {
		return ""
	}
	return choice
}

// callFault says why a reply is not a call to the named tool. It is worded for the model, and for the record of a forfeit.
func callFault(reply llm.Reply, name string) error {
	switch {
	case reply.Call == nil && reply.Cut:
		return errors.New("it was cut off by the output cap")
	case reply.Call == nil && reply.BrokenArguments != "":
		return errors.New("its arguments were not a JSON object")
	case reply.Call == nil && reply.Refusal != "":
		return errors.New("it was a refusal")
	case reply.Call == nil:
		return errors.New("it had no tool call")
	case reply.Call.Name != name:
		return fmt.Errorf("it called %.40q, which is not a tool", reply.Call.Name)
	}
	return nil
}

// moveIn reads a reply's call. Its errors are worded like callFault's.
func moveIn(reply llm.Reply) (runner.Move, error) {
	if fault := callFault(reply, tool.Name); fault != nil {
		return runner.Move{}, fault
	}
	fields := textFields(reply.Call.Arguments)
	choice := choiceNamed(fields["choice"])
	content, hasContent := fields["content"]
	switch {
	case choice == "":
		return runner.Move{}, errors.New("its choice was not action, answer or search")
	case !hasContent:
		return runner.Move{}, errors.New("its content was missing or not a string")
	case utf8.RuneCountInString(content) > env.MaxContent:
		return runner.Move{}, fmt.Errorf("its content was over %d characters", env.MaxContent)
	}
	return runner.Move{Action: env.Action{Choice: choice, Content: strings.TrimSpace(content)}, Thought: fields["thought"], Salvaged: reply.Salvaged}, nil
}

// plainCall is the call that would have made an action. It has no thought, since another player's may tell what the model must not see.
func plainCall(turn int, action env.Action) llm.Message {
	arguments, _ := json.Marshal(struct { // strings always marshal
		Thought string `json:"thought"`
		env.Action
	}{Action: action})
	// Nine letters and digits is the form of id that the strictest servers demand.
	return llm.Message{Role: llm.RoleAssistant, Call: &llm.ToolCall{ID: fmt.Sprintf("turn%05d", turn), Name: tool.Name, Arguments: string(arguments)}}
}
