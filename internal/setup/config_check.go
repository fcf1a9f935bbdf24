package setup

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"userbench/internal/txt"
)

var envName = regexp.MustCompile(`(?i)^\s*[a-z_]+[0-9]+\s*$`)

// validate checks what the types and tags cannot.
func (c *Config) validate() error {
	if err := c.validateProviders(); err != nil {
		return err
	}
	for _, required := range []struct{ key, value string }{
		{"out", c.Out}, {"play.player", c.Play.Player}, {"serve.player", c.Serve.Player}, {"agent.name", c.Agent.Name},
	} {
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

func validateTemperature(role string, value any) error {
	word, _ := value.(string)
	number := Temperature(value)
	inRange := number != nil && *number >= 0 && *number <= 2
	if !inRange && !strings.EqualFold(strings.TrimSpace(word), "none") {
		return fmt.Errorf(`%s.temperature is %s; use a number from 0 to 2, or "none" to send no temperature`, role, txt.DescribeValue(value))
	}
	return nil
}

func (c *Config) validateProviders() error {
	spellings := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.Providers)) {
		if name == "" || strings.ContainsAny(name, ": ") {
			return fmt.Errorf("providers.%.60q cannot be written before a model's name; use no colon or space", name)
		}
		if other, twice := spellings[strings.ToLower(name)]; twice {
			return fmt.Errorf("providers.%s and providers.%s differ only in letter case; write both as %s", other, name, strings.ToLower(name))
		}
		spellings[strings.ToLower(name)] = name
	}
	return nil
}
