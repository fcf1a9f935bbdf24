package runner

import (
	"context"
	"errors"

	"userbench/env"
	"userbench/transcripts"
)

// Under returns the user as it plays under an episode's modes.
func (u User) Under(modes transcripts.Modes) (User, error) {
	if modes.Persona == nil && !modes.Experience {
		return u, nil
	}
	if u.With == nil {
		return User{}, errors.New("--persona and --experience need a model as the traveller; name one with --user")
	}
	moded, err := u.With(modes)
	moded.Catalog = u.Catalog
	return moded, err
}

// rate has the traveller rate a step, if the episode's modes ask for that. A rating that fails
// takes the step back with it, so that no turn goes unrated through a provider's fault.
func (e *Episode) rate(ctx context.Context, event env.Event) (*transcripts.Experience, error) {
	if !e.log.Modes.Experience {
		return nil, nil
	}
	experience, err := e.user.Rate(ctx, e.Transcript(), event)
	if err != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		return nil, errors.Join(err, e.rewind())
	}
	return &experience, nil
}
