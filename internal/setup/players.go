package setup

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"userbench/env/modeluser"
	"userbench/env/offline"
	"userbench/internal/agent"
	"userbench/internal/llm"
	"userbench/internal/runner"
	"userbench/transcripts"
)

const (
	offlineName = "offline"
	paperSetup  = "protocol=" + PaperProtocol
)

// User returns the simulated user with this name. Where a model is served, and with
// which key, is for the config to say, and never a transcript.
func (d *Setup) User(name string) (runner.User, error) { return d.seatUser(d.configuredUser(name)) }

// userChoice is what a resumed episode decides about its traveller. The config gives the rest.
type userChoice struct {
	name      string
	paper     bool
	maxTokens int
}

func (d *Setup) configuredUser(name string) userChoice {
	return userChoice{name: name, paper: d.Config.User.Protocol == PaperProtocol, maxTokens: d.Config.User.MaxTokens}
}

// recordedUser keeps an episode's protocol, and its output cap unless the config asks for another.
func (d *Setup) recordedUser(recorded transcripts.Actor) userChoice {
	choice, setup := d.configuredUser(recorded.Name), strings.Fields(recorded.Setup)
	choice.paper = slices.Contains(setup, paperSetup)
	for _, option := range setup {
		tokens, err := strconv.Atoi(strings.TrimPrefix(option, "max_tokens="))
		if err == nil && tokens > 0 && d.Config.UserCapIsDefault() {
			choice.maxTokens = min(tokens, choice.maxTokens)
		}
	}
	return choice
}

// withProtocol names the paper's protocol in a setup. The lenient one goes unsaid, as in transcripts and studies on disk.
func withProtocol(setup string, paper bool) string {
	if paper {
		return setup + " " + paperSetup
	}
	return setup
}

func (d *Setup) seatUser(choice userChoice) (runner.User, error) {
	// The configured traveller is kept under its name, where PinUser can replace it.
	var key any = choice
	if choice == d.configuredUser(choice.name) {
		key = choice.name
	}
	seat, _ := d.users.LoadOrStore(key, sync.OnceValues(func() (runner.User, error) { return d.newUser(choice) }))
	user, err := seat.(func() (runner.User, error))()
	user.Catalog = d.Config.Scenarios.Catalog
	return user, err
}

func (d *Setup) newUser(choice userChoice) (runner.User, error) {
	c, name := d.Config.User, choice.name
	c.MaxTokens = choice.maxTokens
	if strings.EqualFold(strings.TrimSpace(name), offlineName) {
		if c.BaseURL != "" {
			d.warn("the traveller's base URL is not used, since the traveller is offline; name the model with --user")
		}
		return runner.User{User: offline.New(), Actor: transcripts.Actor{Kind: transcripts.Script, Name: offlineName, Version: offline.Version}}, nil
	}
	m := &model{name: name, baseURL: c.BaseURL, keyEnv: "USERBENCH_USER_API_KEY", temperature: Temperature(c.Temperature), maxTokens: c.MaxTokens, extra: c.Extra}
	if err := d.connect(m, "offline"); err != nil {
		return runner.User{}, fmt.Errorf("the traveller: %w", err)
	}
	prompts := map[string]string{"search": c.Prompts.Search, "message": c.Prompts.Message, "cue": c.Prompts.Cue, "chat": c.Prompts.Chat}
	prompts["persona"], prompts["experience"] = c.Prompts.Persona, c.Prompts.Experience
	traveller, err := modeluser.New(m.answer, modeluser.Options{Reasks: c.Reasks, Prompts: prompts, Strict: choice.paper})
	if err != nil {
		return runner.User{}, err
	}
	actor := m.actor(traveller.Version(), withProtocol(fmt.Sprint("reasks=", c.Reasks), choice.paper))
	return runner.User{User: traveller, Actor: actor, With: withModes(traveller, actor)}, nil
}

// answer is a modeluser.Model.
func (m *model) answer(ctx context.Context, system, user string, schema json.RawMessage) (string, error) {
	messages := []llm.Message{{Role: llm.RoleSystem, Content: system}, {Role: llm.RoleUser, Content: user}}
	if system == "" {
		messages = messages[1:]
	}
	reply, err := m.complete(ctx, llm.Request{Messages: messages, Schema: &llm.Schema{JSON: schema}})
	if err != nil {
		return "", err
	}
	return reply.Text, nil
}

// userAgain seats the traveller that an episode began with.
func (d *Setup) userAgain(recorded transcripts.Actor, modes transcripts.Modes) (runner.User, error) {
	if recorded.Kind != transcripts.Model && recorded.Name != offlineName {
		return runner.User{}, fmt.Errorf("the episode's traveller, %.60q, is not one that this program has; continue it with the program that began it", recorded.Name)
	}
	user, err := d.seatUser(d.recordedUser(recorded))
	if err != nil {
		return user, err
	}
	now, err := user.Under(modes)
	if err == nil && recorded.Kind == transcripts.Model && (now.Actor.Version != recorded.Version || now.Actor.Setup != recorded.Setup) {
		d.warn(fmt.Sprintf("the traveller began with prompts %.20q and %.200q, and goes on with %q and %q; the transcript records the change",
			recorded.Version, recorded.Setup, now.Actor.Version, now.Actor.Setup))
	}
	if err == nil && recorded.Endpoint != "" && now.Actor.Endpoint != recorded.Endpoint {
		d.warn("the traveller began on another server; the transcript records the change")
	}
	return user, err
}

// Agent returns the configured agent. Episodes can share it.
func (d *Setup) Agent() (runner.Agent, error) { return d.AgentNamed(d.Config.Agent.Name) }

// AgentNamed is Agent under another name than the configured one.
func (d *Setup) AgentNamed(name string) (runner.Agent, error) {
	c := d.Config.Agent
	c.Name = name
	if name := strings.ToLower(strings.TrimSpace(c.Name)); slices.Contains(agent.ScriptNames(), name) {
		if c.BaseURL != "" {
			d.warn("the agent's base URL is not used, since " + name + " is a scripted agent; name the model with --agent")
		}
		if c.Scaffold == agent.ScaffoldName {
			d.warn("the scaffold is not used, since " + name + " is a scripted agent; name the model with --agent")
		}
		if agent.NeedsExactCues(name) && !strings.EqualFold(strings.TrimSpace(d.Config.User.Name), offlineName) {
			d.warn(name + " knows only the cues' exact words, and a model as the traveller rewords them, so expect a low score")
		}
		return agent.NewScript(name, d.Config.Scenarios.Catalog, d.Config.Scenarios.Data == "")
	}
	m := &model{name: c.Name, baseURL: c.BaseURL, keyEnv: "USERBENCH_API_KEY", temperature: Temperature(c.Temperature), maxTokens: c.MaxTokens, extra: c.Extra}
	if err := d.connect(m, strings.Join(agent.ScriptNames(), ", ")); err != nil {
		return nil, fmt.Errorf("the agent: %w", err)
	}
	paper := c.Protocol == PaperProtocol
	actor := m.actor(agent.ModelVersion, withProtocol(fmt.Sprint("reprompts=", c.Reprompts), paper))
	if c.Scaffold == agent.ScaffoldName {
		return agent.NewScaffold(agent.Reader{Identity: actor, Complete: m.complete, Reprompts: c.Reprompts}, d.Config.Scenarios.Catalog, d.Config.Scenarios.Data == "")
	}
	return agent.Model{Identity: actor, Complete: m.complete, Reprompts: c.Reprompts, Strict: paper}, nil
}

// Divert sends warnings elsewhere, even those of calls that are under way, until restore is called.
// restore returns the usual place for them.
func (d *Setup) Divert(to func(string)) (restore func() func(string)) {
	d.diverted.Store(&to)
	return func() func(string) {
		d.diverted.Store(nil)
		return d.warn
	}
}

func (d *Setup) warn(text string) {
	if to := d.diverted.Load(); to != nil {
		(*to)(text)
		return
	}
	if d.Warn != nil {
		d.Warn(text)
	}
}
