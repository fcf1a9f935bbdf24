package setup

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"userbench/env/modeluser"
	"userbench/env/offline"
	"userbench/internal/runner"
	"userbench/transcripts"
)

const (
	offlineName = "offline"
	paperSetup  = "protocol=" + PaperProtocol
)

func isOffline(name string) bool { return strings.EqualFold(strings.TrimSpace(name), offlineName) }

// User returns the simulated user with this name. Where a model is served, and with
// which key, is for the config to say, and never a transcript.
func (s *Setup) User(name string) (runner.User, error) { return s.sharedUser(s.configuredUser(name)) }

// userChoice is what a resumed episode decides about its traveller. The config gives the rest.
type userChoice struct {
	name      string
	paper     bool
	maxTokens int
}

func (s *Setup) configuredUser(name string) userChoice {
	return userChoice{name: name, paper: s.Config.User.Protocol == PaperProtocol, maxTokens: s.Config.User.MaxTokens}
}

// recordedUser keeps an episode's protocol, and its output cap unless the config asks for another.
func (s *Setup) recordedUser(recorded transcripts.Actor) userChoice {
	choice := s.configuredUser(recorded.Name)
	setup := strings.Fields(recorded.Setup)
	choice.paper = slices.Contains(setup, paperSetup)
	for _, option := range setup {
		tokens, err := strconv.Atoi(strings.TrimPrefix(option, "max_tokens="))
		if err == nil && tokens > 0 && s.Config.UserCapIsDefault() {
			choice.maxTokens = min(tokens, choice.maxTokens)
		}
	}
	return choice
}

func (s *Setup) sharedUser(choice userChoice) (runner.User, error) {
	// The configured traveller is kept under its name, where PinUser can replace it.
	var key any = choice
	if choice == s.configuredUser(choice.name) {
		key = choice.name
	}
	user, err := once(&s.users, key, func() (runner.User, error) { return s.newUser(choice) })
	user.Catalog = s.Config.Scenarios.Catalog
	return user, err
}

func offlineUser() runner.User {
	actor := transcripts.Actor{Kind: transcripts.Script, Name: offlineName, Version: offline.Version}
	return runner.User{User: offline.New(), Actor: actor}
}

func (s *Setup) newUser(choice userChoice) (runner.User, error) {
	c := s.Config.User
	if isOffline(choice.name) {
		if c.BaseURL != "" {
			s.warn("the traveller's base URL is not used, since the traveller is offline; name the model with --user")
		}
		return offlineUser(), nil
	}
	m := &model{
		role: "user", name: choice.name, baseURL: c.BaseURL,
		temperature: Temperature(c.Temperature), maxTokens: choice.maxTokens, extra: c.Extra,
	}
	if err := s.connect(m, "offline"); err != nil {
		return runner.User{}, fmt.Errorf("the traveller: %w", err)
	}
	traveller, err := modeluser.New(m.answer, modeluser.Options{Reasks: c.Reasks, Prompts: c.Prompts.files(), Strict: choice.paper})
	if err != nil {
		return runner.User{}, err
	}
	actor := m.actor(traveller.Version(), withProtocol(fmt.Sprint("reasks=", c.Reasks), choice.paper))
	return runner.User{User: traveller, Actor: actor, With: withModes(traveller, actor)}, nil
}

// originalUser returns the traveller that an episode began with.
func (s *Setup) originalUser(recorded transcripts.Actor, modes transcripts.Modes) (runner.User, error) {
	if recorded.Kind != transcripts.Model && recorded.Name != offlineName {
		return runner.User{}, fmt.Errorf("the episode's traveller, %.60q, is not one that this program has; "+
			"continue it with the program that began it", recorded.Name)
	}
	user, err := s.sharedUser(s.recordedUser(recorded))
	if err != nil {
		return user, err
	}
	now, err := user.Under(modes)
	if err == nil && recorded.Kind == transcripts.Model && (now.Actor.Version != recorded.Version || now.Actor.Setup != recorded.Setup) {
		s.warn(fmt.Sprintf("the traveller began with prompts %.20q and %.200q, and goes on with %q and %q; the transcript records the change",
			recorded.Version, recorded.Setup, now.Actor.Version, now.Actor.Setup))
	}
	if err == nil && recorded.Kind != transcripts.Model && now.Actor.Version != recorded.Version {
		s.warn(fmt.Sprintf("the offline traveller began as version %.20q and goes on as %q; the transcript records the change",
			recorded.Version, now.Actor.Version))
	}
	if err == nil && recorded.Endpoint != "" && now.Actor.Endpoint != recorded.Endpoint {
		s.warn("the traveller began on another server; the transcript records the change")
	}
	return user, err
}

// PinUser makes User return this traveller for the name, as a study records it.
func (s *Setup) PinUser(name string, user runner.User) {
	s.users.Store(name, func() (runner.User, error) { return user, nil })
}
