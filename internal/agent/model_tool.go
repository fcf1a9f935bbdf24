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
	Aside: "thought",
}

// plainTool is for the paper's protocol. It gives no advice on what a search or an answer should hold.
var plainTool = llm.Tool{
	Name:        tool.Name,
	Description: "Take your next turn.",
	Parameters: json.RawMessage(`{"type":"object","properties":{` +
		`"thought":{"type":"string","description":"Your reasoning about what to do next."},` +
		`"choice":{"type":"string","enum":["action","answer","search"],"description":"The kind of turn."},` +
		`"content":{"type":"string","description":"Your message, answer or query."}},` +
		`"required":["thought","choice","content"]}`),
	Aside: tool.Aside,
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

// moveIn reads a call's arguments. Its errors are worded for the model, and for the record of a forfeit.
func moveIn(arguments string) (runner.Move, error) {
	fields := textFields(arguments)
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
	return runner.Move{Action: env.Action{Choice: choice, Content: withoutTag(content, choice)}, Thought: fields["thought"]}, nil
}

// withoutTag removes the choice from the start of a content, as in "[answer] F3".
func withoutTag(content string, choice env.Choice) string {
	content, tag := strings.TrimSpace(content), "["+string(choice)+"]"
	if len(content) >= len(tag) && strings.EqualFold(content[:len(tag)], tag) {
		return strings.TrimSpace(content[len(tag):])
	}
	return content
}

// plainCall is the call that would have made an action. It has no thought, since another player's may tell what the model must not see.
func plainCall(turn int, action env.Action) llm.Message {
	arguments := llm.Encode(struct {
		Thought string `json:"thought"`
		env.Action
	}{Action: action})
	// Nine letters and digits is the form of id that the strictest servers demand.
	call := llm.ToolCall{ID: fmt.Sprintf("turn%05d", turn), Name: tool.Name, Arguments: arguments}
	return llm.Message{Role: llm.RoleAssistant, Call: &call}
}
