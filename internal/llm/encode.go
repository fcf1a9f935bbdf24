package llm

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

const (
	maxTokens           = "max_tokens"
	maxCompletionTokens = "max_completion_tokens"
	reasoningContent    = "reasoning_content"
	// emptyContent stands in for no text, which most servers refuse.
	emptyContent = "(empty)"
	// unsignedCall is what Gemini takes in place of a signature, on a call that it did not make.
	unsignedCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
)

type wireMessage struct {
	Role             string          `json:"role"`
	Content          string          `json:"content,omitempty"`
	ToolCalls        []wireCall      `json:"tool_calls,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
}

type wireCall struct {
	openai.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// encode writes the smallest request that says what was asked, since some servers refuse any field they do not know.
func (e *endpoint) encode(request Request, active quirks) ([]byte, error) {
	body := map[string]any{"model": e.model, "messages": e.wireMessages(request.Messages, active), "stream": true}
	body["stream_options"] = openai.StreamOptions{IncludeUsage: true}
	if request.Temperature != nil {
		body["temperature"] = *request.Temperature
	}
	if active.sendsCap(request) {
		body[active.capField(e.capField)] = request.MaxTokens
	}
	if tool := request.Tool; tool != nil {
		body["tools"] = []openai.Tool{{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}}}
		body["tool_choice"] = "required"
	}
	if schema := request.Schema; schema != nil {
		format := openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
		if !active.has(noSchema) {
			format.Type = openai.ChatCompletionResponseFormatTypeJSONSchema
			format.JSONSchema = &openai.ChatCompletionResponseFormatJSONSchema{Name: cmp.Or(schema.Name, "reply"), Schema: schema.JSON, Strict: true}
		}
		body["response_format"] = format
	}
	maps.Copy(body, e.extra)
	for _, field := range reasoningFields {
		if active.has(noSharedReasoning) && e.shares(field) {
			delete(body, field)
		}
	}
	for quirk, field := range omittedFields {
		if active.has(quirk) {
			delete(body, field)
		}
	}
	if body["stream"] != true {
		delete(body, "stream_options")
	}
	if active.has(noEffort) && request.Tool != nil {
		body["reasoning_effort"] = "none"
	}
	return json.Marshal(body)
}

func (e *endpoint) wireMessages(messages []Message, active quirks) []wireMessage {
	wire := make([]wireMessage, 0, len(messages))
	for _, m := range messages {
		w := wireMessage{Role: m.Role, Content: m.Content, ToolCallID: m.CallID}
		own := m.Model == e.model
		if m.Call != nil {
			call := wireCall{ToolCall: openai.ToolCall{ID: m.Call.ID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: m.Call.Name, Arguments: m.Call.Arguments}}}
			if own && len(m.Call.Extra) > 0 {
				call.Extra = m.Call.Extra
			} else if active.has(needsSignature) {
				call.Extra = json.RawMessage(unsignedCall)
			}
			w.ToolCalls = []wireCall{call}
		} else if strings.TrimSpace(w.Content) == "" {
			w.Content = emptyContent
		}
		if m.Role == RoleAssistant && !active.has(noReasoningReplay) {
			if active.has(needsReasoningKey) {
				w.ReasoningContent = new("")
			}
			if own && m.ReasoningField == reasoningContent {
				w.ReasoningContent = new(m.Reasoning)
			} else if own && m.ReasoningField != "" {
				w.Reasoning = m.Reasoning
			}
			if own {
				w.ReasoningDetails = m.ReasoningDetails
			}
		}
		if active.has(noSystemRole) {
			if w.Role == RoleSystem {
				w.Role = RoleUser
			}
			// Templates without a system role also insist that the roles alternate.
			if last := len(wire) - 1; last >= 0 && w.Role == RoleUser && wire[last].Role == RoleUser {
				wire[last].Content += "\n\n" + w.Content
				continue
			}
		}
		wire = append(wire, w)
	}
	return wire
}
