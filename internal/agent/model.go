// Package agent holds the players that are not people: models, scripts, and a script with a model as its reader.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"userbench/internal/llm"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/transcripts"
)

// ModelVersion changes whenever a model would be sent something else, or its reply would be read otherwise.
const ModelVersion = "2"

const (
	repromptNote = "Your last reply could not be used: %v. Call %s once, with a short thought, a choice (action, answer or search) and its content."
	// A whole unusable reply, sent back, could overflow the context and so turn a forfeit into an unscored error.
	echoFormat = "%.400s"
)

// Model is an agent played by a language model.
type Model struct {
	Identity transcripts.Actor
	// Complete makes one call, with the role's temperature and output cap.
	Complete func(context.Context, llm.Request) (llm.Reply, error)
	// Reprompts is how many more times the model is asked after a reply with no usable call.
	Reprompts int
	// Strict follows the paper's protocol: no second prompt, no call written as text, and no advice in the tool.
	// A reply that the output cap cuts off is then a forfeit.
	Strict bool
}

// Actor implements runner.Agent.
func (m Model) Actor() transcripts.Actor { return m.Identity }

// Audience implements runner.Agent.
func (Model) Audience() view.Audience { return view.Audience{View: transcripts.Blind} }

// Next implements runner.Agent.
func (m Model) Next(ctx context.Context, prompt runner.Prompt) (runner.Move, error) {
	request := m.request(prompt.Snapshot)
	var move runner.Move
	reply, reprompts, err := m.call(ctx, request, repromptNote, prompt.Draft, func(arguments string) (fault error) {
		move, fault = moveIn(arguments)
		return fault
	})
	if errors.As(err, new(runner.Forfeit)) {
		return runner.Move{}, err
	}
	if err != nil {
		return runner.Move{}, fmt.Errorf("the agent could not move: %w", err)
	}
	if reprompts > 0 {
		// Later turns leave the failed attempts out, and the client would take a shorter prompt for a server dropping messages.
		reply.Message.InputTokens = 0
	}
	move.Reprompts, move.Salvaged = reprompts, reply.Salvaged
	move.Memory, err = json.Marshal(reply.Message)
	return move, err
}

// request asks for the turn that follows an episode's.
func (m Model) request(episode *view.Snapshot) llm.Request {
	request := llm.Request{Messages: m.conversation(episode), Tool: new(ToolFor(episode.Terms))}
	if m.Strict {
		request.Tool = &plainTool
	}
	return request
}

// call asks until read accepts a call's arguments. It returns a Forfeit when the model has had all its attempts.
func (m Model) call(ctx context.Context, request llm.Request, note string, show func(runner.Move), read func(string) error) (llm.Reply, int, error) {
	request.Strict = m.Strict
	for reprompts := 0; ; reprompts++ {
		show(runner.Move{Reprompts: reprompts})
		request.OnProgress = func(progress llm.Progress) {
			move := draft(progress)
			move.Reprompts = reprompts
			show(move)
		}
		reply, err := m.Complete(ctx, request)
		if err != nil {
			return reply, reprompts, err
		}
		fault := reply.Fault
		if fault == nil {
			if err = read(reply.Call.Arguments); err == nil {
				return reply, reprompts, nil
			}
			fault = &llm.Fault{Cause: llm.BadArguments, Detail: err.Error()}
		}
		if m.Strict || reprompts >= m.Reprompts {
			return reply, reprompts, forfeit("call", reprompts, fault, fault.Cause)
		}
		request.Messages = reprompted(request.Messages, reply.Message.Content, fmt.Sprintf(note, fault, request.Tool.Name))
	}
}

// forfeit ends an episode in which a model has had all its attempts at what was wanted.
func forfeit(wanted string, reprompts int, fault error, cause string) runner.Forfeit {
	reason := fmt.Sprintf("no usable %s (attempts: %d); as for the last reply, %v", wanted, reprompts+1, fault)
	return runner.Forfeit{Reason: reason, Cause: cause}
}

// recalls reads a turn's memory into kept, if the turn was self's own.
func recalls(self, by transcripts.Actor, memory []byte, kept any) bool {
	return by.Kind == self.Kind && by.Name == self.Name && json.Unmarshal(memory, kept) == nil
}

// reprompted adds what the model said, and the note on it. If it said nothing, the note joins the
// last message: roles must alternate, and a model will imitate a placeholder in its own turn.
func reprompted(messages []llm.Message, said, note string) []llm.Message {
	if strings.TrimSpace(said) == "" {
		messages[len(messages)-1].Content += "\n\n" + note
		return messages
	}
	echo := llm.Message{Role: llm.RoleAssistant, Content: fmt.Sprintf(echoFormat, said)}
	return append(messages, echo, llm.Message{Role: llm.RoleUser, Content: note})
}

// conversation rebuilds what the model has been sent and has said.
func (m Model) conversation(episode *view.Snapshot) []llm.Message {
	messages := []llm.Message{{Role: llm.RoleSystem, Content: episode.Instructions}, {Role: llm.RoleUser, Content: episode.FirstMessage()}}
	for _, turn := range episode.Turns {
		var said llm.Message
		if !recalls(m.Identity, turn.By, turn.Memory, &said) || said.Call == nil {
			said = plainCall(turn.Number, turn.Action)
		}
		messages = append(messages, said, llm.Message{Role: llm.RoleTool, CallID: said.Call.ID, Content: turn.Feedback})
	}
	return messages
}
