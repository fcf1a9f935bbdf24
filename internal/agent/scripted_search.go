package agent

import (
	"regexp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/view"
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
		wordings, noun := searchWordings(p.Terms.Part(string(part.Aspect)), p.Trip[part.Aspect]), part.Aspect.Noun()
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

// searchWordings gives a search as the opening would ask for it, then as a list of fields.
func searchWordings(part *domain.PartTerms, arguments map[string]string) []string {
	value := func(name string) string { return clip(strings.TrimSpace(arguments[name])) }
	need, fields := part.Need, "Search: "+domain.Words(part.Name)
	for _, name := range part.Arguments() {
		if value(name) != "" {
			fields += "; " + domain.Words(name) + ": " + value(name)
			continue
		}
		// An argument that the data lacks goes with the word that leads to it.
		need = regexp.MustCompile(`( \w+ )?\{`+regexp.QuoteMeta(name)+`\}`).ReplaceAllString(need, "")
	}
	return []string{"Find " + domain.Fill(need, value), fields}
}

// clip keeps text from a scenario file short enough that a step built from it is always valid.
func clip(text string) string {
	const longest = 500
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "")
}
