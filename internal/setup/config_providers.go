package setup

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"userbench/internal/llm"
)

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

// addFoundFile adds the working folder's file, which may be a stranger's, and marks each provider
// whose secrets it reroutes. Naming the same file with --config vouches for it.
func (c *Config) addFoundFile(path, named string) error {
	route := func(p llm.Provider) string {
		return fmt.Sprintf("%q %q %q %q", p.BaseURL, p.BaseURLEnv, p.KeyEnv, p.HeaderEnv)
	}
	before := map[string]string{}
	for name, p := range c.Providers {
		before[name] = route(p)
	}
	if err := c.addFile(path); err != nil {
		return err
	}
	found, _ := os.Stat(path)
	if vouched, err := os.Stat(named); err == nil && os.SameFile(found, vouched) {
		return nil
	}
	for name, p := range c.Providers {
		if route(p) != before[name] {
			p.Unvouched = path
			c.Providers[name] = p
		}
	}
	return nil
}

// Models is what a model client needs of the config.
func (c *Config) Models() llm.Settings {
	return llm.Settings{Patience: c.LLM, Providers: c.Providers, Prices: c.Prices}
}
