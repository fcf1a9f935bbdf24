package offline

import (
	"cmp"
	"slices"

	"userbench/env"
	"userbench/scenarios"
)

func byPosition(a, b mention) int {
	return cmp.Or(cmp.Compare(a.sentence, b.sentence), cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
}

// topics groups mentions into a message's first limit subjects, or all if limit is 0, and reports whether more follow.
// However a topic is worded, it reaches no more than one of its phrases would alone.
func (r *reading) topics(asked []mention, limit int) (topics []topic, more bool) {
	if limit > 0 {
		// Reading further than this could only find more to defer.
		const perSubject = 64
		asked = slices.Clone(asked[:min(len(asked), perSubject*min(limit, len(asked)))])
		slices.SortStableFunc(asked, byPosition)
		asked = withoutAsides(r.withoutSettings(asked))
	}
	openEnded := r.asks(example)
	var counted []mention
	for _, m := range asked {
		if slices.ContainsFunc(counted, m.repeats) {
			continue
		}
		if last := len(topics) - 1; last >= 0 && m.sharesWords(topics[last].mentions[0]) {
			topics[last].mentions, counted = append(topics[last].mentions, m), append(counted, m)
			continue
		}
		if limit > 0 && slices.ContainsFunc(counted, m.elaborates) {
			continue
		}
		if last := len(topics) - 1; limit > 0 && last >= 0 {
			if family := topics[last].choiceWith(m); family != nil {
				topics[last].name, topics[last].mentions = family.name, append(topics[last].mentions, m)
				counted = append(counted, m)
				continue
			}
		}
		if limit > 0 && len(topics) == limit {
			return topics, true
		}
		// "Any insurance?" reaches every kind, but "Insurance against theft?" only the kind it names.
		narrowed := limit == 0 && len(m.subject.covered) > 0 && slices.ContainsFunc(asked, m.covers)
		if limit > 0 && !openEnded {
			m = m.narrowedBy(asked)
		}
		if limit > 0 {
			m = m.pairedIn(asked)
		}
		t := topic{name: m.subject.name, words: m.text(), mentions: []mention{m}, wide: openEnded || !narrowed}
		if len(m.aspects) == 1 && slices.Contains(r.trip, m.aspects[0]) {
			t.aspect = m.aspects[0]
		}
		topics, counted = append(topics, t), append(counted, m)
	}
	return topics, false
}

// choiceWith returns the family within which a mention is one more alternative: "steak, seafood or veggie?".
// The topic then reaches only the members that were named, which is less than the family's own question does.
func (t topic) choiceWith(m mention) *subject {
	first := t.mentions[0]
	if m.in != first.in || !slices.Equal(m.aspects, first.aspects) || m.in.find(choice, first.end, m.start) < 0 {
		return nil
	}
	for _, family := range m.subject.families {
		outside := func(other mention) bool { return !slices.Contains(family.covered, other.subject) }
		if family.Alternatives && !slices.ContainsFunc(t.mentions, outside) {
			return family
		}
	}
	return nil
}

// partNamedBy returns the other parts that a loose word for a subject also suggests, as "dinner" does on a flight.
func (r *reading) partNamedBy(m mention) []scenarios.Aspect {
	if m.strength == anywhere || m.described {
		return nil
	}
	for _, name := range nearby(r.aspectNames(m.in), m.start) {
		if name.from == m.start && name.to == m.end && !slices.Equal(name.aspects, m.aspects) {
			return name.aspects
		}
	}
	return nil
}

// withoutSettings drops a word that only says which part another subject belongs to: "sit outside for dinner".
func (r *reading) withoutSettings(asked []mention) []mention {
	if len(asked) < 2 {
		return asked
	}
	return slices.DeleteFunc(slices.Clone(asked), func(m mention) bool {
		parts := r.partNamedBy(m)
		return len(parts) > 0 && slices.ContainsFunc(asked, func(other mention) bool {
			return other.in == m.in && !other.overlaps(m) && slices.Equal(other.aspects, parts) &&
				!m.in.coordinated(min(m.start, other.start), max(m.start, other.start))
		})
	})
}

// withoutAsides drops a mention that only leads up to a plainer one: "is anyone coming who has trouble with steps?".
func withoutAsides(asked []mention) []mention {
	const reach = 4
	var kept []mention
	for i, m := range asked {
		if !slices.ContainsFunc(asked[max(0, i-reach):min(len(asked), i+reach)], m.yieldsTo) {
			kept = append(kept, m)
		}
	}
	return kept
}

// yieldsTo is never true of two entries in a list, with or without commas.
func (m mention) yieldsTo(other mention) bool {
	switch {
	case m.in != other.in || m.sharesWords(other) || m.described || other.described:
		return false
	case m.start < other.end && other.start < m.end:
		// English puts the head of a phrase last.
		later := cmp.Or(cmp.Compare(other.start, m.start), cmp.Compare(other.end, m.end))
		return cmp.Or(cmp.Compare(other.plainness(), m.plainness()), later) > 0
	case other.start < m.end || m.in.coordinated(m.end, other.start):
		return false
	case other.start == m.end && m.subject.Mild && m.strength != anywhere:
		// "How many bedrooms" counts bedrooms, whatever "how many" means alone.
		return other.plainness() > m.plainness()
	}
	for i := m.end; i < other.start; i++ {
		if m.in.words[i].IsWord() && !m.in.isContent(i) {
			return other.plainness() > m.plainness() && (m.strength != anywhere || m.subject.Mild)
		}
	}
	return false
}

// plainness ranks how surely a mention is what its clause asks about.
func (m mention) plainness() int {
	switch {
	case m.subject.Mild:
		return 0
	case m.guessed:
		return 1
	case m.strength != anywhere || m.subject.isAside():
		return 2
	}
	return 3
}

// narrowedBy returns the member of a family that the same sentence goes on to name, or else the family.
func (m mention) narrowedBy(asked []mention) mention {
	if len(m.subject.covered) == 0 {
		return m
	}
	i := slices.IndexFunc(asked, func(other mention) bool {
		return other.in == m.in && m.covers(other)
	})
	if i < 0 || m.subject.isWished() && asked[i].start >= m.end && m.in.coordinated(m.end, asked[i].start) {
		return m
	}
	// Two members are the sides of one question about the family.
	if slices.ContainsFunc(asked[i+1:], func(other mention) bool {
		return other.in == m.in && other.subject != asked[i].subject && m.covers(other)
	}) {
		return m
	}
	return asked[i]
}

// pairedIn returns a family of two for an either-or between its members, or else the mention itself.
func (m mention) pairedIn(asked []mention) mention {
	family := m.subject.pair
	if family != nil && slices.ContainsFunc(asked, func(other mention) bool {
		return other.in == m.in && other.subject.pair == family && other.subject != m.subject && m.in.find(choice, m.end, other.start) >= 0
	}) {
		m.subject = family
	}
	return m
}

func (m mention) covers(other mention) bool { return slices.Contains(m.subject.covered, other.subject) }

func (m mention) repeats(other mention) bool {
	return m.subject == other.subject && slices.Equal(m.aspects, other.aspects)
}

// sharesWords reports whether two mentions are senses of the very same words.
func (m mention) sharesWords(other mention) bool {
	return m.in == other.in && m.start == other.start && m.end == other.end && !m.described && !other.described
}

// elaborates reports whether a mention adds no subject to an earlier one: it overlaps it, or is of its family.
func (m mention) elaborates(earlier mention) bool {
	if m.described && earlier.described {
		return true
	}
	if m.in != earlier.in {
		return false
	}
	return m.start < earlier.end && earlier.start < m.end && !m.in.coordinated(min(m.start, earlier.start), max(m.start, earlier.start)) ||
		earlier.covers(m) || m.covers(earlier)
}

// reach is how far from its own subject a topic goes.
type reach int

const (
	itself reach = iota
	members
	neighbours
)

// find returns the first of some preferences that a topic reaches at one remove, or nil.
func (l *lexicon) find(among []scenarios.Preference, t topic, at reach) *scenarios.Preference {
	for i, p := range among {
		if at == itself && t.exact != nil && slices.Contains(t.exact, l.domain.Find(string(p.Aspect), p.Text)) {
			return &among[i]
		}
	}
	for _, m := range t.mentions {
		var subjects []*subject
		switch {
		case at == itself:
			subjects = []*subject{m.subject}
		case m.qualified || !t.wide:
		case at == members:
			subjects = m.subject.covered
		case m.strength != hint:
			subjects = m.subject.borne
		}
		for _, s := range subjects {
			for i, p := range among {
				if slices.Contains(m.aspects, p.Aspect) && slices.Contains(l.wishOf(p).subjects, s) {
					return &among[i]
				}
			}
		}
	}
	return nil
}

// answerAmong returns the told preference that answers a topic best, and whether it is only a neighbour.
func (l *lexicon) answerAmong(told []scenarios.Preference, t topic) (*scenarios.Preference, bool) {
	for at := itself; at <= neighbours && len(told) > 0; at++ {
		if p := l.find(told, t, at); p != nil {
			return p, at == neighbours
		}
	}
	return nil, false
}

// hit finds the hidden preference that a message reaches first, or nil.
func (l *lexicon) hit(h heard, request env.MessageRequest) *scenarios.Preference {
	for at := itself; at <= neighbours; at++ {
		for _, t := range h.topics {
			// What was told answers the question, unless it is one member of a family that is asked about afresh.
			if at != itself && t.told != nil && (at == neighbours || h.guess || l.find(request.Told, t, itself) != nil) {
				continue
			}
			if p := l.find(request.Hidden, t, at); p != nil {
				return p
			}
		}
	}
	if h.echo == nil {
		return nil
	}
	var stems []string
	for i, p := range request.Hidden {
		if len(h.echoIn) > 0 && !slices.Contains(h.echoIn, p.Aspect) {
			continue
		}
		w := l.wishOf(p)
		if len(w.stems) > 0 && stems == nil {
			stems = h.echo()
		}
		// Under a limit, one of the first telling words must be the wish's own, or a list could try them all.
		if w.echoedBy(stems) && (request.MaxSubjects == 0 || w.sharedWith(stems[:min(request.MaxSubjects, len(stems))]) > 0) {
			return &request.Hidden[i]
		}
	}
	return nil
}

// judge turns what was heard into a Hit, Miss, Vague or Chat.
func (l *lexicon) judge(h heard, request env.MessageRequest) env.Verdict {
	verdict := env.Verdict{Outcome: h.outcome, Aspect: h.aspect, Deferred: h.deferred}
	if request.Conversation {
		verdict.Reading = new(h)
	}
	if p := l.hit(h, request); p != nil {
		verdict.Outcome, verdict.Aspect, verdict.Preference = env.Hit, p.Aspect, p.ID
	}
	return verdict
}
