package llm

import (
	"encoding/json"
	"strings"

	"userbench/env"
)

// WithoutListing keeps of a search's results only the sentence that says what was found.
func WithoutListing(choice env.Choice, feedback string) string {
	if heading, _, listed := strings.Cut(feedback, "\n"); listed && choice == env.Search {
		sentence, _, _ := strings.Cut(heading, ".")
		return sentence + "."
	}
	return feedback
}

// Clip keeps both ends, since a long message tends to end with its question.
func Clip(text string, length int) string {
	runes := []rune(text)
	if len(runes) <= length {
		return text
	}
	return string(runes[:length/2]) + " … " + string(runes[len(runes)-length/2:])
}

// Quote makes text a JSON string on one line, which nothing inside can close. It also escapes "<",
// because some servers read a chat template's markers, such as <|im_end|>, inside a message.
func Quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.ReplaceAll(strings.TrimSpace(quoted.String()), "<", `\u003c`)
}

// QuoteIfAny leaves a blank text empty, so that a template can test for it.
func QuoteIfAny(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return Quote(text)
}
