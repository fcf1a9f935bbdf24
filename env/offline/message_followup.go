package offline

import (
	"slices"

	"userbench/env"
)

// isFollowUp reports whether a message only carries the last question to another aspect: "And for the desk?".
func (r *reading) isFollowUp() bool {
	if len(r.asked) == 0 || !r.named {
		return false
	}
	for _, s := range r.sentences {
		if s.isQuestion() && (!s.has(likewise) || !s.isBare()) {
			return false
		}
	}
	return true
}

// isBare reports whether the asking part holds nothing but an aspect's name and the words of a follow-up.
func (s *sentence) isBare() bool {
	named, next := 0, 0
	for i, word := range s.words {
		for ; next < len(s.names) && s.names[next].Start <= i; next++ {
			named = max(named, s.names[next].End)
		}
		if s.roles[i] == asking && word.IsWord() && i >= named && s.length(likewiseWord, i) == 0 && s.length(filler, i) == 0 {
			return false
		}
	}
	return true
}

// repeated returns what the question before a follow-up asks when it is put to the follow-up's aspect.
func (r *reading) repeated(l *lexicon, history []env.Exchange) []mention {
	// Each other aspect may have had its own follow-up since.
	for _, past := range slices.Backward(history[max(0, len(history)-len(l.all)):]) {
		if past.Action.Choice != env.Ask {
			break
		}
		before := l.read(past.Action.Content, r.trip, r.open, "")
		if before.isDump() || !slices.ContainsFunc(before.sentences, (*sentence).isQuestion) {
			break
		}
		if before.isFollowUp() {
			continue
		}
		moved := &reading{parts: l.parts, trip: r.trip, open: r.open, sentences: before.sentences, touched: map[*subject]bool{}, topic: r.asked, named: true, moved: true}
		for i := range moved.sentences {
			moved.findMentions(l, i, nil)
		}
		return slices.DeleteFunc(moved.subjects(l), func(m mention) bool { return m.guessed })
	}
	return nil
}
