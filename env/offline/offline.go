// Package offline is a simulated traveller that needs no model and no network.
// It works from the request's domain. It is deterministic and keeps no state, so any number of episodes can share one.
//
// The travel domain's words are fitted to testdata/set*.jsonl.gz. Never fit them to testdata/unseen.
package offline

import (
	"context"
	"slices"

	"userbench/env"
	"userbench/scenarios"
)

// Version changes whenever a verdict or a reply may change. Scores from different versions are not comparable.
const Version = "2"

type traveller struct{}

// New returns the offline traveller. Its methods fail only if the domain does not load, or its words have a fault.
func New() env.User { return traveller{} }

func (traveller) JudgeSearch(_ context.Context, request env.SearchRequest) (env.Verdict, error) {
	known, err := languageOf(request.Domain)
	if err != nil {
		return env.Verdict{}, err
	}
	g, err := known.grammar()
	if err != nil {
		return env.Verdict{}, err
	}
	return g.judgeSearch(request), nil
}

func (traveller) JudgeMessage(_ context.Context, request env.MessageRequest) (env.Verdict, error) {
	language, err := languageOf(request.Domain)
	if err != nil {
		return env.Verdict{}, err
	}
	l, err := language.lexicon()
	if err != nil {
		return env.Verdict{}, err
	}
	h, err := language.hear(request)
	if err != nil {
		return env.Verdict{}, err
	}
	return l.judge(h, request), nil
}

// focus is the aspect that a message is about unless it says otherwise.
func (known *language) focus(request env.MessageRequest) (scenarios.Aspect, error) {
	current := request.Focus
	// A search that met an outage was never judged, yet it shows what the player has moved on to.
	// The next message's verdict carries that aspect, so older searches need no second look.
	for _, past := range slices.Backward(request.History) {
		if past.Action.Choice == env.Ask {
			break
		}
		if past.Action.Choice != env.Search {
			continue
		}
		g, err := known.grammar()
		if err != nil {
			return "", err
		}
		if searched := g.searchedAspect(past.Action.Content, request.Aspects); searched != "" {
			current = searched
			break
		}
	}
	if slices.Contains(request.Answered, current) {
		return "", nil
	}
	return current, nil
}
