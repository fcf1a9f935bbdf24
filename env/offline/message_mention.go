package offline

import (
	"slices"

	"userbench/env/offline/internal/words"
	"userbench/scenarios"
)

// mention is a subject found in a message, with the aspects that it may be about.
type mention struct {
	sense
	aspects  []scenarios.Aspect
	role     role
	sentence int
	// in.words[start:end] are its words. described is set if they are only the first of its clues.
	in         *sentence
	start, end int
	described  bool
	// qualified is set if it shares words with a narrower phrase, as "which desk" does in "which desk lamp".
	qualified bool
	// guessed is set if nothing in the conversation pointed to its aspect.
	guessed bool
}

// reading is a message worked through in the light of its trip.
type reading struct {
	*parts
	// trip holds the trip's aspects, and open those that have no answer yet.
	trip, open []scenarios.Aspect
	focus      scenarios.Aspect
	sentences  []*sentence
	mentions   []mention
	// touched holds every subject in the asking parts, however slight its part in the question.
	touched map[*subject]bool
	// topic is what the message was last about, and named is set if the message itself said so.
	topic []scenarios.Aspect
	named bool
	// asked is what the last question named, if anything.
	asked []scenarios.Aspect
	// moved is set if the message is being put to the topic, whatever aspect it named.
	moved bool
	// passed is set if a question held a subject only in passing.
	passed bool
}

func (l *lexicon) read(text string, trip, open []scenarios.Aspect, focus scenarios.Aspect) *reading {
	r := &reading{parts: l.parts, trip: trip, open: open, focus: focus, sentences: l.sentences(text), touched: map[*subject]bool{}}
	if focus != "" {
		r.topic = []scenarios.Aspect{focus}
	}
	for i, s := range r.sentences {
		names := r.aspectNames(s)
		r.findMentions(l, i, names)
		r.follow(s, names)
	}
	return r
}

type naming struct {
	aspects  []scenarios.Aspect
	from, to int
	// weak is set on a word that only suggests its aspects, and exact on one that can mean just one.
	weak, exact bool
}

func (r *reading) aspectNames(s *sentence) []naming {
	var names []naming
	for _, m := range s.names {
		aspects := r.among(r.trip, m.Meaning.prefixes)
		if len(aspects) == 0 && !m.Meaning.weak {
			// A question about a part that the scenario lacks is about nothing else.
			aspects = r.among(r.all, m.Meaning.prefixes)
		}
		if len(aspects) > 0 {
			names = append(names, naming{aspects, m.Start, m.End, m.Meaning.weak, !m.Meaning.weak && len(m.Meaning.prefixes) == 1})
		}
	}
	s.settle(names)
	return names
}

// settle lets an exact name decide what a loose one, such as "the room", means in the same sentence, whatever the topic was.
func (s *sentence) settle(names []naming) {
	for i, name := range names {
		if len(name.aspects) == 1 {
			continue
		}
		best := len(s.words)
		for _, other := range nearby(names, name.from) {
			distance := max(other.from-name.to, name.from-other.to)
			if other.exact && s.roles[other.from] != recapping && slices.Contains(name.aspects, other.aspects[0]) && distance < best {
				names[i].aspects, best = other.aspects, distance
			}
		}
	}
}

// follow moves the topic to the aspect that a sentence named last, outside a recap.
func (r *reading) follow(s *sentence, names []naming) {
	for _, name := range names {
		if s.roles[name.from] == recapping || name.weak && (r.named || len(r.topic) > 0 && s.roles[name.from] != asking) {
			continue
		}
		r.topic, r.named = r.narrow(name.aspects), r.named || !name.weak
		if s.roles[name.from] >= leading {
			r.asked = r.topic
		}
	}
}

// narrow lets the topic settle a name such as "the room", which fits two aspects.
func (r *reading) narrow(aspects []scenarios.Aspect) []scenarios.Aspect {
	if len(r.topic) == 1 && slices.Contains(aspects, r.topic[0]) {
		return r.topic
	}
	return aspects
}

// fit ranks the evidence that ties a phrase to an aspect, best first.
type fit int

const (
	byName fit = iota
	bySuggestion
	byTopic
	byElimination
	offTrip
	noFit
)

type placed struct {
	sense
	aspects []scenarios.Aspect
	fit     fit
}

func (r *reading) findMentions(l *lexicon, index int, names []naming) {
	s := r.sentences[index]
	var found []words.Match[placed]
	for _, m := range s.senses {
		// Put to the desk, "laptop brand" must give way to "brand".
		if r.moved && s.aspectAt(m.Start) != "" && len(r.among(r.topic, m.Meaning.subject.Of)) == 0 {
			continue
		}
		if aspects, fit := r.place(s, m, names); fit != noFit {
			found = append(found, words.Retag(m, placed{m.Meaning, aspects, fit}))
		}
	}
	found = words.Longest(found, func(long, short placed) bool { return long.strength != hint || short.strength == hint })
	for i, m := range found {
		if m.Meaning.subject.name == ignored || outranked(found, i) || s.borrows(found, i) {
			continue
		}
		if s.roles[m.End-1] == asking {
			r.touched[m.Meaning.subject] = true
		}
		if s.inPassing(l, m) {
			r.passed = true
		} else if !s.isDetail(found, i) {
			r.mentions = append(r.mentions, mention{
				sense: m.Meaning.sense, aspects: m.Meaning.aspects, role: s.roles[m.End-1], sentence: index,
				in: s, start: m.Start, end: m.End, qualified: qualified(found, i), guessed: m.Meaning.fit >= byElimination,
			})
		}
	}
}

// ignored is the subject of phrases that only look like another's, such as "on board with".
const ignored = "nothing"

// outranked reports whether the same words have another sense that suits the conversation better.
func outranked(found []words.Match[placed], i int) bool {
	m := found[i]
	for i > 0 && found[i-1].Start == m.Start {
		i--
	}
	for ; i < len(found) && found[i].Start == m.Start; i++ {
		if other := found[i]; other.End == m.End && other.Meaning.fit < m.Meaning.fit && (other.Meaning.strength != hint || m.Meaning.strength == hint) {
			return true
		}
	}
	return false
}

// borrows reports whether a derived phrase's only telling word ends the one before it: "an audit log in the plan".
func (s *sentence) borrows(found []words.Match[placed], i int) bool {
	const reach = 8
	m := found[i]
	if !m.Meaning.subject.derived || m.End != m.Start+2 || s.isContent(m.Start+1) {
		return false
	}
	return slices.ContainsFunc(found[max(0, i-reach):i], func(other words.Match[placed]) bool {
		return other.Start < m.Start && other.End == m.Start+1
	})
}

// isDetail reports whether a phrase only adds detail to a neighbour, which is the real question:
// "a dishwasher in the kitchen" is not about having a kitchen, nor "French wine" about cuisine.
func (s *sentence) isDetail(found []words.Match[placed], i int) bool {
	const reach = 8
	m := found[i]
	for _, other := range found[max(0, i-reach):min(len(found), i+reach)] {
		head := other.Meaning
		if head.strength == hint || head.subject == m.Meaning.subject || head.subject.name == ignored || head.fit > byTopic {
			continue
		}
		overlaps := other.Start == m.End-1 && other.Start > m.Start && other.End > m.End && head.subject.isAside()
		if (other.Start == m.End || overlaps) && head.strength == anywhere && m.Meaning.strength != anywhere {
			return true
		}
		// "The" takes a thing for granted: "a booster for the SUV", "wifi in your suite".
		if other.End < m.Start && !head.subject.Mild && head.subject.Covers == "" && s.endsAt(given, m.Start) && m.Start-other.End <= 4 && s.roles[other.Start] == s.roles[m.Start] && !s.coordinated(other.End, m.Start) {
			return true
		}
		// "A brand of toiletries" is about toiletries.
		if other.Start == m.End+1 && s.words[m.End].Text == "of" && m.Meaning.strength != anywhere && head.subject.isAside() {
			return true
		}
		// A mild word just before a plain one only counts it: "how many bedrooms".
		counted := head.subject.Mild && other.End == m.Start && m.Meaning.strength == anywhere
		stray := m.Meaning.fit == byElimination && !counted
		if !stray && !head.subject.isAside() {
			continue
		}
		switch {
		case other.Start == m.End && m.Meaning.strength != anywhere:
			return true
		case other.End > m.Start || m.Start-other.End > reach || s.coordinated(other.End, m.Start):
		case stray, m.Meaning.strength != anywhere, s.endsAt(link, m.Start):
			return true
		}
	}
	return false
}

func qualified(found []words.Match[placed], i int) bool {
	m := found[i]
	for _, other := range found[i+1:] {
		if other.Start >= m.End {
			break
		}
		if other.Start > m.Start && other.End > m.End && other.Uses(m.End-1) && other.Meaning.strength != hint && other.Meaning.subject.Covers == "" {
			return true
		}
	}
	return false
}

// place works out which aspect a phrase is about.
func (r *reading) place(s *sentence, m words.Match[sense], names []naming) ([]scenarios.Aspect, fit) {
	subject := m.Meaning.subject
	var nearest []scenarios.Aspect
	best, fit, namedOther, placedElsewhere := 0, noFit, false, false
	assigned := false
	for _, name := range nearby(names, m.Start) {
		if s.roles[name.from] == recapping && s.roles[m.End-1] != recapping {
			continue
		}
		prefixes := subject.Of + subject.Named
		if name.weak {
			// "Dinner" in "cook dinner" suggests nothing, and no suggestion beats an aspect just named.
			if m.Uses(name.from) || r.named && (m.Meaning.strength != anywhere || len(r.among(r.topic, subject.Of)) > 0) {
				continue
			}
			prefixes = subject.Of
		}
		aspects := r.among(name.aspects, prefixes)
		// In "a laptop stand", the laptop is no part of the question.
		if len(aspects) == 0 && subject.derived && m.Uses(name.from) && m.End-m.Start > name.to-name.from {
			continue
		}
		if len(aspects) == 0 {
			alternative := s.find(conjunction, min(name.to, m.End), max(name.from, m.Start)) >= 0
			namedOther = namedOther || !name.weak && s.roles[name.from] >= leading && !alternative
			placedElsewhere = placedElsewhere || !name.weak && name.from >= m.End && name.from <= m.End+2 && s.endsAt(link, name.from) && !subject.Roams
			assigned = assigned || s.roles[name.from] >= leading && !alternative && s.isOwner(name, m.Start)
			continue
		}
		distance, kind := max(name.from-m.End, m.Start-name.to, 0), byName
		if name.weak {
			distance, kind = distance+1000, bySuggestion
		}
		if s.roles[name.from] != s.roles[m.End-1] {
			distance += 100
		}
		if nearest == nil || distance < best {
			nearest, best, fit = r.narrow(aspects), distance, kind
		}
	}
	needsContext := m.Meaning.strength != anywhere
	switch {
	case needsContext && namedOther && fit != byName:
		return nil, noFit
	case subject.derived && assigned && nearest == nil:
		return nil, noFit
	case nearest != nil:
		return nearest, fit
	}
	if aspects := r.among(r.topic, subject.Of+subject.Named); r.moved && len(aspects) > 0 {
		return aspects, byName
	}
	if aspects := r.among(r.topic, subject.Of); len(aspects) > 0 {
		return aspects, byTopic
	}
	if needsContext && len(r.topic) > 0 {
		return nil, noFit
	}
	if placedElsewhere {
		return nil, offTrip
	}
	for _, pool := range [][]scenarios.Aspect{r.open, r.trip} {
		if aspects := r.among(pool, subject.Of); len(aspects) > 0 {
			return aspects, byElimination
		}
	}
	if needsContext {
		return nil, noFit
	}
	return nil, offTrip
}

// isOwner reports whether a name says whose the phrase at a word is: "for the desk", "desk warranty".
func (s *sentence) isOwner(name naming, phrase int) bool {
	if name.weak {
		return s.endsAt(given, name.from)
	}
	return name.to == phrase || s.endsAt(link, name.from) || name.from > 0 && slices.Contains([]string{"the", "your"}, s.words[name.from-1].Text)
}

// nearby bounds the work on a sentence that names aspects thousands of times.
func nearby(names []naming, at int) []naming {
	const reach = 6
	i, _ := slices.BinarySearchFunc(names, at, func(n naming, at int) int { return n.from - at })
	return names[max(0, i-reach):min(len(names), i+reach)]
}
