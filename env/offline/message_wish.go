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
	var w wish
	text, _, _ := strings.Cut(preference.Text, "(user ")
	tokens := slices.DeleteFunc(words.Split(text), words.Token.IsMark)
	s := &sentence{words: l.vocabulary.Read(tokens)}
	for _, m := range words.Longest(l.wishes.Find(s.words), nil) {
		if holds(m.Meaning.Of, preference.Aspect) {
			w.subjects = append(w.subjects, m.Meaning)
		}
	}
	if len(w.subjects) > 0 {
		return w
	}

	// A text that the lexicon lacks is read as if it were a question.
	found := slices.DeleteFunc(l.senses.Find(s.words), func(m words.Match[sense]) bool {
		return m.Meaning.strength == hint || !holds(m.Meaning.subject.Of+m.Meaning.subject.Named, preference.Aspect)
	})
	for _, m := range words.Longest(found, nil) {
		if m.Meaning.subject.name != ignored {
			w.subjects = append(w.subjects, m.Meaning.subject)
		}
	}
	if len(w.subjects) == 0 {
		s.signals = l.signals.Find(s.words)
		for i, word := range s.words {
			if s.isContent(i) {
				w.stems = append(w.stems, l.vocabulary.Stem(word.Text))
			}
		}
	}
	return w
}

func (w wish) isAbout(m mention, s *subject) bool {
	return slices.Contains(m.aspects, w.Aspect) && slices.Contains(w.subjects, s)
}

// echoedBy reports whether a question repeats at least half of the wish's telling words.
func (w wish) echoedBy(asked []string) bool {
	shared := 0
	for _, stem := range w.stems {
		if slices.ContainsFunc(asked, func(word string) bool { return word == stem || !words.IsEnglish(word) && words.Near(word, stem) }) {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(w.stems)
}
