package setup

import (
	"fmt"
	"strings"

	"userbench/internal/txt"
)

// PaperProtocol is the value of a seat's protocol that follows the paper strictly.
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

// AgentConfig is the player when no person has the seat.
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

// Temperature reads a seat's temperature. It is nil if none is to be sent.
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

func validateTemperature(seat string, value any) error {
	word, _ := value.(string)
	number := Temperature(value)
	if usable := strings.EqualFold(strings.TrimSpace(word), "none") || number != nil && *number >= 0 && *number <= 2; !usable {
		return fmt.Errorf(`%s.temperature is %s; use a number from 0 to 2, or "none" to send no temperature`, seat, txt.DescribeValue(value))
	}
	return nil
}
