package env

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/domain"
	"userbench/scenarios"
)

const (
	outageReply        = "The search service is unavailable just now. Try the search again."
	invalidSearchReply = "That search found nothing. Search for one part of the %s, with its place and dates."
	repeatSearchReply  = "You already have the %s results, and they have not changed."
	missReply          = "I have no preference about that, beyond anything I've already told you. Ask me about something else."
	vagueReply         = "That's too broad for me to answer. Could you ask about something specific?"
	deferredReply      = "I'll take the rest one at a time."
	overBudgetReply    = "I have answered all the questions I have time for. Please choose with what you know."
	bestReply          = "%s is the best %s for me: it has everything I want, at the lowest price."
	correctReply       = "%s suits me, but it is not the cheapest %s that does."
	wrongReply         = "%s is not the right %s for me."
	closedReply        = "The %s is already chosen, and it cannot be changed."
	repeatAnswerReply  = "You have already suggested %s."
	malformedReply     = "Nothing was chosen. An answer is exactly one option id, for a part of this %s."
	finishedReply      = "The episode is finished."
)

// listing explains the fields that these options use, then gives the options as JSON lines.
func listing(part *domain.PartTerms, options []scenarios.Option) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Found %d %s options. Their fields:\n- id: what to answer with\n", len(options), domain.Words(part.Name))
	for _, field := range part.Fields {
		key := []byte(`"` + field.Key + `":`)
		if slices.ContainsFunc(options, func(o scenarios.Option) bool { return bytes.Contains(o.Fields, key) }) {
			fmt.Fprintf(&text, "- %s: %s\n", field.Key, field.Meaning)
		}
	}
	size := len(options)
	for _, option := range options {
		size += len(option.Fields)
	}
	text.Grow(size)
	for _, option := range options {
		text.WriteByte('\n')
		text.Write(option.Fields)
	}
	return text.String()
}
