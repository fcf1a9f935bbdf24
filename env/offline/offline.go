// Package offline is a simulated traveller that needs no model and no network.
// It is deterministic and keeps no state, so any number of episodes can share one.
//
// Its lexicon is fitted to testdata/set*.jsonl.gz. Never fit it to testdata/unseen.
package offline

import (
	"context"
	"slices"

	"userbench/env"
	"userbench/scenarios"
)

// Version changes whenever a verdict or a reply may change. Scores from different versions are not comparable.
const Version = "1"

type traveller struct{}

// New returns the offline traveller. Its methods never fail.
func New() env.User { return traveller{} }

func (traveller) JudgeSearch(_ context.Context, request env.SearchRequest) (env.Verdict, error) {
	return judgeSearch(request), nil
}

func (traveller) JudgeMessage(_ context.Context, request env.MessageRequest) (env.Verdict, error) {
	known := request.Focus
	request.Focus = focus(request)
	verdict := judgeMessage(request)
	if verdict.Aspect == "" && request.Focus != known {
		verdict.Aspect = request.Focus
	}
	return verdict, nil
}

// focus is the aspect that a message is about unless it says otherwise.
func focus(request env.MessageRequest) scenarios.Aspect {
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
		if searched := searchedAspect(past.Action.Content, request.Aspects); searched != "" {
			current = searched
			break
		}
	}
	if slices.Contains(request.Answered, current) {
		return ""
	}
	return current
}
