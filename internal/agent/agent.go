// Package agent seats a language model as the player.
package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"userbench/internal/llm"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/transcripts"
)

// Version changes whenever a model would be sent something else, or its reply would be read otherwise.
const Version = "1"

const (
	repromptNote = "Your last reply could not be used: %v. Call %s once, with a short thought, a choice (action, answer or search) and its content."
	// A whole unusable reply, sent back, could overflow the context and so turn a forfeit into an unscored error.
	echoFormat = "%.400s"
)

// Model is an agent played by a language model.
type Model struct {
	Identity transcripts.Actor
	// Complete makes one call, with the seat's temperature and output cap.
	Complete func(context.Context, llm.Request) (llm.Reply, error)
	// Reprompts is how many more times the model is asked after a reply with no usable call.
	Reprompts int
	// Strict follows the paper's protocol.
	Strict bool
}

// Actor implements runner.Agent.
func (m Model) Actor() transcripts.Actor { return m.Identity }

// Audience implements runner.Agent.
func (Model) Audience() view.Audience { return view.Audience{View: transcripts.Blind} }

// Next implements runner.Agent. A full context and a content filter are errors, not forfeits:
// whoever runs the server sets both, so they say nothing certain about the model.
func (m Model) Next(ctx context.Context, prompt runner.Prompt) (runner.Move, error) {
	request := llm.Request{Messages: m.conversation(prompt.Snapshot), Tool: &tool}
	for reprompts := 0; ; reprompts++ {
		prompt.Draft(runner.Move{Reprompts: reprompts})
		request.OnProgress = func(progress llm.Progress) {
			move := draft(progress)
			move.Reprompts = reprompts
			prompt.Draft(move)
		}
		reply, err := m.Complete(ctx, request)
		if err != nil {
			return runner.Move{}, fmt.Errorf("the agent could not move: %w", err)
		}
		move, fault := moveIn(reply)
		if fault == nil {
			if move.Reprompts = reprompts; reprompts > 0 {
				// Later turns leave the failed attempts out, and the client would take a shorter prompt for a server dropping messages.
				reply.Message.InputTokens = 0
			}
			move.Memory, err = json.Marshal(reply.Message)
			return move, err
		}
		if reprompts >= m.Reprompts {
			return runner.Move{}, runner.Forfeit{Reason: fmt.Sprintf("no usable call (attempts: %d); as for the last reply, %v", reprompts+1, fault)}
		}
		request.Messages = reprompted(request.Messages, reply.Message.Content, fmt.Sprintf(repromptNote, fault, tool.Name))
	}
}

// reprompted adds what the model said, and the note on it. If it said nothing, the note joins the
// last message: roles must alternate, and a model will imitate a placeholder in its own turn.
func reprompted(messages []llm.Message, said, note string) []llm.Message {
	if strings.TrimSpace(said) == "" {
		messages[len(messages)-1].Content += "\n\n" + note
		return messages
	}
	return append(messages, llm.Message{Role: llm.RoleAssistant, Content: fmt.Sprintf(echoFormat, said)}, llm.Message{Role: llm.RoleUser, Content: note})
}

// conversation rebuilds what the model has been sent and has said.
func (m Model) conversation(episode *view.Snapshot) []llm.Message {
	messages := []llm.Message{{Role: llm.RoleSystem, Content: episode.Instructions}, {Role: llm.RoleUser, Content: episode.FirstMessage()}}
	for _, turn := range episode.Turns {
		var said llm.Message
		own := turn.By.Kind == m.Identity.Kind && turn.By.Name == m.Identity.Name
		if !own || json.Unmarshal(turn.Memory, &said) != nil || said.Call == nil {
			said = plainCall(turn.Number, turn.Action)
		}
		messages = append(messages, said, llm.Message{Role: llm.RoleTool, CallID: said.Call.ID, Content: turn.Feedback})
	}
	return messages
}
