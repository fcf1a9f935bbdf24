package setup

import (
	"bytes"
	"path/filepath"
	"strings"

	"userbench/internal/txt"
)

// addPreset adds the built-in paper.toml. Its data path is relative to a checkout, so the user's own stands.
func (c *Config) addPreset(paper []byte) error {
	data := c.Scenarios.Data
	err := c.addPaper("--preset paper", "", paper)
	c.Scenarios.Data = data
	return err
}

// addNamedFile adds the file given with --config, which may be paper.toml itself.
func (c *Config) addNamedFile(path string, paper []byte) error {
	text, err := txt.ReadFile(path, sizeLimit)
	if err != nil {
		return err
	}
	if len(paper) > 0 && bytes.Equal(text, bytes.ReplaceAll(paper, []byte("\r"), nil)) {
		return c.addPaper(path, filepath.Dir(path), text)
	}
	return c.addTOML(path, filepath.Dir(path), text)
}

func (c *Config) addPaper(name, dir string, text []byte) error {
	earlier := strings.ToLower(strings.TrimSpace(c.User.Name))
	if err := c.addTOML(name, dir, text); err != nil {
		return err
	}
	// A server that was set up for another model may answer to any name, and pass as the paper's traveller.
	model := c.User.Name[strings.Index(c.User.Name, ":")+1:]
	if earlier != "offline" && earlier != model && !strings.HasSuffix(earlier, ":"+model) {
		c.User.BaseURL = ""
	}
	// What a provider adds to every request must not undo the sampling that the paper fixes.
	for _, provider := range c.Providers {
		for _, field := range []string{"temperature", "top_p", "max_tokens", "max_completion_tokens", "tool_choice"} {
			delete(provider.Extra, field)
		}
	}
	return nil
}
