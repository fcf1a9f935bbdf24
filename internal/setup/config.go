package setup

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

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

	defaultUserCap int
}

// ScenarioConfig says where scenarios come from, and which to use.
type ScenarioConfig struct {
	Data    string   `toml:"data" path:"true"`
	Envs    []string `toml:"envs"`
	Split   string   `toml:"split" oneof:"test train all"`
	Catalog []string `toml:"catalog" path:"true"`
}

// PlayConfig is for a person in the seat.
type PlayConfig struct {
	Player string           `toml:"player"`
	View   transcripts.View `toml:"view" oneof:"blind tracked open"`
}

var envName = regexp.MustCompile(`(?i)^\s*travel[0-9]+\s*$`)

// validate checks what the types and tags cannot.
func (c *Config) validate() error {
	if err := c.validateProviders(); err != nil {
		return err
	}
	for _, required := range []struct{ key, value string }{{"out", c.Out}, {"play.player", c.Play.Player}, {"serve.player", c.Serve.Player}, {"agent.name", c.Agent.Name}} {
		if strings.TrimSpace(required.value) == "" {
			return fmt.Errorf("%s is empty; give it a value, or leave it out for the default", required.key)
		}
	}
	if err := validateTemperature("agent", c.Agent.Temperature); err != nil {
		return err
	}
	if err := validateTemperature("judge", c.Judge.Temperature); err != nil {
		return err
	}
	return c.ValidateGame()
}

// ValidateGame checks the rules, the traveller and the selection, which a study's file sets too.
func (c *Config) ValidateGame() error {
	if err := c.Rules.Validate(); err != nil {
		return fmt.Errorf("rules.%w", err)
	}
	if strings.TrimSpace(c.User.Name) == "" {
		return errors.New("user.name is empty; give it a value, or leave it out for the default")
	}
	if err := validateTemperature("user", c.User.Temperature); err != nil {
		return err
	}
	for _, name := range c.Scenarios.Envs {
		if !envName.MatchString(name) {
			return fmt.Errorf("scenarios.envs: %.60q is not an env; envs look like travel22 or travel334", name)
		}
	}
	if slices.Contains(c.Scenarios.Catalog, "") {
		return errors.New("scenarios.catalog has an empty path; remove it")
	}
	return nil
}
