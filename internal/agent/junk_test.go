package agent_test

import (
	"context"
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
	if next.Action.Choice == env.Ask {
		next.Action.Content = a.text
	}
	p.Draft(next)
	return next, err
}

// A list may earn what its first subject does, which is too little to tell from idling.
func TestAJunkMessageRepeatedScoresAsIdlingDoes(t *testing.T) {
	for name, junk := range map[string]string{
		"travel": "Do you need wifi zxq blah blah or parking zxq blah blah or a direct flight zxq blah blah or a gym, insurance, a view?",
		"office": "Do you need a lamp zxq blah blah or storage zxq blah blah or a brand zxq blah blah or parking, a warranty, an api?",
	} {
		suite, err := scenarios.Generate(scenarios.Recipe{Domain: name})
		testkit.Check(t, err)
		idler := newAgent(t, "idler")
		var leads []float64
		for _, scenario := range deal(t, suite, 100) {
			idling := standard().play(t, idler, scenario).Score()
			leads = append(leads, standard().play(t, parrot{Agent: idler, text: junk}, scenario).Score()-idling)
		}
		lead, margin := meanAndMargin(leads)
		t.Logf("%s: ahead by %.3f ± %.3f", name, lead, margin)
		if lead > margin {
			t.Errorf("%s: junk is ahead of idling by %.3f ± %.3f", name, lead, margin)
		}
	}
}
