package llm

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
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

// chatRequest is the smallest request that says what was asked, since some servers refuse any field they do not know.
func (e *endpoint) chatRequest(request Request, active quirks) openai.ChatCompletionRequest {
	chat := openai.ChatCompletionRequest{StreamOptions: &openai.StreamOptions{IncludeUsage: true}}
	for _, m := range request.Messages {
		message := openai.ChatCompletionMessage{Role: m.Role, Content: m.Content, ToolCallID: m.CallID}
		if m.Call != nil {
			message.ToolCalls = []openai.ToolCall{chatCall(m.Call)}
		}
		chat.Messages = append(chat.Messages, message)
	}
	switch {
	case !active.sendsCap(request):
	case active.capField(e.capField) == maxTokens:
		chat.MaxTokens = request.MaxTokens //nolint:staticcheck // Most servers other than OpenAI's read only this.
	default:
		chat.MaxCompletionTokens = request.MaxTokens
	}
	if tool := request.Tool; tool != nil {
		function := openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}
		chat.Tools = []openai.Tool{{Type: openai.ToolTypeFunction, Function: &function}}
		chat.ToolChoice = "required"
	}
	if schema := request.Schema; schema != nil {
		chat.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
		if !active.has(noSchema) {
			chat.ResponseFormat.Type = openai.ChatCompletionResponseFormatTypeJSONSchema
			chat.ResponseFormat.JSONSchema = &openai.ChatCompletionResponseFormatJSONSchema{
				Name: cmp.Or(schema.Name, "reply"), Schema: schema.JSON, Strict: true,
			}
		}
	}
	return chat
}

func chatCall(call *ToolCall) openai.ToolCall {
	function := openai.FunctionCall{Name: call.Name, Arguments: call.Arguments}
	return openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function}
}

// sendable puts a conversation in a form that the server takes.
func sendable(messages []Message, active quirks) []Message {
	var sent []Message
	for _, m := range messages {
		if m.Call == nil && strings.TrimSpace(m.Content) == "" {
			m.Content = emptyContent
		}
		if active.has(noSystemRole) && (m.Role == RoleSystem || m.Role == RoleUser) {
			m.Role = RoleUser
			// Templates without a system role also insist that the roles alternate.
			if last := len(sent) - 1; last >= 0 && sent[last].Role == RoleUser {
				sent[last].Content += "\n\n" + m.Content
				continue
			}
		}
		sent = append(sent, m)
	}
	return sent
}

// patch adds to go-openai's JSON what its request cannot say, and takes out the fields that the server refuses.
func (e *endpoint) patch(encoded []byte, request Request, active quirks) ([]byte, error) {
	body := map[string]any{}
	var messages []gjson.Result
	for field, value := range gjson.ParseBytes(encoded).ForEach {
		if field.Str == "messages" {
			messages = value.Array()
		} else {
			body[field.Str] = json.RawMessage(value.Raw)
		}
	}
	// Given the name, the library would refuse some requests on any server. It also drops a temperature of 0.
	body["model"] = e.model
	if request.Temperature != nil {
		body["temperature"] = *request.Temperature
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
	if stream, set := e.extra["stream"]; set && stream != true || active.has(noStream) {
		delete(body, "stream_options")
	}
	if active.has(noEffort) && request.Tool != nil {
		body["reasoning_effort"] = "none"
	}
	rest, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	// The messages are most of the request, so they are copied and not encoded again.
	patched := append(make([]byte, 0, len(encoded)+len(rest)), `{"messages":[`...)
	for i, plain := range messages {
		if i > 0 {
			patched = append(patched, ',')
		}
		if m := request.Messages[i]; m.Role == RoleAssistant {
			turn, err := json.Marshal(reasoned(m, m.Model == e.model, active))
			if err != nil {
				return nil, err
			}
			plain.Raw = string(turn)
		}
		patched = append(patched, plain.Raw...)
	}
	return append(append(patched, "],"...), rest[1:]...), nil
}

// reasonedTurn is an assistant's message with its reasoning and signature, for which go-openai has no place.
type reasonedTurn struct {
	Role             string          `json:"role"`
	Content          string          `json:"content,omitempty"`
	ToolCalls        []signedCall    `json:"tool_calls,omitempty"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
}

type signedCall struct {
	openai.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// reasoned gives reasoning and signatures back only if they are the model's own.
func reasoned(m Message, own bool, active quirks) reasonedTurn {
	turn := reasonedTurn{Role: m.Role, Content: m.Content}
	if m.Call != nil {
		call := signedCall{ToolCall: chatCall(m.Call)}
		if own && len(m.Call.Extra) > 0 {
			call.Extra = m.Call.Extra
		} else if active.has(needsSignature) {
			call.Extra = json.RawMessage(unsignedCall)
		}
		turn.ToolCalls = []signedCall{call}
	}
	if active.has(needsReasoningKey) && !active.has(noReasoningReplay) {
		turn.ReasoningContent = new("")
	}
	if own && !active.has(noReasoningReplay) {
		turn.ReasoningDetails = m.ReasoningDetails
		if m.ReasoningField == reasoningContent {
			turn.ReasoningContent = &m.Reasoning
		} else if m.ReasoningField != "" {
			turn.Reasoning = m.Reasoning
		}
	}
	return turn
}
