package config

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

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

// LLM says how long to wait for a model, and how often to try again.
type LLM struct {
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
	route := func(p Provider) string {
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
