package runner

import (
	"cmp"
	"context"
	"errors"

	"userbench/internal/domain"
	"userbench/internal/llm"
	"userbench/internal/modes"
	"userbench/transcripts"
)

// Specifier is an Agent that can say what the traveller wants. Any other is recorded as handing in no list.
type Specifier interface {
	// Specify is called once the turns are over. A Forfeit means that the agent could make no list.
	// Any other error is not its fault, and leaves the episode to be resumed.
	Specify(ctx context.Context, prompt Prompt) ([]transcripts.Wish, error)
}

// ErrNoSpecDue is returned by a HandIn at any time but between the last turn and the debrief.
var ErrNoSpecDue = errors.New("no specification is due")

// Subjects lists what a specification may name. It tells nothing about this traveller.
func (e *Episode) Subjects() ([]modes.Subject, error) {
	c, err := e.catalog()
	if err != nil {
		return nil, err
	}
	return modes.Subjects(c, e.log.Scenario), nil
}

// Form is Subjects, with help for a person who is writing a specification.
func (e *Episode) Form() (*modes.WishForm, error) {
	c, err := e.catalog()
	if err != nil {
		return nil, err
	}
	return modes.NewWishForm(c, e.log.Scenario), nil
}

// HandIn marks and records a specification, which ends the episode. A zero by means the episode's own player.
func (e *Episode) HandIn(wishes []transcripts.Wish, by transcripts.Actor) error {
	if len(wishes) > modes.MaxWishes {
		return modes.ErrTooManyWishes
	}
	return e.handIn(transcripts.Spec{Wishes: wishes, By: by})
}

func (e *Episode) handIn(handed transcripts.Spec) error {
	c, err := e.catalog()
	if err != nil {
		return err
	}
	by := cmp.Or(handed.By, e.log.Player)
	handed.By, handed.Wishes = transcripts.Actor{Kind: by.Kind, Name: by.Name}, modes.MatchWishes(c, e.log.Scenario, handed.Wishes)
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.log.AwaitsSpec() {
		return ErrNoSpecDue
	}
	if err := e.record(handed); err != nil {
		return err
	}
	// The specification already says that the episode is over, and Resume adds a missing end.
	_ = e.endIfOver()
	return nil
}

func (e *Episode) specify(ctx context.Context, agent Agent, prompt Prompt) (err error) {
	handed := transcripts.Spec{By: agent.Actor(), Missing: true}
	if specifier, ok := agent.(Specifier); ok {
		if prompt.Subjects, err = e.Subjects(); err != nil {
			return err
		}
		metered, tokens := llm.StartMeter(ctx)
		handed.Wishes, err = specifier.Specify(metered, prompt)
		handed.AgentUsage, handed.Missing = tokens.Total(), errors.As(err, new(Forfeit))
	}
	if err != nil && !handed.Missing {
		e.mu.Lock()
		defer e.mu.Unlock()
		return e.fail(ctx, err, handed.AgentUsage, nil)
	}
	handed.Wishes = handed.Wishes[:min(len(handed.Wishes), modes.MaxWishes)]
	return e.handIn(handed)
}

// catalog is the scenario's own domain. Published data and builtin-1 carry none.
func (e *Episode) catalog() (*domain.Domain, error) {
	if terms := e.log.Scenario.Domain; terms != nil {
		return terms.Load()
	}
	return domain.Open("", e.user.Catalog...)
}
