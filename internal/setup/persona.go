package setup

import (
	"context"
	"fmt"
	"sync"

	"userbench/env"
	"userbench/env/modeluser"
	"userbench/internal/modes"
	"userbench/internal/runner"
	"userbench/scenarios"
	"userbench/transcripts"
)

const randomPersona = "random"

// Persona is the configured one, or nil. A file is read once, so that editing it cannot change a run under way.
func (d *Setup) Persona(scenario *scenarios.Scenario, seed int64) (*transcripts.Persona, error) {
	path := d.Config.Modes.Persona
	switch path {
	case "":
		return nil, nil
	case randomPersona:
		return modes.DrawPersona(seed, scenario.ID), nil
	}
	read, _ := d.personas.LoadOrStore(path, sync.OnceValues(func() (*transcripts.Persona, error) { return modes.ReadPersona(path) }))
	p, err := read.(func() (*transcripts.Persona, error))()
	if err != nil {
		return nil, fmt.Errorf("--persona takes a TOML file or the word %s: %w", randomPersona, err)
	}
	return p, nil
}

// Identify gives what names a run: the user as it plays under the configured modes,
// and those modes with a persona file's facets in place of its path.
func (d *Setup) Identify(user runner.User) (transcripts.Actor, ModesConfig, error) {
	chosen := d.Config.Modes
	// Every drawn persona gives the same actor, so any scenario will do.
	p, err := d.Persona(&scenarios.Scenario{}, 0)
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
		if user.Actor.Version = traveller.Version(); chosen.Persona != nil {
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
