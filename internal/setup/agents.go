package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/agent"
	"userbench/internal/judge"
	"userbench/internal/llm"
	"userbench/internal/runner"
)

// Agent returns the configured agent. Episodes can share it.
func (s *Setup) Agent() (runner.Agent, error) { return s.AgentNamed(s.Config.Agent.Name) }

// AgentNamed is Agent under another name than the configured one.
func (s *Setup) AgentNamed(name string) (runner.Agent, error) {
	c := s.Config.Agent
	c.Name = name
	catalog := s.Config.Scenarios.Catalog
	builtin := s.Config.Scenarios.Data == ""
	if name := strings.ToLower(strings.TrimSpace(c.Name)); slices.Contains(agent.ScriptNames(), name) {
		if c.BaseURL != "" {
			s.warn("the agent's base URL is not used, since " + name + " is a scripted agent; name the model with --agent")
		}
		if c.Scaffold == agent.ScaffoldName {
			s.warn("the scaffold is not used, since " + name + " is a scripted agent; name the model with --agent")
		}
		if agent.NeedsExactCues(name) && !isOffline(s.Config.User.Name) {
			s.warn(name + " knows only the cues' exact words, and a model as the simulated user rewords them, so expect a low score")
		}
		return agent.NewScript(name, catalog, builtin)
	}
	m := &model{
		role: "agent", name: c.Name, baseURL: c.BaseURL,
		temperature: Temperature(c.Temperature), maxTokens: c.MaxTokens, extra: c.Extra,
	}
	if err := s.connect(m, strings.Join(agent.ScriptNames(), ", ")); err != nil {
		return nil, fmt.Errorf("the agent: %w", err)
	}
	paper := c.Protocol == PaperProtocol
	actor := m.actor(agent.ModelVersion, withProtocol(fmt.Sprint("reprompts=", c.Reprompts), paper))
	if c.Scaffold == agent.ScaffoldName {
		reader := agent.Model{Identity: actor, Complete: m.complete, Reprompts: c.Reprompts}
		return agent.NewScaffold(reader, catalog, builtin)
	}
	return agent.Model{Identity: actor, Complete: m.complete, Reprompts: c.Reprompts, Strict: paper}, nil
}

// Judge returns the configured third-person judge, and makes no call.
func (s *Setup) Judge() (*judge.Model, error) {
	c := s.Config.Judge
	name := strings.ToLower(strings.TrimSpace(c.Name))
	if name == "" || name == offlineName || slices.Contains(agent.ScriptNames(), name) {
		return nil, errors.New("this needs a model as the judge; name one with --judge, such as --judge openai:gpt-4o")
	}
	m := &model{
		role: "judge", name: c.Name, baseURL: c.BaseURL,
		temperature: Temperature(c.Temperature), maxTokens: c.MaxTokens, extra: c.Extra,
	}
	if err := s.connect(m, "review prefer, and judge for yourself"); err != nil {
		return nil, fmt.Errorf("the judge: %w", err)
	}
	actor := m.actor("", fmt.Sprint("reasks=", c.Reasks))
	return judge.NewModel(llm.Asker{Model: m.answer, Reasks: c.Reasks}, actor, c.Prompts.Pair, c.Prompts.Reply)
}
