package offline

import (
	"slices"
	"strings"

	"userbench/env/offline/internal/words"
)

// inPassing reports whether a question takes a phrase for granted and asks about something else.
func (s *sentence) inPassing(l *lexicon, m words.Match[placed]) bool {
	const phrase, clause = 3, 12
	subject := m.Meaning.subject
	switch {
	case s.roles[m.End-1] < leading:
		return false
	case s.proposes:
		return true
	case subject.Mild:
		return false
	case !subject.isAside() && s.length(thing, m.End) > 0 && !s.owns(l, subject, m.End):
		return true
	case m.Meaning.strength == hint:
		return s.endsAt(article, m.Start) && s.strays(l, subject, m.End, m.End+1)
	case m.Meaning.strength == local && m.End == m.Start+1 && s.endsAt(seeks, m.Start) && s.endsAt(article, m.Start) && s.isNoun(m.End) && s.strays(l, subject, m.End, m.End+1):
		return true
	case s.endsAt(setting, m.Start):
		return s.strays(l, subject, m.Start-clause, m.Start-2) || s.strays(l, subject, m.End+1, m.End+clause)
	case subject.Granted && s.endsAt(given, m.Start):
		at := s.find(article, max(0, m.Start-2-phrase), m.Start-2)
		return at >= 0 && !s.coordinated(at, m.Start) && s.strays(l, subject, m.Start-3, m.Start-2)
	case s.endsAt(demand, m.Start) && (s.length(equips, m.End) > 0 || s.aspectAt(m.End) != "" && s.length(equips, m.End+1) > 0):
		return s.strays(l, subject, m.End, m.End+2*phrase)
	case subject.Granted && s.endsAt(demand, m.Start) && s.length(weighs, m.Start-2) == 0:
		return s.strays(l, subject, m.End, m.End+phrase) && s.find(conjunction, m.End, m.End+clause) < 0
	}
	return false
}

// isNoun guesses, from its form alone, whether the word at i could be what the word before it describes.
func (s *sentence) isNoun(i int) bool {
	if i == len(s.words) || !words.IsEnglish(s.words[i].Text) || s.length(generic, i) > 0 {
		return false
	}
	return !slices.ContainsFunc([]string{"ed", "ing", "ly"}, func(ending string) bool { return strings.HasSuffix(s.words[i].Text, ending) })
}

// strays reports whether words[from:to] asks about something concrete that does not go with a subject.
func (s *sentence) strays(l *lexicon, subject *subject, from, to int) bool {
	for i := max(0, from); i < min(len(s.words), to); i++ {
		if s.roles[i] == asking && s.isContent(i) && !s.owns(l, subject, i) {
			return true
		}
	}
	return false
}

// owns reports whether the word at i is one of a subject's clues, or part of one of its phrases.
func (s *sentence) owns(l *lexicon, subject *subject, i int) bool {
	const reach = 12
	from, _ := slices.BinarySearchFunc(s.senses, i-reach, func(m words.Match[sense], at int) int { return m.Start - at })
	for _, m := range s.senses[from:] {
		if m.Start > i {
			break
		}
		if m.Uses(i) && (m.Meaning.subject == subject || slices.Contains(subject.covered, m.Meaning.subject)) {
			return true
		}
	}
	return slices.ContainsFunc(l.clues.Find(s.words[i:i+1]), func(m words.Match[clue]) bool { return m.Meaning.subject == subject })
}

// seeksOther reports whether a question asks for a thing of its own, and not about a subject that came before it.
func (r *reading) seeksOther(l *lexicon, subject *subject) bool {
	for _, s := range r.sentences {
		for _, m := range s.signals {
			if m.Meaning == seeks && s.strays(l, subject, m.End, m.End+1) {
				return true
			}
		}
	}
	return false
}

// isProposal reports whether a sentence offers to book one option, which its other words only describe.
func (s *sentence) isProposal() bool {
	return s.asks(proposal) && s.has(option) && !s.has(choice)
}

// narrates reports whether a fragment says more than a terse question would: "the good ones sell out early",
// "removing those with stairs", "patio saved".
func (s *sentence) narrates() bool {
	if len(s.words) > terse || len(s.senses) == 0 || s.has(choice) || s.has(wishful) || s.has(open) {
		return false
	}
	loose, listed := 0, s.coordinated(0, len(s.words))
	for i, word := range s.words {
		if !s.isContent(i) || !words.IsEnglish(word.Text) || slices.ContainsFunc(s.senses, func(m words.Match[sense]) bool { return m.Uses(i) }) {
			continue
		}
		if i == 0 && strings.HasSuffix(word.Text, "ing") || (i == 0 || i == len(s.words)-1) && strings.HasSuffix(word.Text, "ed") {
			return true
		}
		loose++
	}
	return loose > 1 && !listed
}
