package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/llm"
	"userbench/internal/runner"
)

const (
	toolName = "interact_with_env"
	// thoughtField comes first because constrained output follows the schema's order.
	thoughtField = "thought"
)

// ToolFor is what a model takes its turns with, in a domain's words.
func ToolFor(terms *domain.Terms) llm.Tool {
	details := "every detail that the " + terms.User + " gave for it"
	if terms.Name == domain.Default {
		details = "its place and dates"
	}
	thought := "Your reasoning about what to do next. The " + terms.User + " does not see it."
	choice := "action talks to the " + terms.User + ", answer recommends an option, " +
		"and search looks up one part of the " + terms.Task + "."
	content := "For action, your message. For answer, exactly one option id. " +
		"For search, the part of the " + terms.Task + " with " + details + "."
	return llm.Tool{
		Name:        toolName,
		Description: "Take your next turn: search for options, say something to the " + terms.User + ", or recommend an option.",
		Parameters:  turnSchema(thought, choice, content),
		Aside:       thoughtField,
	}
}

// turnSchema is the tool's parameters, with these descriptions.
func turnSchema(thought, choice, content string) json.RawMessage {
	const schema = `{"type":"object","properties":{"thought":{"type":"string","description":%s},` +
		`"choice":{"type":"string","enum":["action","answer","search"],"description":%s},` +
		`"content":{"type":"string","description":%s}},"required":["thought","choice","content"]}`
	return fmt.Appendf(nil, schema, llm.Encode(thought), llm.Encode(choice), llm.Encode(content))
}

// plainTool is for the paper's protocol. It gives no advice on what a search or an answer should hold.
var plainTool = llm.Tool{
	Name:        toolName,
	Description: "Take your next turn.",
	Parameters:  turnSchema("Your reasoning about what to do next.", "The kind of turn.", "Your message, answer or query."),
	Aside:       thoughtField,
}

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
	call := llm.ToolCall{ID: fmt.Sprintf("turn%05d", turn), Name: toolName, Arguments: arguments}
	return llm.Message{Role: llm.RoleAssistant, Call: &call}
}
