package offline

import (
	"slices"
	"strings"

	"userbench/scenarios"
)

// What a word of a message counts for, by where a told preference has it.
const (
	cueWord   = 1
	plainWord = 2
)

// toldOf keeps the told preferences of these parts, or all if none is named.
func (t *turn) toldOf(parts []scenarios.Aspect) []scenarios.Preference {
	return slices.DeleteFunc(slices.Clone(t.Message.Told), func(told scenarios.Preference) bool {
		return len(parts) > 0 && !slices.Contains(parts, told.Aspect)
	})
}

// recap repeats the cues as they were given, so that asking for it interprets nothing for the player.
func (t *turn) recap(parts []scenarios.Aspect) string {
	all := t.toldOf(parts)
	if len(all) == 0 {
		return t.say("nothing_told")
	}
	said := []string{t.say("summary")}
	for _, told := range all {
		said = append(said, told.Cue)
	}
	return strings.Join(said, " ")
}

// stateAll answers a player who reads several wishes back.
func (t *turn) stateAll(all []scenarios.Preference) string {
	said := []string{t.say("plain")}
	for _, told := range all {
		statement, _ := t.plainly(told)
		said = append(said, statement)
	}
	return strings.Join(said, " ")
}

// echoed lists the told preferences whose words the message uses, the closest and then the latest first.
func (t *turn) echoed(parts []scenarios.Aspect, least int) []scenarios.Preference {
	asked := t.tellingStems(t.Text)
	scores := map[string]int{}
	var found []scenarios.Preference
	for _, told := range slices.Backward(t.toldOf(parts)) {
		statement, _ := t.plainly(told)
		inCue, inStatement := t.tellingStems(told.Cue), t.tellingStems(statement)
		for stem := range asked {
			switch {
			case inStatement[stem] && statement != told.Cue:
				scores[told.Cue] += plainWord
			case inCue[stem]:
				scores[told.Cue] += cueWord
			}
		}
		if scores[told.Cue] >= least {
			found = append(found, told)
		}
	}
	slices.SortStableFunc(found, func(a, b scenarios.Preference) int { return scores[b.Cue] - scores[a.Cue] })
	return found
}

// tellingStems holds a text's numbers and content words, less the names of parts.
func (t *turn) tellingStems(text string) map[string]bool {
	stems := map[string]bool{}
	for _, s := range t.lexicon.sentences(text) {
		for i, word := range s.words {
			if word.IsNumber() || s.isContent(i) && s.aspectAt(i) == "" {
				stems[t.book.vocabulary.Stem(word.Text)] = true
			}
		}
	}
	return stems
}
