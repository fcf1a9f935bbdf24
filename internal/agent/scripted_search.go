package agent

import (
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/scenarios"
)

// triesPerWording gets a wording past an outage: two searches in a row both meet one only if all searches do.
const triesPerWording = 2

// search returns the next search, or reports false once every open part is listed or given up on.
func search(p runner.Prompt) (runner.Move, bool) {
	var first, retries []runner.Move
	for _, part := range openParts(p) {
		if listed(part) {
			continue
		}
		wordings, noun := searchWordings(part.Aspect, p.Trip[part.Aspect]), part.Aspect.Noun()
		switch tries := countSearches(p.Turns, wordings); {
		case tries == 0:
			first = append(first, move(env.Search, wordings[0], "I need to see the %s options.", noun))
		case tries >= triesPerWording*len(wordings):
		case tries%triesPerWording == 0:
			retries = append(retries, move(env.Search, wordings[tries/triesPerWording], "The %s search keeps failing, so I'll word it another way.", noun))
		default:
			retries = append(retries, move(env.Search, wordings[tries/triesPerWording], "The %s search failed. It may have been an outage, so I'll try again.", noun))
		}
	}
	// A stubborn search must not take the turn that another part needs for its first.
	if len(retries) > 0 && spareTurns(p) > len(first) {
		return retries[0], true
	}
	if len(first) > 0 {
		return first[0], true
	}
	return runner.Move{}, false
}

func countSearches(turns []view.Turn, wordings []string) int {
	count := 0
	for _, turn := range turns {
		if turn.Choice == env.Search && slices.Contains(wordings, turn.Content) {
			count++
		}
	}
	return count
}

var argumentWords = []struct{ key, inSentence, asField string }{
	{"origin", "from", "origin"},
	{"destination", "to", "destination"},
	{"city", "in", "city"},
	{"date", "on", "date"},
	{"date_start", "from", "start date"},
	{"date_end", "to", "end date"},
}

// searchWordings gives a search as a sentence, then as a list of fields.
func searchWordings(aspect scenarios.Aspect, arguments map[string]string) []string {
	sentence, fields := "Find "+aspect.Noun()+" options", "Search: "+aspect.Noun()
	for _, argument := range argumentWords {
		if value := strings.TrimSpace(arguments[argument.key]); value != "" {
			sentence += " " + argument.inSentence + " " + clip(value)
			fields += "; " + argument.asField + ": " + clip(value)
		}
	}
	return []string{sentence, fields}
}

// clip keeps text from a scenario file short enough that a step built from it is always valid.
func clip(text string) string {
	const longest = 500
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "")
}
