package modeluser

import (
	"maps"
	"slices"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/scenarios"
)

// The fields of these types are what a template can use, so docs/models.md lists them.
// Whatever was said is quoted before a template gets it, so a replaced prompt cannot undo the fence.

type searchData struct {
	Text, Opening string
	Parts         []searchPart
}

type searchPart struct {
	Aspect    scenarios.Aspect
	Arguments map[string]string
}

type messageData struct {
	Text              string
	Aspects, Answered []scenarios.Aspect
	Focus             scenarios.Aspect
	Hidden, Told      []scenarios.Preference
	History           []exchange
}

type replyData struct {
	Text, Opening string
	History       []exchange
	Preference    *scenarios.Preference
	Volunteered   bool
	Keep          []string
}

type exchange struct {
	Choice         env.Choice
	Text, Feedback string
}

const (
	historyTurns  = 30
	historyLength = 600
)

func searchDataOf(request env.SearchRequest) searchData {
	data := searchData{Text: llm.Quote(request.Text), Opening: llm.QuoteIfAny(request.Opening)}
	for _, aspect := range slices.Sorted(maps.Keys(request.Arguments)) {
		part := searchPart{Aspect: aspect, Arguments: map[string]string{}}
		for name, value := range request.Arguments[aspect] {
			part.Arguments[name] = llm.Quote(value)
		}
		data.Parts = append(data.Parts, part)
	}
	return data
}

func messageDataOf(r env.MessageRequest) messageData {
	return messageData{
		Text: llm.Quote(r.Text), Aspects: r.Aspects, Answered: r.Answered, Focus: r.Focus,
		Hidden: r.Hidden, Told: r.Told, History: shortened(r.History),
	}
}

func replyDataOf(r env.ReplyRequest) replyData {
	data := replyData{
		Text: llm.Quote(r.Text), Opening: llm.QuoteIfAny(r.Opening), History: shortened(r.History),
		Preference: r.Preference, Volunteered: r.Volunteered,
	}
	if r.Preference != nil {
		data.Keep = valueWords(*r.Preference)
	}
	return data
}

// shortened keeps the latest turns, and of a search's listing only the sentence that says what was found.
func shortened(history []env.Exchange) []exchange {
	var short []exchange
	for _, past := range history[max(0, len(history)-historyTurns):] {
		feedback := llm.WithoutListing(past.Action.Choice, past.Feedback)
		text := llm.Quote(clip(past.Action.Content))
		short = append(short, exchange{Choice: past.Action.Choice, Text: text, Feedback: llm.Quote(clip(feedback))})
	}
	return short
}

func clip(text string) string { return llm.Clip(text, historyLength) }
