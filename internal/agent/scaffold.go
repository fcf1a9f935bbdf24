package agent

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/transcripts"
)

// ScaffoldName is the scaffold's name in the config, and the start of its actor's.
const ScaffoldName = "buddy"

// scaffoldVersion changes whenever the model would be sent something else, or its reply would be read otherwise.
const scaffoldVersion = "2"

// Scaffold implements runner.Agent and runner.Specifier.
type Scaffold struct {
	reader  Model
	catalog *domain.Domain
	planner Planner
}

// NewScaffold returns the agent. builtin says whether it will play the built-in suite, and catalogPaths are the files that extend that suite.
func NewScaffold(reader Model, catalogPaths []string, builtin bool) (runner.Agent, error) {
	c, err := domain.Open("", catalogPaths...)
	if err != nil {
		return nil, err
	}
	return Scaffold{reader: reader, catalog: c, planner: NewPlanner(c, builtin)}, nil
}

// Actor has a name of its own, so that no report pools it with the bare model.
func (a Scaffold) Actor() transcripts.Actor {
	actor := a.reader.Identity
	actor.Name, actor.Version = ScaffoldName+"+"+actor.Name, a.planner.Version()+"."+scaffoldVersion
	return actor
}

// Audience implements runner.Agent.
func (Scaffold) Audience() view.Audience { return view.Audience{View: transcripts.Blind} }

// Next implements runner.Agent. A model that gives no usable reading forfeits, as it would for an unusable call.
func (a Scaffold) Next(ctx context.Context, p runner.Prompt) (runner.Move, error) {
	if err := ctx.Err(); err != nil {
		return runner.Move{}, err
	}
	hearing := a.recall(p)
	fresh, reprompts, err := a.read(ctx, p, unread(p, hearing))
	if err != nil {
		return runner.Move{}, err
	}
	kept := memory{Read: map[int][]reading{}}
	for turn, wants := range fresh {
		hearing[turn], kept.Read[turn] = wants, readingsOf(wants)
	}
	move := a.planner.Move(p, hearing)
	move.Reprompts = reprompts
	if len(fresh) > 0 {
		move.Memory, err = json.Marshal(kept)
	}
	p.Draft(move)
	return move, err
}

// Specify implements runner.Specifier. It is too late to forfeit, so words that cannot be read are left out.
func (a Scaffold) Specify(ctx context.Context, p runner.Prompt) ([]transcripts.Wish, error) {
	hearing := a.recall(p)
	fresh, _, err := a.read(ctx, p, unread(p, hearing))
	if err != nil && !errors.As(err, new(runner.Forfeit)) {
		return nil, err
	}
	maps.Copy(hearing, fresh)
	return a.planner.Wishes(p, hearing), ctx.Err()
}

// memory is what a move keeps: the readings that were made for it, by turn, with the history's under 0.
type memory struct {
	Read map[int][]reading `json:"read"`
}

// recall gathers this agent's earlier readings. One that the catalogue cannot place is left to be read again.
func (a Scaffold) recall(p runner.Prompt) Hearing {
	hearing, self := Hearing{}, a.Actor()
	for _, turn := range p.Turns {
		var kept memory
		if !recalls(self, turn.By, turn.Memory, &kept) {
			continue
		}
		for number, readings := range kept.Read {
			if wants, err := a.resolveAll(p, readings); err == nil && number < turn.Number {
				hearing[number] = wants
			}
		}
	}
	return hearing
}

// passage is something that the traveller said, as the model is shown it.
type passage struct {
	Number   int    `json:"passage"`
	Question string `json:"question,omitempty"`
	Text     string `json:"traveller"`
}

// unread lists what has yet to be read. Words that once held nothing, such as the stock "no", are not read again.
func unread(p runner.Prompt, hearing Hearing) []passage {
	var passages []passage
	if _, read := hearing[0]; !read && p.History != "" {
		passages = append(passages, passage{Text: p.History})
	}
	empty := map[string]bool{}
	for _, turn := range p.Turns {
		switch wants, read := hearing[turn.Number]; {
		case turn.Choice != env.Ask:
		case !read:
			passages = append(passages, passage{Number: turn.Number, Question: turn.Content, Text: turn.Feedback})
		case len(wants) == 0:
			empty[turn.Feedback] = true
		}
	}
	return slices.DeleteFunc(passages, func(said passage) bool { return empty[said.Text] })
}
