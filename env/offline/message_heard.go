package offline

import (
	"cmp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/env/offline/internal/words"
	"userbench/internal/domain"
	"userbench/scenarios"
)

// heard is what a message is about. Nothing in it depends on what is hidden.
type heard struct {
	// outcome is the verdict unless a topic reaches a hidden preference: Miss, Vague or Chat.
	outcome env.Outcome
	// aspect is the part that the message made clear, if any.
	aspect scenarios.Aspect
	// topics are the subjects that count, in order. Only a Miss has any, or a guess at what was told.
	topics []topic
	// asked holds every subject asked about, counted or not.
	asked []mention
	// told is the first told preference that answers one of the topics, or nil.
	told *scenarios.Preference
	// deferred is set if more subjects followed those that count.
	deferred bool
	// guess is set if the message reads a meaning back: "so you want that?".
	guess bool
	// puzzled is set if it asks what the last reply meant. Its outcome is Chat.
	puzzled bool
	// echo holds the stems that may reach a preference that the lexicon lacks, in the parts of echoIn, or any if that is empty.
	echo   func() []string
	echoIn []scenarios.Aspect
}

// topic is one subject of a message.
type topic struct {
	// name is the subject's table in the words folder, or a preference's key. It is empty if the lexicon lacks the subject.
	name string
	// aspect is its part, or empty if it fits several or none.
	aspect scenarios.Aspect
	// words are the player's own, in lower case.
	words string
	// told is the told preference that answers it, or nil. neighbour is set if that is on a subject that it only bears on.
	told      *scenarios.Preference
	neighbour bool
	// mentions are the senses of its words.
	mentions []mention
	// wide is set if a family word reaches its members.
	wide bool
	// exact holds the preferences whose question the message is, word for word.
	exact []*domain.Preference
}

// hear reads a message. It never looks at request.Hidden.
func (known *language) hear(request env.MessageRequest) (heard, error) {
	l, err := known.lexicon()
	if err != nil {
		return heard{}, err
	}
	before := request.Focus
	if request.Focus, err = known.focus(request); err != nil {
		return heard{}, err
	}
	h, settled := l.hearOwnQuestion(request)
	if !settled {
		h = l.hearMessage(request)
	}
	if h.aspect == "" && request.Focus != before {
		h.aspect = request.Focus
	}
	for i := range h.topics {
		t := &h.topics[i]
		t.told, t.neighbour = l.answerAmong(request.Told, *t)
	}
	if h.guess && !h.puzzled && request.Conversation {
		l.hearGuess(&h, request)
	}
	for _, t := range h.topics {
		h.told = cmp.Or(h.told, t.told)
	}
	return h, nil
}

// hearMessage leaves the told preferences out. The caller settles the request's Focus.
func (l *lexicon) hearMessage(request env.MessageRequest) heard {
	trip := request.Aspects
	if len(trip) == 0 {
		trip = l.all
	}
	open := slices.DeleteFunc(slices.Clone(trip), func(a scenarios.Aspect) bool { return slices.Contains(request.Answered, a) })
	r := l.read(request.Text, trip, open, request.Focus)
	h := heard{outcome: env.Chat, aspect: r.namedAspect(), guess: r.has(guessing)}
	if !slices.ContainsFunc(r.sentences, (*sentence).isQuestion) {
		h.puzzled = r.has(puzzled)
		return h
	}
	limit := request.MaxSubjects
	if limit == 0 && r.isDump() {
		h.outcome = env.Vague
		return h
	}
	asked := r.subjects(l)
	if r.has(puzzled) && !slices.ContainsFunc(asked, mention.outlastsPuzzle) {
		h.puzzled = true
		return h
	}
	if len(asked) == 0 && r.isFollowUp() {
		asked = r.repeated(l, request.History)
	}
	if len(asked) == 0 && r.mayHaveMovedOn() {
		asked = l.read(request.Text, trip, open, "").namedElsewhere(l, open)
	}
	h.asked = asked
	if r.comparesOptions(asked) || r.asksFacts(asked) {
		return h
	}
	if r.onlyIllustrates(asked) {
		h.outcome = env.Vague
		return h
	}
	topics, more := r.topics(asked, limit)
	if limit == 0 || len(topics) == 0 {
		h.echo, h.echoIn = func() []string { return r.askedStems(l) }, r.topic
	}
	if len(topics) == 0 {
		if h.outcome = r.withoutSubject(); h.outcome == env.Miss {
			h.topics = []topic{{aspect: h.aspect, words: r.unknownWords()}}
		}
		return h
	}
	h.outcome, h.topics, h.deferred = env.Miss, topics, more
	h.aspect = cmp.Or(topics[0].aspect, h.aspect)
	return h
}

func (r *reading) has(kind signal) bool {
	return slices.ContainsFunc(r.sentences, func(s *sentence) bool { return s.has(kind) })
}

// outlastsPuzzle reports whether a subject is asked about in its own right, beside a "what do you mean?".
func (m mention) outlastsPuzzle() bool {
	return !m.described && (m.strength == anywhere || !m.in.has(puzzled))
}

// mayHaveMovedOn reports whether a short question, which names no part, turns to something new: "what about meals?".
func (r *reading) mayHaveMovedOn() bool {
	return r.focus != "" && !r.named && !r.passed && r.asks(turning) && r.askedContent() <= 2 && !r.asks(broad) && !r.asks(social)
}

// namedElsewhere returns the loose words for subjects that only one open part can have.
func (r *reading) namedElsewhere(l *lexicon, open []scenarios.Aspect) []mention {
	return slices.DeleteFunc(r.askedMentions(l), func(m mention) bool {
		return m.strength == hint || m.subject.Mild || len(m.aspects) != 1 || !slices.Contains(open, m.aspects[0])
	})
}

// comparesOptions reports whether a message only offers a choice between options that it names by id.
func (r *reading) comparesOptions(asked []mention) bool { return len(asked) == 0 && r.has(versus) }

// asksFacts reports whether a message asks only for what the opening said.
func (r *reading) asksFacts(asked []mention) bool {
	return r.asks(fact) && !slices.ContainsFunc(asked, func(m mention) bool {
		return !m.subject.Mild && m.strength != hint && len(r.partNamedBy(m)) == 0
	})
}

// onlyIllustrates reports whether several subjects are just examples in a general question.
func (r *reading) onlyIllustrates(asked []mention) bool {
	if len(asked) < 2 || !r.has(catchAll) {
		return false
	}
	first := slices.MinFunc(asked, byPosition)
	general, introduced := false, false
	for _, s := range r.sentences[:min(first.sentence+1, len(r.sentences))] {
		end := len(s.words)
		if s == first.in {
			end = first.start
		}
		if at := s.find(catchAll, 0, end); at >= 0 && s.roles[at] == asking {
			general = true
		}
		introduced = introduced || general && (s.find(instance, 0, end) >= 0 || s.has(etcetera))
	}
	if !introduced {
		return false
	}
	_, several := r.topics(asked, 1)
	return several
}

// unknownWords returns the first run of telling words in a question whose subject the lexicon lacks.
func (r *reading) unknownWords() string {
	const most = 3
	for _, s := range r.sentences {
		var run []string
		for i, word := range s.words {
			if s.roles[i] == asking && s.isContent(i) && s.aspectAt(i) == "" && len(run) < most {
				run = append(run, word.Text)
			} else if len(run) > 0 {
				break
			}
		}
		if len(run) > 0 {
			return strings.Join(run, " ")
		}
	}
	return ""
}

func (m mention) text() string {
	var said []string
	for _, word := range m.in.words[m.start:m.end] {
		if word.ID != words.Break {
			said = append(said, word.Text)
		}
	}
	return strings.Join(said, " ")
}
