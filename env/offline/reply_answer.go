package offline

import (
	"cmp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/scenarios"
)

// question is one subject of a message, as a reply needs it.
type question struct {
	topic
	// subject is nil if the lexicon found none.
	subject *subject
	// parts are those that the subject may be about, and named those that the message names.
	parts, named []scenarios.Aspect
}

// isSlight reports whether the subject, if any, may have come in passing, as the price does in a question about the budget.
func (q question) isSlight() bool {
	inferred := len(q.mentions) > 0 && (q.mentions[0].described || q.mentions[0].strength == hint)
	return q.subject == nil || q.subject.Mild || q.subject.name == ignored || inferred
}

// questions has one for each subject that counts, or a blank one if there are none.
func (t *turn) questions() []question {
	var named []scenarios.Aspect
	r := reading{parts: t.lexicon.parts, trip: t.Message.Aspects}
	for _, s := range t.lexicon.sentences(t.Text) {
		for _, name := range r.aspectNames(s) {
			if !name.weak {
				named = append(named, name.aspects...)
			}
		}
	}
	named = slices.Compact(named)
	var all []question
	for _, heard := range t.heard.topics {
		q := question{topic: heard, named: named}
		if len(heard.mentions) > 0 {
			q.subject, q.parts = heard.mentions[0].subject, heard.mentions[0].aspects
		}
		for _, p := range heard.exact {
			if own := t.lexicon.derived[p]; len(own) > 0 {
				q.subject, q.parts = own[0], append(q.parts, scenarios.Aspect(p.Aspect))
			}
		}
		q.parts = slices.Compact(slices.Clone(q.parts))
		all = append(all, q)
	}
	if len(all) == 0 {
		return []question{{named: named}}
	}
	return all
}

// answer responds to a message that drew out nothing new.
func (t *turn) answer() string {
	const most = 4
	var said []string
	questions := t.questions()
	for _, q := range questions[:min(most, len(questions))] {
		if reply := t.answerOne(q); !slices.Contains(said, reply) {
			said = append(said, reply)
		}
	}
	return strings.Join(said, " ")
}

func (t *turn) answerOne(q question) string {
	if reply := t.aboutTheChat(q); reply != "" {
		return reply
	}
	if told := cmp.Or(q.told, t.ruledOutBy(q)); told != nil {
		return t.restate(*told)
	}
	if q.isSlight() {
		if reply := t.converse(q); reply != "" {
			return reply
		}
	}
	switch t.Verdict.Outcome {
	case env.Miss:
		return t.miss(q)
	case env.Vague:
		return t.nudge(q)
	}
	return t.smallTalk()
}

func (t *turn) nudge(q question) string {
	if reply := t.closed(q.named); reply != "" {
		return reply
	}
	if len(q.named) == 1 {
		return t.say("vague_part", "{part}", q.named[0].Noun())
	}
	return t.say("vague")
}

// open keeps the parts that are in the scenario and not yet settled.
func (t *turn) open(parts []scenarios.Aspect) []scenarios.Aspect {
	return slices.DeleteFunc(slices.Clone(parts), func(a scenarios.Aspect) bool {
		return !slices.Contains(t.Message.Aspects, a) || slices.Contains(t.Message.Answered, a)
	})
}

// closed says that parts are settled or absent. It is empty if any is open.
func (t *turn) closed(parts []scenarios.Aspect) string {
	if len(parts) == 0 || len(t.open(parts)) > 0 {
		return ""
	}
	for _, part := range parts {
		if slices.Contains(t.Message.Answered, part) {
			return t.say("settled", "{part}", part.Noun())
		}
	}
	return t.say("absent", "{part}", nouns(parts, " or "))
}

func nouns(parts []scenarios.Aspect, separator string) string {
	var all []string
	for _, part := range parts {
		all = append(all, part.Noun())
	}
	return strings.Join(all, separator)
}

// miss denies only what the judge compared with the hidden preferences: one subject, in the parts that it names.
func (t *turn) miss(q question) string {
	if q.subject == nil || q.subject.name == ignored || len(q.parts) == 0 {
		return cmp.Or(t.closed(q.named), t.say("unknown"))
	}
	if reply := t.closed(q.parts); reply != "" {
		return reply
	}
	open := t.open(q.parts)
	part := nouns(open, " or the ")
	lines, topic := t.wordsFor(q.subject)
	general := t.book.Lines["indifferent"]
	if len(lines) == 0 {
		return t.fresh(general, "{topic}", topic, "{part}", part)
	}
	reply := t.fresh(lines, "{part}", part)
	if t.age(reply) < len(t.History) {
		return t.fresh(general, "{topic}", topic, "{part}", part)
	}
	// Another part may hide the very thing that this one does not need.
	if len(t.open(t.lexicon.among(t.Message.Aspects, q.subject.Of))) > len(open) && !strings.Contains(reply, part) {
		return t.say("for_part", "{part}", part) + " " + reply
	}
	return reply
}

// wordsFor finds a subject's denials and its noun phrase, under its own name or the key of a preference on it.
func (t *turn) wordsFor(s *subject) (denials []string, topic string) {
	denials, topic = t.book.No[s.name], t.book.Topic[s.name]
	if !s.derived {
		return denials, cmp.Or(topic, domain.Words(s.name))
	}
	for _, p := range t.lexicon.domain.Preferences {
		if own := t.lexicon.derived[p]; len(own) == 0 || own[0] != s {
			continue
		}
		if len(denials) == 0 {
			denials = t.book.No[p.Key]
		}
		first, _, _ := strings.Cut(p.Words, ",")
		topic = cmp.Or(topic, t.book.Topic[p.Key], strings.TrimSpace(first))
	}
	_, name, _ := strings.Cut(s.name, ".")
	return denials, cmp.Or(topic, domain.Words(name))
}
