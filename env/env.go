// Package env is the UserBench game: its rules, and no terminal, file, network or clock.
package env

import (
	"context"
	"errors"
	"math/rand/v2"

	"userbench/internal/seeded"
	"userbench/scenarios"
)

// ErrDone is returned by a Step after the episode has ended.
var ErrDone = errors.New("the episode is over")

// Env plays episodes of one scenario. It is not safe for concurrent use.
//
// Its whole state is the seed and the events so far, so a step that fails before its
// event is appended has changed nothing.
type Env struct {
	scenario *scenarios.Scenario
	settings Settings
	user     User
	seed     int64
	events   []Event
	// volunteer chooses the preference to give away. Tests replace it to follow a recorded choice.
	volunteer func(*rand.Rand, []scenarios.Preference) scenarios.Preference
}

// New returns an Env that is ready to step with seed 0.
func New(scenario *scenarios.Scenario, settings Settings, user User) (*Env, error) {
	if scenario == nil || user == nil {
		return nil, errors.New("an env needs a scenario and a simulated user")
	}
	if err := scenario.Validate(); err != nil {
		return nil, err
	}
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	return &Env{scenario: scenario, settings: settings, user: user, volunteer: seeded.Pick[scenarios.Preference]}, nil
}

// Reset starts a new episode and returns the traveller's opening message.
// The seed fixes the option order and which preferences are volunteered.
func (e *Env) Reset(seed int64) string {
	e.seed, e.events = seed, make([]Event, 0, min(e.settings.MaxSteps, 32))
	return e.scenario.Opening()
}

// Step plays one turn. If it returns an error, the turn was not used.
// Content may begin with the tag of its own choice, as in "[answer] F3"; the event has it without.
func (e *Env) Step(ctx context.Context, action Action) (Event, error) {
	return e.Replay(ctx, action.untagged())
}

// Replay is Step for the action of a recorded event, whose content is taken exactly as it stands.
func (e *Env) Replay(ctx context.Context, action Action) (Event, error) {
	if e.Done() {
		return Event{}, ErrDone
	}
	if err := action.validate(); err != nil {
		return Event{}, err
	}
	event := Event{Turn: len(e.events) + 1, Action: action}
	if len(e.events) > 0 {
		last := e.events[len(e.events)-1]
		event.Active, event.Passive = last.Active, last.Passive
	}
	var err error
	switch action.Choice {
	case Search:
		err = e.search(ctx, &event)
	case Ask:
		err = e.ask(ctx, &event)
	case Answer:
		e.answer(&event)
	case Finish:
		event.Outcome, event.Feedback, event.Terminated = Finished, finishedReply, true
	}
	if err != nil {
		return Event{}, err
	}
	event.Reward = e.settings.reward(event.Outcome)
	event.Truncated = event.Turn >= e.settings.MaxSteps && action.Choice != Finish
	e.events = append(e.events, event)
	return event, nil
}

// Done reports whether the episode has terminated or been truncated.
func (e *Env) Done() bool {
	return len(e.events) > 0 && e.events[len(e.events)-1].Done()
}

// Score is the episode's score so far, from 0 to 1.
func (e *Env) Score() float64 { return Score(e.scenario, e.events) }

func (e *Env) happened(match func(*Event) bool) bool {
	for i := range e.events {
		if match(&e.events[i]) {
			return true
		}
	}
	return false
}

func (e *Env) random(purpose string, detail any) *rand.Rand {
	return seeded.New(e.seed, e.scenario.ID, purpose, detail)
}
