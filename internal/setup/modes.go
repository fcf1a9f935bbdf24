package setup

import (
	"context"
	"errors"
	"fmt"

	"userbench/env"
	"userbench/env/modeluser"
	"userbench/internal/modes"
	"userbench/internal/runner"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Modes gives an episode the configured modes.
func (s *Setup) Modes(scenario *scenarios.Scenario, seed int64) (on transcripts.Modes, err error) {
	on = transcripts.Modes{Experience: s.Config.Modes.Experience, Spec: s.Config.Modes.Spec}
	if on.Persona, err = s.Persona(scenario, seed); err != nil {
		return on, err
	}
	if on.Spec {
		if err = checkWords(scenario); err != nil {
			return on, err
		}
	}
	on.History, err = s.history(scenario, seed)
	return on, err
}

// checkWords refuses faulty wording before an episode starts, since its transcript would keep the fault.
func checkWords(scenario *scenarios.Scenario) error {
	c, err := scenario.Domain.Load()
	if err != nil {
		return err
	}
	return modes.CheckWords(c)
}

const randomPersona = "random"

// Persona is the configured one, or nil. A file is read once, so that editing it cannot change a run under way.
func (s *Setup) Persona(scenario *scenarios.Scenario, seed int64) (*transcripts.Persona, error) {
	path := s.Config.Modes.Persona
	switch path {
	case "":
		return nil, nil
	case randomPersona:
		return modes.DrawPersona(seed, scenario.ID), nil
	}
	p, err := once(&s.personas, path, func() (*transcripts.Persona, error) { return modes.ReadPersona(path) })
	if err != nil {
		return nil, fmt.Errorf("--persona takes a TOML file or the word %s: %w", randomPersona, err)
	}
	return p, nil
}

// Identify gives what names a run: the user as it plays under the configured modes,
// and those modes with a persona file's facets in place of its path.
func (s *Setup) Identify(user runner.User) (transcripts.Actor, ModesConfig, error) {
	chosen := s.Config.Modes
	// Every drawn persona gives the same actor, so any scenario will do.
	p, err := s.Persona(&scenarios.Scenario{}, 0)
	if err != nil {
		return transcripts.Actor{}, chosen, err
	}
	if p != nil && !p.Drawn {
		chosen.Persona = modes.PersonaSummary(p)
	}
	user, err = user.Under(transcripts.Modes{Persona: p, Experience: chosen.Experience})
	return user.Actor, chosen, err
}

// withModes is a model traveller's runner.User.With.
func withModes(usual *modeluser.Traveller, actor transcripts.Actor) func(transcripts.Modes) (runner.User, error) {
	return func(chosen transcripts.Modes) (runner.User, error) {
		traveller := usual.With(modes.DescribePersona(chosen.Persona), chosen.Experience)
		user := runner.User{User: traveller, Actor: actor}
		user.Actor.Version = traveller.Version()
		if chosen.Persona != nil {
			user.Actor.Version += "+" + modes.PersonaVersion()
		}
		user.Rate = func(ctx context.Context, t *transcripts.Transcript, latest env.Event) (transcripts.Experience, error) {
			events := make([]env.Event, 0, len(t.Turns)+1)
			for _, turn := range t.Turns {
				events = append(events, turn.Event)
			}
			rating, err := traveller.Rate(ctx, t.Scenario, append(events, latest))
			return transcripts.Experience(rating), err
		}
		return user, nil
	}
}

// CheckHistory refuses a history that cannot be written, before any episode starts.
func (s *Setup) CheckHistory() error {
	if s.Config.Modes.History && s.Config.Scenarios.Data != "" {
		return errors.New("--history needs the built-in scenarios, which have several cues for each preference; " +
			"drop --history, or drop --data (or data in your config)")
	}
	return nil
}

func (s *Setup) history(scenario *scenarios.Scenario, seed int64) (*transcripts.History, error) {
	if err := s.CheckHistory(); err != nil || !s.Config.Modes.History {
		return nil, err
	}
	c, err := scenario.Domain.Load()
	if err != nil {
		return nil, err
	}
	return modes.WriteHistory(c, scenario, seed)
}
