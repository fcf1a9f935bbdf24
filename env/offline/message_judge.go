package offline

import (
	"slices"

	"userbench/env"
	"userbench/env/offline/internal/words"
	"userbench/scenarios"
)

// A message with this many subjects, and few words to each, is a dump of keywords.
// It takes more of them if they come inside a real question.
const (
	bareDumpSubjects    = 8
	dumpSubjects        = 12
	dumpWordsPerSubject = 3
)

func (r *reading) namedAspect() scenarios.Aspect {
	aspects := r.asked
	if aspects == nil && r.named {
		aspects = r.topic
	}
	if len(aspects) == 1 && slices.Contains(r.trip, aspects[0]) {
		return aspects[0]
	}
	return ""
}

func (r *reading) asks(kind signal) bool {
	return slices.ContainsFunc(r.sentences, func(s *sentence) bool { return s.asks(kind) })
}

// checksDates reports whether a sentence only reads the trip's facts back.
func (s *sentence) checksDates() bool { return s.has(check) && s.has(month) }

// subjects returns what the message asks about: what it names, or failing that what it describes.
func (r *reading) subjects(l *lexicon) []mention {
	asked := r.askedMentions(l)
	if slices.ContainsFunc(asked, func(m mention) bool { return m.strength != hint && !m.subject.Mild && !r.strayed(m) }) || r.passed {
		return asked
	}
	implied := r.implied(l)
	if len(implied) == 0 {
		return asked
	}
	return append(implied, slices.DeleteFunc(asked, func(m mention) bool { return m.strength == hint })...)
}

// strayed reports whether a subject lies outside the aspect under discussion, as pasta does for a desk.
func (r *reading) strayed(m mention) bool { return m.guessed && len(r.topic) > 0 }

// askedMentions returns the subjects that the message asks about, from the plainest evidence it has.
func (r *reading) askedMentions(l *lexicon) []mention {
	general := r.asks(broad)
	pointsBack := r.asks(anaphor) || slices.ContainsFunc(r.sentences, (*sentence).isPlainlyQuestion) &&
		(r.asks(backward) && r.askedContent() <= 3 || r.askedContent() <= 2) && !general && !r.asks(social) && !r.asks(check)
	superseded := map[*subject]bool{}
	for _, m := range r.mentions {
		if _, known := superseded[m.subject]; !known && (m.role == leading || m.role == stating && pointsBack) {
			superseded[m.subject] = !r.asks(anaphor) && r.seeksOther(l, m.subject)
		}
	}
	tiers := []func(mention, *sentence) bool{
		func(m mention, _ *sentence) bool { return m.role == asking && m.strength != hint },
		func(m mention, _ *sentence) bool { return m.role == leading && m.strength != hint },
		func(m mention, _ *sentence) bool {
			return m.role == stating && m.strength == anywhere && pointsBack && r.besideQuestion(m.sentence)
		},
		func(m mention, _ *sentence) bool {
			return m.role == stating && m.strength == local && pointsBack && r.besideQuestion(m.sentence)
		},
		func(m mention, s *sentence) bool {
			return m.role >= leading && !general && !s.asks(social) && !s.asks(check)
		},
	}
	for _, inTier := range tiers {
		var asked []mention
		for _, m := range r.mentions {
			s := r.sentences[m.sentence]
			exclaimed := m.role == stating && s.end == "!" && len(s.words) <= terse/2 && !r.asks(wishful)
			passing := exclaimed || m.strength != anywhere && (s.checksDates() || s.has(check) && m.subject.Mild || (s.asks(broad) || s.asks(musing)) && (m.guessed || m.subject.Mild && !s.asks(pointer)))
			if inTier(m, s) && !passing && (m.role == asking || !superseded[m.subject]) {
				asked = append(asked, m)
			}
		}
		if len(asked) > 0 {
			return asked
		}
	}
	return nil
}

func (r *reading) askedContent() int {
	count := 0
	for _, s := range r.sentences {
		count += s.askedContent()
	}
	return count
}

// besideQuestion reports whether a sentence holds a question, or is the last prose before one.
func (r *reading) besideQuestion(index int) bool {
	for i := index; i < len(r.sentences); i++ {
		if s := r.sentences[i]; s.isQuestion() || i > index && !s.item {
			return s.isQuestion()
		}
	}
	return false
}

func (r *reading) isDump() bool {
	count := 0
	for _, s := range r.sentences {
		for i, word := range s.words {
			if s.roles[i] == asking && word.ID != words.Break {
				count++
			}
		}
	}
	least := bareDumpSubjects
	if r.asks(request) {
		least = dumpSubjects
	}
	return len(r.touched) >= least && count <= dumpWordsPerSubject*len(r.touched)
}

// askedStems returns the first telling words of a question.
func (r *reading) askedStems(l *lexicon) []string {
	const most = 200
	var stems []string
	for _, s := range r.sentences {
		for i, word := range s.words {
			if len(stems) < most && s.roles[i] >= leading && s.isContent(i) && s.aspectAt(i) == "" {
				stems = append(stems, l.vocabulary.Stem(word.Text))
			}
		}
	}
	return stems
}

// withoutSubject classes a question in which the lexicon found no subject.
func (r *reading) withoutSubject() env.Outcome {
	outcome := env.Chat
	for _, s := range r.sentences {
		if !s.isQuestion() {
			continue
		}
		switch s.withoutSubject() {
		case env.Miss:
			outcome = env.Miss
		case env.Vague:
			return env.Vague
		}
	}
	return outcome
}

func (s *sentence) withoutSubject() env.Outcome {
	content, pointed := s.askedContent(), false
	for _, m := range s.signals {
		pointed = pointed || m.Meaning == pointer && m.End < len(s.words) && s.roles[m.End] == asking && s.isContent(m.End)
	}
	switch {
	case s.proposes:
		return env.Chat
	case s.asks(broad) && !pointed:
		return env.Vague
	case s.asks(musing) && !s.asks(social) && !s.has(month):
		return env.Vague
	case s.asks(social), s.has(check), s.has(month):
		return env.Chat
	case content == 0 && (s.asks(open) || s.asks(wishful)), s.asks(open) && !pointed && content <= 2 && len(s.words) > terse/2+content:
		return env.Vague
	case content > 0 && (s.isPlainlyQuestion() || s.has(open) || s.has(wishful)):
		return env.Miss
	}
	return env.Chat
}
