package agent

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/transcripts"
)

// ScaffoldName is the scaffold's name in the config, and the start of its actor's.
const ScaffoldName = "buddy"

// scaffoldVersion changes whenever the model would be sent something else, or its reply would be read otherwise.
const scaffoldVersion = "4"

// Scaffold implements runner.Agent and runner.Specifier.
type Scaffold struct {
	reader  Model
	library *library
}

// listener is the scaffold's model, reading in one domain.
type listener struct {
	reader Model
	*subjects
}

func (a Scaffold) listener(p runner.Prompt) (listener, error) {
	all, err := a.library.subjectsFor(p)
	return listener{reader: a.reader, subjects: all}, err
}

// NewScaffold returns the agent. The last two arguments are as for NewScript.
func NewScaffold(reader Model, catalogPaths []string, builtin bool) (runner.Agent, error) {
	l, err := newLibrary(catalogPaths, builtin)
	if err != nil {
		return nil, err
	}
	return Scaffold{reader: reader, library: l}, nil
}

// Actor has a name of its own, so that no report pools it with the bare model.
func (a Scaffold) Actor() transcripts.Actor {
	actor := a.reader.Identity
	actor.Name, actor.Version = ScaffoldName+"+"+actor.Name, scriptVersion+"."+scaffoldVersion
	return actor
}

// Audience implements runner.Agent.
func (Scaffold) Audience() view.Audience { return view.Audience{View: transcripts.Blind} }

// Next implements runner.Agent. A model that gives no usable reading forfeits, as it would for an unusable call.
func (a Scaffold) Next(ctx context.Context, p runner.Prompt) (runner.Move, error) {
	if err := ctx.Err(); err != nil {
		return runner.Move{}, err
	}
	l, err := a.listener(p)
	if err != nil {
		return runner.Move{}, err
	}
	hearing := l.earlierReadings(p, a.Actor())
	fresh, reprompts, err := l.read(ctx, p, unread(p, hearing))
	if err != nil {
		return runner.Move{}, err
	}
	kept := memory{Read: map[int][]reading{}}
	for turn, wants := range fresh {
		hearing[turn], kept.Read[turn] = wants, readingsOf(wants)
	}
	planned := newPlan(p, l.recallWith(p, hearing))
	move := decide(planned, p)
	move.Grid, move.Reprompts = planned.news(p), reprompts
	if len(fresh) > 0 {
		move.Memory, err = json.Marshal(kept)
	}
	p.Draft(move)
	return move, err
}

// Specify implements runner.Specifier. It is too late to forfeit, so words that cannot be read are left out.
func (a Scaffold) Specify(ctx context.Context, p runner.Prompt) ([]transcripts.Wish, error) {
	l, err := a.listener(p)
	if err != nil {
		return nil, err
	}
	hearing := l.earlierReadings(p, a.Actor())
	fresh, _, err := l.read(ctx, p, unread(p, hearing))
	if err != nil && !errors.As(err, new(runner.Forfeit)) {
		return nil, err
	}
	maps.Copy(hearing, fresh)
	return l.recallWith(p, hearing).wishes(p), ctx.Err()
}

// memory is what a move keeps: the readings that were made for it, by turn, with the history's under 0.
type memory struct {
	Read map[int][]reading `json:"read"`
}

// earlierReadings gathers self's readings. One that the catalogue cannot place is left to be read again.
func (l listener) earlierReadings(p runner.Prompt, self transcripts.Actor) Hearing {
	hearing := Hearing{}
	for _, turn := range p.Turns {
		var kept memory
		if !recalls(self, turn.By, turn.Memory, &kept) {
			continue
		}
		for number, readings := range kept.Read {
			if wants, err := l.resolveAll(p, readings); err == nil && number < turn.Number {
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
	Text     string `json:"said"`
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
