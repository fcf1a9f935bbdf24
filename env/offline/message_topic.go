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
	asked = slices.Clone(asked)
	if limit > 0 {
		slices.SortStableFunc(asked, byPosition)
		asked = withoutAsides(asked)
	}
	named := map[*subject]bool{}
	openEnded := r.asks(example)
	var counted []mention
	for _, m := range asked {
		named[m.subject] = true
	}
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
		if limit > 0 && len(topics) == limit {
			return topics, true
		}
		// "Any insurance?" reaches every kind, but "Insurance against theft?" only the kind it names.
		narrowed := limit == 0 && slices.ContainsFunc(m.subject.covered, func(s *subject) bool { return named[s] })
		if limit > 0 && !openEnded {
			m = m.narrowedBy(asked)
		}
		t := topic{name: m.subject.name, words: m.text(), mentions: []mention{m}, wide: openEnded || !narrowed}
		if len(m.aspects) == 1 && slices.Contains(r.trip, m.aspects[0]) {
			t.aspect = m.aspects[0]
		}
		topics, counted = append(topics, t), append(counted, m)
	}
	return topics, false
}

// withoutAsides drops a mention that only sets the scene for the next one: "on a long trip, do you want a lounge?".
func withoutAsides(asked []mention) []mention {
	var kept []mention
	for i, m := range asked {
		if i+1 == len(asked) || !m.leadsUpTo(asked[i+1]) {
			kept = append(kept, m)
		}
	}
	return kept
}

func (m mention) leadsUpTo(next mention) bool {
	if m.in != next.in || m.sharesWords(next) || m.end <= next.start && m.in.coordinated(m.end, next.start) {
		return false
	}
	return m.subject.Mild && !next.subject.Mild || m.guessed && !next.guessed && m.end > next.start
}

// narrowedBy returns the member of a family that the same sentence goes on to name, or else the family.
func (m mention) narrowedBy(asked []mention) mention {
	if len(m.subject.covered) == 0 {
		return m
	}
	i := slices.IndexFunc(asked, func(other mention) bool {
		return other.in == m.in && slices.Contains(m.subject.covered, other.subject)
	})
	if i < 0 || m.subject.isWished() && asked[i].start >= m.end && m.in.coordinated(m.end, asked[i].start) {
		return m
	}
	// Two members are the sides of one question about the family.
	if slices.ContainsFunc(asked[i+1:], func(other mention) bool {
		return other.in == m.in && other.subject != asked[i].subject && slices.Contains(m.subject.covered, other.subject)
	}) {
		return m
	}
	return asked[i]
}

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
		slices.Contains(earlier.subject.covered, m.subject) || slices.Contains(m.subject.covered, earlier.subject) ||
		slices.Contains(earlier.subject.borne, m.subject) && slices.Contains(m.subject.borne, earlier.subject)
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
	verdict := env.Verdict{Outcome: h.outcome, Aspect: h.aspect, Deferred: h.deferred, Converses: true}
	if p := l.hit(h, request); p != nil {
		verdict.Outcome, verdict.Aspect, verdict.Preference = env.Hit, p.Aspect, p.ID
	}
	return verdict
}
