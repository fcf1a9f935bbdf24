package play

import (
	"fmt"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
)

// AsksForHistory reports whether a line is /history. That is a command only in an episode that has one.
func AsksForHistory(s *view.Snapshot, line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	return s.History != "" && len(line) > len("/h") && strings.HasPrefix("/history", line)
}

// ModeRules is a paragraph on the history, the question budget and the specification, or none if the episode has none of them.
func ModeRules(s *view.Snapshot) []string {
	var rules []string
	if s.MaxQuestions > 0 {
		rules = append(rules, fmt.Sprintf("You may ask %s.", txt.Count(s.MaxQuestions, "question")))
	}
	if s.History != "" {
		rules = append(rules, "/history shows their earlier trips.")
	}
	if s.WithSpec {
		rules = append(rules, "At the end you list what they want, so take notes.")
	}
	if len(rules) == 0 {
		return nil
	}
	return []string{strings.Join(rules, " ")}
}

// SpecResult sums up a marked specification.
func SpecResult(s *view.Snapshot) string {
	right, preferences := 0, 0
	for _, wish := range s.Spec.Wishes {
		if wish.States != "" {
			right++
		}
	}
	for _, part := range s.Parts {
		preferences += len(part.Preferences)
	}
	return fmt.Sprintf("%d right of %d listed (precision), and %[1]d of %[3]s stated (recall)", right, len(s.Spec.Wishes), txt.Count(preferences, "preference"))
}

// WishResult says how a wish was marked.
func WishResult(wish view.Wish) string {
	switch {
	case wish.States == "":
		return "not one of their preferences, or listed twice"
	case wish.Lenient:
		return "right, though its value could not be checked"
	}
	return "right"
}

// PreferenceFacts says what the history and the specification had of a preference, in the debrief.
func PreferenceFacts(s *view.Snapshot, p view.Preference) []string {
	var facts []string
	if p.InHistory {
		facts = append(facts, "hinted at on an earlier trip")
	}
	switch {
	case s.Spec == nil:
	case p.Specified:
		facts = append(facts, "in the specification")
	default:
		facts = append(facts, "not in the specification")
	}
	return facts
}

// Unasked words a preference that never came out. One that the history had told was not missed.
func Unasked(p view.Preference) string {
	if p.InHistory {
		return "not asked"
	}
	return "missed"
}
