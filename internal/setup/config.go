package setup

import (
	"userbench/env"
	"userbench/internal/llm"
	"userbench/transcripts"
)

// Config mirrors config.toml. A field tagged path is relative to the file that sets it, and one
// tagged oneof takes those words in any letter case. A table tagged clearable is emptied by {}.
type Config struct {
	App       string         `toml:"app" oneof:"userbench"`
	Out       string         `toml:"out" path:"true"`
	Seed      int64          `toml:"seed"`
	Rules     env.Settings   `toml:"rules"`
	Scenarios ScenarioConfig `toml:"scenarios"`
	Play      PlayConfig     `toml:"play"`
	User      UserConfig     `toml:"user"`
	Agent     AgentConfig    `toml:"agent"`
	Judge     JudgeConfig    `toml:"judge"`
	Modes     ModesConfig    `toml:"modes"`
	Eval      EvalConfig     `toml:"eval"`
	Serve     ServeConfig    `toml:"serve"`

	LLM       llm.Patience            `toml:"llm"`
	Providers map[string]llm.Provider `toml:"providers"`
	Prices    map[string]llm.Price    `toml:"prices"`

	// SuiteSecret makes the generated suite private. No file or flag sets it, and nothing may print or record it.
	SuiteSecret string `json:"-"`

	defaultUserCap int
	// outIsDefault is set if no file or flag names the out folder, even by its default name.
	outIsDefault bool
}

// ScenarioConfig says where scenarios come from, and which to use.
type ScenarioConfig struct {
	// Domain is a shipped domain's name or a folder. Empty means the default, and is the only value that goes with Data.
	Domain  string   `toml:"domain" path:"true"`
	Data    string   `toml:"data" path:"true"`
	Envs    []string `toml:"envs"`
	Split   string   `toml:"split" oneof:"test train all"`
	Catalog []string `toml:"catalog" path:"true"`
}

// PlayConfig is for a person who plays.
type PlayConfig struct {
	Player string           `toml:"player"`
	View   transcripts.View `toml:"view" oneof:"blind tracked open"`
	Aids   transcripts.Aids `toml:"aids" oneof:"none table full"`
}

// PaperProtocol is the value of a role's protocol that follows the paper strictly.
const PaperProtocol = "paper"

// UserConfig is the simulated traveller.
type UserConfig struct {
	Name    string `toml:"name"`
	BaseURL string `toml:"base_url"`
	// Temperature is a number or "none"; the function of that name reads it.
	Temperature any            `toml:"temperature"`
	MaxTokens   int            `toml:"max_tokens" range:"1 1000000"`
	Reasks      int            `toml:"reasks" range:"0 10"`
	Protocol    string         `toml:"protocol" oneof:"lenient paper"`
	Prompts     Prompts        `toml:"prompts"`
	Extra       map[string]any `toml:"extra" clearable:"true"`
}

// UserCapIsDefault reports whether the traveller's output cap is the built-in one.
func (c *Config) UserCapIsDefault() bool { return c.User.MaxTokens == c.defaultUserCap }

// Prompts are template files that replace a model traveller's own.
type Prompts struct {
	Search  string `toml:"search" path:"true"`
	Message string `toml:"message" path:"true"`
	Cue     string `toml:"cue" path:"true"`
	Chat    string `toml:"chat" path:"true"`
	// Persona and Experience are used by the modes of those names.
	Persona    string `toml:"persona" path:"true"`
	Experience string `toml:"experience" path:"true"`
}

// AgentConfig is the player when no person plays.
type AgentConfig struct {
	Name        string         `toml:"name"`
	BaseURL     string         `toml:"base_url"`
	Temperature any            `toml:"temperature"`
	MaxTokens   int            `toml:"max_tokens" range:"1 1000000"`
	Reprompts   int            `toml:"reprompts" range:"0 10"`
	Scaffold    string         `toml:"scaffold" oneof:"none buddy"`
	Protocol    string         `toml:"protocol" oneof:"lenient paper"`
	Extra       map[string]any `toml:"extra" clearable:"true"`
}

// Temperature reads a role's temperature. It is nil if none is to be sent.
func Temperature(value any) *float64 {
	switch number := value.(type) {
	case int64:
		return new(float64(number))
	case float64:
		// Adding zero turns -0 into 0, which would otherwise be recorded as another set-up.
		return new(number + 0)
	}
	return nil
}

// JudgeConfig is the model that compares episodes, and replies with their references.
type JudgeConfig struct {
	Name        string         `toml:"name"`
	BaseURL     string         `toml:"base_url"`
	Temperature any            `toml:"temperature"`
	MaxTokens   int            `toml:"max_tokens" range:"1 1000000"`
	Reasks      int            `toml:"reasks" range:"0 10"`
	Prompts     JudgePrompts   `toml:"prompts"`
	Extra       map[string]any `toml:"extra" clearable:"true"`
}

// JudgePrompts are template files that replace the judge's own.
type JudgePrompts struct {
	Pair  string `toml:"pair" path:"true"`
	Reply string `toml:"reply" path:"true"`
}

// ModesConfig are the opt-in changes to the game.
type ModesConfig struct {
	// Persona is empty, "random" or the path of a TOML file.
	Persona    string `toml:"persona" path:"true" word:"random" json:"persona,omitempty"`
	Experience bool   `toml:"experience" json:"experience,omitempty"`
	History    bool   `toml:"history" json:"history,omitempty"`
	Spec       bool   `toml:"spec" json:"spec,omitempty"`
}

// EvalConfig is how a batch is run. None of it changes an episode's result.
type EvalConfig struct {
	Concurrency int   `toml:"concurrency" range:"1 1024"`
	PassK       []int `toml:"pass_k" range:"1 1000"`
	Limit       int   `toml:"limit" range:"0 1e9"`
	Retries     int   `toml:"retries" range:"0 100"`
	TokenBudget int   `toml:"token_budget" range:"0 1e15"`
}

// ServeConfig is for outside agents.
type ServeConfig struct {
	Listen        string           `toml:"listen"`
	View          transcripts.View `toml:"view" oneof:"blind tracked open"`
	MCPView       transcripts.View `toml:"mcp_view" oneof:"blind tracked open"`
	Player        string           `toml:"player"`
	Record        bool             `toml:"record"`
	MaxOpen       int              `toml:"max_open" range:"1 1e6"`
	IdleSeconds   float64          `toml:"idle_seconds" range:"0.01 1e7"`
	ClientSeconds float64          `toml:"client_seconds" range:"0.01 3600"`
}

// Models is what a model client needs of the config.
func (c *Config) Models() llm.Settings {
	return llm.Settings{Patience: c.LLM, Providers: c.Providers, Prices: c.Prices}
}
