package modeluser

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"userbench/env"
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
	data := searchData{Text: quote(request.Text), Opening: quoteIfAny(request.Opening)}
	for _, aspect := range slices.Sorted(maps.Keys(request.Arguments)) {
		part := searchPart{aspect, map[string]string{}}
		for name, value := range request.Arguments[aspect] {
			part.Arguments[name] = quote(value)
		}
		data.Parts = append(data.Parts, part)
	}
	return data
}

func messageDataOf(r env.MessageRequest) messageData {
	return messageData{quote(r.Text), r.Aspects, r.Answered, r.Focus, r.Hidden, r.Told, shortened(r.History)}
}

func replyDataOf(r env.ReplyRequest) replyData {
	data := replyData{Text: quote(r.Text), Opening: quoteIfAny(r.Opening), History: shortened(r.History), Preference: r.Preference, Volunteered: r.Volunteered}
	if r.Preference != nil {
		data.Keep = valueWords(*r.Preference)
	}
	return data
}

// shortened keeps the latest turns, and of a search's listing only the sentence that says what was found.
func shortened(history []env.Exchange) []exchange {
	var short []exchange
	for _, past := range history[max(0, len(history)-historyTurns):] {
		feedback := past.Feedback
		if heading, _, listed := strings.Cut(feedback, "\n"); listed && past.Action.Choice == env.Search {
			sentence, _, _ := strings.Cut(heading, ".")
			feedback = sentence + "."
		}
		short = append(short, exchange{past.Action.Choice, quote(clip(past.Action.Content)), quote(clip(feedback))})
	}
	return short
}

// clip keeps both ends, since a long message tends to end with its question.
func clip(text string) string {
	runes := []rune(text)
	if len(runes) <= historyLength {
		return text
	}
	return string(runes[:historyLength/2]) + " … " + string(runes[len(runes)-historyLength/2:])
}

// quote makes text a JSON string on one line, which nothing inside can close. It also escapes "<",
// because some servers read a chat template's markers, such as <|im_end|>, inside a message.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.ReplaceAll(strings.TrimSpace(quoted.String()), "<", `\u003c`)
}

func quoteIfAny(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return quote(text)
}
