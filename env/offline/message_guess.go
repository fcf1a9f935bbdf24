package offline

import (
	"slices"
	"strings"
	"unicode"

	"userbench/env"
	"userbench/env/offline/internal/words"
	"userbench/scenarios"
)

// readBack is a told preference that a guess names, with the words that name it.
type readBack struct {
	told  *scenarios.Preference
	place mention
}

// hearGuess ties a guess to the told preferences that it names, in any part.
// The topics that it adds have no mentions, so they reach nothing hidden.
func (l *lexicon) hearGuess(h *heard, message env.MessageRequest) {
	named := l.readBacks(message)
	if len(named) == 0 {
		return
	}
	namedBy := func(m mention) int {
		return slices.IndexFunc(named, func(b readBack) bool { return b.place.overlaps(m) })
	}
	if len(h.topics) > 0 && len(h.topics[0].mentions) > 0 {
		first := &h.topics[0]
		// In "so do you need wifi?" the question is a fresh one, and stays with its own part.
		if i := namedBy(first.mentions[0]); first.told == nil && i >= 0 && !first.mentions[0].in.has(request) {
			first.told = named[i].told
		}
		if first.told == nil || slices.ContainsFunc(h.asked, func(m mention) bool { return namedBy(m) < 0 }) {
			return
		}
		h.deferred = false
	} else if h.outcome == env.Vague {
		return
	} else {
		h.topics = nil
	}
	for _, b := range named {
		if !slices.ContainsFunc(h.topics, func(t topic) bool { return t.told == b.told }) {
			h.topics = append(h.topics, topic{aspect: b.told.Aspect, told: b.told})
		}
	}
}

func (m mention) overlaps(other mention) bool {
	return m.in == other.in && m.start < other.end && other.start < m.end
}

// readBacks finds the told preferences that a message names, by their subjects or else by their figures.
func (l *lexicon) readBacks(request env.MessageRequest) (named []readBack) {
	const most = 16
	r := reading{parts: l.parts, trip: request.Aspects}
	sentences := l.sentences(request.Text)
	for _, s := range sentences[:min(most, len(sentences))] {
		var parts []scenarios.Aspect
		for _, name := range r.aspectNames(s) {
			if !name.weak {
				parts = append(parts, name.aspects...)
			}
		}
		for _, m := range words.Longest(slices.Clone(s.senses[:min(most*most, len(s.senses))]), nil) {
			for i, p := range slices.Backward(request.Told) {
				fits := m.Meaning.strength != hint && (len(parts) == 0 || slices.Contains(parts, p.Aspect))
				if fits && slices.Contains(l.wishOf(p).subjects, m.Meaning.subject) {
					named = append(named, readBack{told: &request.Told[i], place: mention{in: s, start: m.Start, end: m.End}})
					break
				}
			}
		}
	}
	said := figures(request.Text)
	if len(said) == 0 || slices.ContainsFunc(sentences, func(s *sentence) bool { return s.has(month) || s.has(option) }) {
		return named
	}
	holdsFigures := func(p scenarios.Preference) bool {
		own := figures(p.Cue)
		return !slices.ContainsFunc(said, func(figure string) bool { return !slices.Contains(own, figure) })
	}
	if slices.ContainsFunc(named, func(b readBack) bool { return holdsFigures(*b.told) }) {
		return named
	}
	if i := slices.IndexFunc(request.Told, holdsFigures); i >= 0 {
		named = append(named, readBack{told: &request.Told[i]})
	}
	return named
}

func figures(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
}
