package agent

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/seeded"
	"userbench/internal/view"
	"userbench/transcripts"
)

// scriptVersion changes whenever any of the agents may move differently.
const scriptVersion = "2"

// ScriptNames lists the agents.
func ScriptNames() []string {
	return []string{"random", "cheapest", "idler", "asker", "buddy", "oracle"}
}

// NeedsExactCues reports whether the agent with this name recognises a cue only word for word.
func NeedsExactCues(name string) bool { return name == "idler" || name == "asker" || name == "buddy" }

// NewScript returns the agent with this name. builtin says whether it will play a generated suite,
// and catalogPaths extend the default domain for scenarios that carry none.
func NewScript(name string, catalogPaths []string, builtin bool) (runner.Agent, error) {
	a := script{name: strings.ToLower(strings.TrimSpace(name)), audience: view.Audience{View: transcripts.Blind}}
	if !slices.Contains(ScriptNames(), a.name) {
		return nil, fmt.Errorf("there is no scripted agent %q; use one of %s", name, strings.Join(ScriptNames(), ", "))
	}
	if NeedsExactCues(a.name) && !builtin {
		return nil, fmt.Errorf("%s understands only the built-in suite's cues; drop --data (or data in your config), or use random, cheapest or oracle, or a model with --scaffold buddy", a.name)
	}
	if a.name == "oracle" {
		a.audience = view.Audience{View: transcripts.Open, Spectator: true}
	}
	var err error
	if a.library, err = newLibrary(catalogPaths, builtin); err != nil {
		return nil, err
	}
	return a, nil
}

// strategy is what tells one agent from another. Searching and keeping to the budget are common to all.
type strategy interface {
	// ask returns a question, if there is one worth a spare turn.
	ask(p runner.Prompt) (runner.Move, bool)
	// answer names an option that has not been tried, if there is one.
	answer(p runner.Prompt, part *view.Part) (runner.Move, bool)
}

type script struct {
	name     string
	audience view.Audience
	library  *library
}

func (a script) strategy(p runner.Prompt) (strategy, error) {
	all, err := a.library.subjectsFor(p)
	if err != nil {
		return nil, err
	}
	switch a.name {
	case "cheapest":
		return cheapest{all.catalog}, nil
	case "idler":
		return idler{asker{all}}, nil
	case "asker":
		return asker{all}, nil
	case "buddy":
		return newPlan(p, all.recall(p)), nil
	case "oracle":
		return oracle{all.catalog}, nil
	}
	return random{}, nil
}

func (a script) Actor() transcripts.Actor {
	return transcripts.Actor{Kind: transcripts.Script, Name: a.name, Version: scriptVersion}
}

func (a script) Audience() view.Audience { return a.audience }

func (a script) Next(ctx context.Context, p runner.Prompt) (runner.Move, error) {
	if err := ctx.Err(); err != nil {
		return runner.Move{}, err
	}
	s, err := a.strategy(p)
	if err != nil {
		return runner.Move{}, err
	}
	next := decide(s, p)
	p.Draft(next)
	if planned, ok := s.(*plan); ok {
		next.Grid = planned.news(p)
	}
	return next, nil
}

func decide(s strategy, p runner.Prompt) runner.Move {
	if spareTurns(p) > 0 {
		if next, ok := search(p); ok {
			return next
		}
		if p.QuestionsLeft() > 0 {
			if next, ok := s.ask(p); ok {
				return next
			}
		}
	}
	for _, part := range answerOrder(p) {
		if next, ok := s.answer(p, part); ok {
			return next
		}
	}
	return move(env.Finish, "", "I have nothing left to try.")
}

func move(choice env.Choice, content, thought string, details ...any) runner.Move {
	return runner.Move{Action: env.Action{Choice: choice, Content: content}, Thought: fmt.Sprintf(thought, details...)}
}

// stream is keyed by the opening because a blind player is not told the scenario's id.
func stream(p runner.Prompt, purpose string, part *view.Part) *rand.Rand {
	return seeded.New(p.Seed, p.Opening, purpose, part.Aspect)
}
