package runner

import (
	"context"
	"errors"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/modes"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Agent is a player that is not a person. It keeps no episode state: each Prompt holds the whole
// episode, so an agent can share episodes, resume one, or take over from someone else.
type Agent interface {
	Actor() transcripts.Actor
	// Audience is what the agent is allowed to see.
	Audience() view.Audience
	// Next returns a Forfeit if the agent itself cannot go on. Any other error is not its fault.
	Next(ctx context.Context, prompt Prompt) (Move, error)
}

// Prompt is what an agent gets for one move.
type Prompt struct {
	*view.Snapshot
	// Trip holds each aspect's search arguments. It stands in for a scripted agent's reading of the opening.
	Trip map[scenarios.Aspect]map[string]string
	// Seed is the episode's. With the opening, it gives a scripted agent its randomness.
	Seed int64
	// Draft hears the move so far, each time that it grows or starts again. It is never nil.
	Draft func(Move)
	// Subjects is what a specification may name. It is set only when one is due.
	Subjects []modes.Subject
}

// Forfeit is an agent's own failure to make a move. It ends the episode, which is scored as it stands.
type Forfeit struct {
	Reason string
	// Cause is the kind of failure, in a few fixed words.
	Cause string
}

func (f Forfeit) Error() string { return f.Reason }

// Advance has an agent play one turn, or hand in its specification if that is due. draft may be nil.
func (e *Episode) Advance(ctx context.Context, agent Agent, draft func(Move)) error {
	prompt := Prompt{Snapshot: e.Snapshot(agent.Audience()), Trip: e.log.Scenario.Arguments(), Seed: e.log.Seed, Draft: draft}
	if prompt.Done {
		return env.ErrDone
	}
	if draft == nil {
		prompt.Draft = func(Move) {}
	}
	if prompt.AwaitsSpec {
		return e.specify(ctx, agent, prompt)
	}
	e.Prompted()

	metered, tokens := llm.StartMeter(ctx)
	move, err := agent.Next(metered, prompt)
	if err == nil {
		move.By, move.usage = agent.Actor(), tokens.Total()
		return e.Step(ctx, move)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	var forfeit Forfeit
	if errors.As(err, &forfeit) {
		return e.record(transcripts.End{
			At:         now(),
			Score:      e.log.Score(),
			Forfeit:    forfeit.Reason,
			Cause:      forfeit.Cause,
			AgentUsage: tokens.Total(),
		})
	}
	return e.fail(ctx, err, tokens.Total(), nil)
}

// Run has an agent play to the end. each, if not nil, is called after every turn, and an error from it stops the run.
func (e *Episode) Run(ctx context.Context, agent Agent, each func() error) error {
	for !e.Done() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := e.Advance(ctx, agent, nil); err != nil {
			return err
		}
		if each != nil {
			if err := each(); err != nil {
				return err
			}
		}
	}
	return nil
}
