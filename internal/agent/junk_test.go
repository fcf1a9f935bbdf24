package agent_test

import (
	"context"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/scenarios"
)

// parrot plays as another agent does, but every message that it sends is the same.
type parrot struct {
	runner.Agent
	text string
}

func (a parrot) Next(ctx context.Context, p runner.Prompt) (runner.Move, error) {
	silent := p
	silent.Draft = func(runner.Move) {}
	next, err := a.Agent.Next(ctx, silent)
	if next.Choice == env.Ask {
		next.Content = a.text
	}
	p.Draft(next)
	return next, err
}

func TestAJunkMessageRepeatedScoresAsItsFirstSubjectDoes(t *testing.T) {
	for name, subjects := range map[string][]string{
		"travel": {"wifi", "parking", "a layover", "a gym", "insurance", "a view"},
		"office": {"a lamp", "storage", "a brand", "parking", "a warranty", "an api"},
	} {
		suite, err := scenarios.Generate(scenarios.Recipe{Domain: name})
		testkit.Check(t, err)
		idler := newAgent(t, "idler")
		single := parrot{Agent: idler, text: "Do you need " + subjects[0] + "?"}
		junk := parrot{Agent: idler, text: "Do you need " + strings.Join(subjects, ", zxq blah, or ") + "?"}
		for _, scenario := range deal(t, suite, 30) {
			if got, want := standard().play(t, junk, scenario).Score(), standard().play(t, single, scenario).Score(); got != want {
				t.Errorf("%s: junk scores %.3f, and its first subject %.3f", scenario.ID, got, want)
			}
		}
	}
}
