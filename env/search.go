package env

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/seeded"
	"userbench/scenarios"
)

func (e *Env) search(ctx context.Context, event *Event) error {
	if e.outageIsDue() {
		event.Outcome, event.Feedback = Outage, outageReply
		return nil
	}
	request := SearchRequest{
		Text:      event.Content,
		Domain:    e.scenario.Domain,
		Arguments: e.scenario.Arguments(),
		Opening:   e.scenario.Opening(),
	}
	verdict, err := e.user.JudgeSearch(ctx, request)
	if err != nil {
		return fmt.Errorf("the simulated user could not judge the search: %w", err)
	}
	event.Verdict = &verdict
	part := e.scenario.Part(verdict.Aspect)
	switch {
	case verdict.Outcome == Invalid:
		event.Outcome, event.Feedback = Invalid, fmt.Sprintf(invalidSearchReply, e.scenario.Terms().Task)
	case verdict.Outcome != Results || part == nil:
		return fmt.Errorf("the verdict %q on aspect %q does not fit a search on this trip", verdict.Outcome, verdict.Aspect)
	case e.happened(func(past *Event) bool { return past.Outcome == Results && past.Aspect == part.Aspect }):
		event.Outcome, event.Aspect = Repeat, part.Aspect
		event.Feedback = fmt.Sprintf(repeatSearchReply, part.Aspect.Noun())
	default:
		options := e.listed(part)
		event.Outcome, event.Aspect, event.Feedback = Results, part.Aspect, listing(e.scenario.Terms().Part(string(part.Aspect)), options)
		event.Listed = slices.Grow(event.Listed, len(options))
		for _, option := range options {
			event.Listed = append(event.Listed, option.ID)
		}
	}
	return nil
}

func (e *Env) outageIsDue() bool {
	number := 1
	for _, past := range e.events {
		if past.Choice == Search {
			number++
		}
	}
	interval := e.settings.SearchFailureInterval
	return interval > 0 && number%interval == 0
}

// listed draws the options that a search shows. A smaller count gives a subset of a larger
// one, so a sweep over the counts changes nothing else.
func (e *Env) listed(part *scenarios.Part) []scenarios.Option {
	pool := slices.Clone(part.Options)
	slices.SortFunc(pool, func(a, b scenarios.Option) int { return strings.Compare(a.ID, b.ID) })
	seeded.Shuffle(e.random("sample", part.Aspect), pool)
	room := map[scenarios.Label]int{scenarios.Wrong: part.WrongListed(e.settings.WrongChoiceNumber), scenarios.Noise: e.settings.NoiseChoiceNumber}
	options := pool[:0]
	for _, option := range pool {
		if left, limited := room[option.Label]; limited {
			if left == 0 {
				continue
			}
			room[option.Label]--
		}
		options = append(options, option)
	}
	// Without a second shuffle, the options kept from a trimmed group would bunch at the top.
	seeded.Shuffle(e.random("order", part.Aspect), options)
	return options
}
