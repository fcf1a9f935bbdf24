// Package llm is the one client for every server that speaks OpenAI's chat completions.
package llm

import (
	"encoding/json"
)

// The roles of a Message.
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

// Message is one turn of a conversation. It survives JSON whole, so it can be stored and replayed.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content,omitempty"`
	// Call, on an assistant's message, must be answered by a tool message with its ID as CallID.
	Call   *ToolCall `json:"call,omitempty"`
	CallID string    `json:"call_id,omitempty"`

	// The client sets the rest. Reasoning and signatures go back only to the Model that made them.
	Model            string          `json:"model,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningField   string          `json:"reasoning_field,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	// InputTokens is the size of the prompt that this answered, which the next one should exceed.
	InputTokens int `json:"input_tokens,omitempty"`
}

// ToolCall is a model's use of a tool.
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is the text of a JSON object.
	Arguments string `json:"arguments"`
	// Extra is opaque, and holds Gemini's signature.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// Tool is a function that the model must call.
type Tool struct {
	Name, Description string
	// Parameters is a JSON schema, sent with its keys in order.
	Parameters json.RawMessage
	// Aside names a parameter that decides nothing. A call written as text may lack it.
	Aside string
}

// Schema constrains a reply's text. It is sent as strict, so it must require every property and
// set additionalProperties to false. Servers may ignore it: describe the JSON in the prompt too,
// and validate the reply.
type Schema struct {
	Name string
	JSON json.RawMessage
}

// Request asks for one reply.
type Request struct {
	Messages []Message
	Tool     *Tool
	Schema   *Schema
	// Temperature is the server's default if nil.
	Temperature *float64
	// MaxTokens caps the output, reasoning included. It is the server's default if 0.
	MaxTokens int
	// Strict makes a call written as text, and a reply that the cap cut off, the model's Fault.
	Strict bool
	// OnProgress runs on the caller's goroutine. A retry starts again from an empty Progress.
	OnProgress func(Progress)
}

// Progress is all of a reply that has arrived so far.
type Progress struct {
	Text, Reasoning, Arguments string
}

// Reply is what the model answered. A reply that the server spoiled is an error instead.
type Reply struct {
	// Text has no think tags; what they held is in Reasoning.
	Text, Reasoning string
	// Call is the first whole call to the request's Tool, and the same as Message.Call. Its values are the caller's to check.
	Call *ToolCall
	// Fault says why the reply cannot be used. With a Tool, exactly one of Call and Fault is set.
	Fault *Fault
	// Salvaged says that Call was written as text, and fits the tool's schema.
	Salvaged bool
	// Cut says that the output cap ended the reply to a Strict request before it was usable.
	Cut bool
	// Refusal is the model's reason, if it declined to answer.
	Refusal string
	// Message is the turn to add to the conversation.
	Message Message
}

// Settings say how to reach models. They mirror three tables of config.toml.
type Settings struct {
	Patience  Patience            `toml:"llm"`
	Providers map[string]Provider `toml:"providers"`
	Prices    map[string]Price    `toml:"prices"`
}

// Provider is a server that speaks OpenAI's chat completions.
type Provider struct {
	BaseURL    string `toml:"base_url"`
	BaseURLEnv string `toml:"base_url_env"`
	// BasePath is added to a URL that has no path. Empty means /v1.
	BasePath    string `toml:"base_path"`
	KeyEnv      string `toml:"key_env"`
	KeyOptional bool   `toml:"key_optional"`
	// HeaderEnv maps a header to the variable that holds its value.
	HeaderEnv map[string]string `toml:"header_env"`
	CapField  string            `toml:"cap_field" oneof:"max_tokens max_completion_tokens"`
	// Extra is added to the body of every request.
	Extra map[string]any `toml:"extra"`
	// Unvouched is the file that chose where this provider's key goes, if the program found that
	// file in the working folder and the user never named it.
	Unvouched string
}

// Patience says how long to wait for a model, and how often to try again.
type Patience struct {
	ConnectSeconds float64 `toml:"connect_seconds" range:"0.001 600"`
	IdleSeconds    float64 `toml:"idle_seconds" range:"0.001 86400"`
	CallSeconds    float64 `toml:"call_seconds" range:"0.001 86400"`
	Retries        int     `toml:"retries" range:"0 100"`
	BackoffSeconds float64 `toml:"backoff_seconds" range:"0 600"`
	MaxWaitSeconds float64 `toml:"max_wait_seconds" range:"0 86400"`
}

// Price is in dollars for a million tokens. A nil Cached or CacheWrite is charged as Input.
type Price struct {
	Input      *float64 `toml:"input" range:"0 100000"`
	Output     *float64 `toml:"output" range:"0 100000"`
	Cached     *float64 `toml:"cached" range:"0 100000"`
	CacheWrite *float64 `toml:"cache_write" range:"0 100000"`
}
