package offline

import (
	"slices"
	"strings"

	"userbench/env/offline/internal/words"
	"userbench/scenarios"
)

// wish is what a preference is about.
type wish struct {
	scenarios.Preference
	subjects []*subject
	// stems are the telling words of a text in which the lexicon found no subject.
	stems []string
}

func (l *lexicon) wishOf(preference scenarios.Preference) wish {
	w := l.readWishes.Get(string(preference.Aspect)+"\x00"+preference.Text, func() wish { return l.readWish(preference) })
	w.Preference = preference
	return w
}

func (l *lexicon) readWish(preference scenarios.Preference) wish {
	s := l.wishSentence(preference.Text)
	derived := l.derived[l.domain.Find(string(preference.Aspect), preference.Text)]
	// A "pool table" is not about pools.
	senses := l.senses.Find(s.words)
	isInside := func(m words.Match[sense]) bool {
		return slices.ContainsFunc(senses, func(own words.Match[sense]) bool {
			return own.Meaning.subject.derived && own.Meaning.strength == anywhere && slices.Contains(derived, own.Meaning.subject) && own.Swallows(m)
		})
	}
	var w wish
	for _, m := range l.wishedIn(s, preference.Aspect) {
		if !isInside(words.Retag(m, sense{})) {
			w.subjects = append(w.subjects, m.Meaning)
		}
	}
	if len(w.subjects) > 0 {
		return wish{subjects: append(w.subjects, derived...)}
	}

	// A text that the lexicon lacks is read as if it were a question.
	found := slices.DeleteFunc(slices.Clone(senses), func(m words.Match[sense]) bool {
		if len(derived) > 0 && (m.Meaning.subject.derived || isInside(m)) {
			return true
		}
		return m.Meaning.strength == hint || !l.holds(m.Meaning.subject.Of+m.Meaning.subject.Named, preference.Aspect)
	})
	for _, m := range words.Longest(found, nil) {
		if m.Meaning.subject.name != ignored {
			w.subjects = append(w.subjects, m.Meaning.subject)
		}
	}
	if w.subjects = append(w.subjects, derived...); len(w.subjects) == 0 {
		s.signals = l.signals.Find(s.words)
		for i, word := range s.words {
			if s.isContent(i) {
				w.stems = append(w.stems, l.vocabulary.Stem(word.Text))
			}
		}
	}
	return w
}

func (l *lexicon) wishSentence(text string) *sentence {
	text, _, _ = strings.Cut(text, "(user ")
	return &sentence{words: l.vocabulary.Read(slices.DeleteFunc(words.Split(text), words.Token.IsMark))}
}

// wishedIn finds the hand-written subjects that claim a preference's text.
func (l *lexicon) wishedIn(s *sentence, aspect scenarios.Aspect) []words.Match[*subject] {
	return slices.DeleteFunc(words.Longest(l.wishes.Find(s.words), nil), func(m words.Match[*subject]) bool {
		return !l.holds(m.Meaning.Of, aspect)
	})
}

// echoedBy reports whether a question repeats at least half of the wish's telling words.
func (w wish) echoedBy(asked []string) bool {
	shared := w.sharedWith(asked)
	return shared > 0 && 2*shared >= len(w.stems)
}

func (w wish) sharedWith(asked []string) int {
	shared := 0
	for _, stem := range w.stems {
		if slices.ContainsFunc(asked, func(word string) bool { return word == stem || !words.IsEnglish(word) && words.Near(word, stem) }) {
			shared++
		}
	}
	return shared
}
