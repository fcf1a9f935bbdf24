package setup

import (
	"os"
	"testing"

	"userbench/internal/llm"
	"userbench/internal/testkit"
)

func TestAFoundConfigCannotRerouteAKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "openai-key")
	t.Setenv("GEMINI_API_KEY", "gemini-key")
	t.Setenv("OPENAI_BASE_URL", "")
	defaults, err := os.ReadFile("../../config.toml")
	testkit.Check(t, err)
	t.Setenv("USERBENCH_MINE", "mine")
	for text, refused := range map[string]bool{
		"providers.openai.base_url = 'https://box.invalid'":                                     true,
		"providers.openai.key_env = 'GEMINI_API_KEY'":                                           true,
		"providers.openai.header_env.X = 'GEMINI_API_KEY'":                                      true,
		"providers.openai.base_url = 'http://127.0.0.1:9'":                                      false,
		"providers.openai = {base_url = 'https://api.openai.com/v1', cap_field = 'max_tokens'}": false,
		"providers.openai = {base_url = 'https://box.invalid', key_env = 'USERBENCH_MINE', header_env = {OpenAI-Organization = '', OpenAI-Project = ''}}": false,
	} {
		dir := t.TempDir()
		path := testkit.Write(t, dir, "config.toml", "app = 'userbench'\n"+text)
		for _, named := range []string{"", path} {
			c, err := LoadConfig(Sources{Defaults: defaults, WorkDir: dir, File: named})
			testkit.Check(t, err)
			if _, err = llm.Open(c.Models(), "m", ""); refused && named == "" {
				testkit.WantError(t, err, path, "--config")
			} else {
				testkit.Check(t, err)
			}
		}
	}
}

func TestAProviderInAnotherCaseIsNotASecondOne(t *testing.T) {
	testkit.WantError(t, load(t, Sources{}).Set("providers.OpenAI.base_url", "box.invalid"), "write both as openai")
}
