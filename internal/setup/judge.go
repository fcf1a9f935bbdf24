package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/agent"
	"userbench/internal/judge"
	"userbench/internal/llm"
)

// Judge returns the configured third-person judge, and makes no call.
func (d *Setup) Judge() (*judge.Model, error) {
	c := d.Config.Judge
	if name := strings.ToLower(strings.TrimSpace(c.Name)); name == "" || name == offlineName || slices.Contains(agent.ScriptNames(), name) {
		return nil, errors.New("this needs a model as the judge; name one with --judge, such as --judge openai:gpt-4o")
	}
	m := &model{name: c.Name, baseURL: c.BaseURL, keyEnv: "USERBENCH_JUDGE_API_KEY", temperature: Temperature(c.Temperature), maxTokens: c.MaxTokens, extra: c.Extra}
	if err := d.connect(m, "review prefer, and judge for yourself"); err != nil {
		return nil, fmt.Errorf("the judge: %w", err)
	}
	return judge.NewModel(llm.Asker{Model: m.answer, Reasks: c.Reasks}, m.actor("", fmt.Sprint("reasks=", c.Reasks)), c.Prompts.Pair, c.Prompts.Reply)
}
