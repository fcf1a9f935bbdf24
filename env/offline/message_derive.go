package offline

import (
	"errors"
	"slices"
	"strings"

	"userbench/env"
	"userbench/env/offline/internal/words"
	"userbench/internal/domain"
	"userbench/scenarios"
)

// draft gathers the phrases of the preferences of one part that share a question.
type draft struct {
	subject *subject
	// names are what the subject is called. related are its field, values and question, which yield to another's name.
	names, related []string
}

// strengthOf keeps a short everyday word, such as "late" or "near", to its own part, unless it is the subject's very name.
func (d *draft) strengthOf(name string) strength {
	const short = 5
	if len(name) <= short && words.IsEnglish(name) && !slices.Contains(d.related, name) {
		return local
	}
	return anywhere
}

// deriveSubjects makes subjects for the preferences that the words folder does not speak for.
func (l *lexicon) deriveSubjects() error {
	l.derived, l.questions = map[*domain.Preference][]*subject{}, map[string][]*domain.Preference{}
	var faults []error
	for _, part := range l.domain.Parts {
		drafts := l.draftsOf(part)
		named := map[string]bool{}
		for _, d := range drafts {
			for _, phrase := range d.names {
				named[phrase] = true
			}
		}
		for _, d := range drafts {
			for _, phrase := range d.names {
				faults = append(faults, l.addDerived(phrase, d.subject, d.strengthOf(phrase)))
			}
			for _, phrase := range d.related {
				if !named[phrase] {
					faults = append(faults, l.addDerived(phrase, d.subject, local))
				}
			}
		}
	}
	for _, p := range l.domain.Preferences {
		key := questionKey(p.Question)
		if all, derived := l.questions[key]; derived {
			l.questions[key] = append(all, p)
		}
	}
	if len(l.questions) == 0 {
		l.questions = nil
	}
	return errors.Join(faults...)
}

func (l *lexicon) draftsOf(part *domain.Part) []*draft {
	var drafts []*draft
	byQuestion, written := map[string]*draft{}, map[string][]*subject{}
	for _, p := range part.Preferences {
		key := questionKey(p.Question)
		wished := l.wishedIn(l.wishSentence(p.Text), scenarios.Aspect(part.Name))
		// A preference that is added to a shipped domain is news to its words.
		added := p.Custom && l.domain.Terms.Files["domain.toml"] == ""
		if len(wished) > 0 && p.Words == "" && !added {
			for _, m := range wished {
				written[key] = append(written[key], m.Meaning)
			}
			continue
		}
		d := byQuestion[key]
		if d == nil {
			d = &draft{subject: &subject{Of: part.Letter, name: p.Key, derived: true}}
			drafts, byQuestion[key] = append(drafts, d), d
		}
		l.describe(d, part, p)
		l.derived[p], l.questions[key] = []*subject{d.subject}, nil
	}
	// One question is one subject, even if only some of its preferences were written for by hand.
	for _, p := range part.Preferences {
		if key := questionKey(p.Question); byQuestion[key] != nil {
			l.derived[p] = append([]*subject{byQuestion[key].subject}, written[key]...)
		}
	}
	for _, d := range drafts {
		d.names, d.related = distinct(d.names), distinct(d.related)
	}
	return drafts
}

func distinct(phrases []string) []string {
	var all []string
	for _, phrase := range phrases {
		all = append(all, withSingular(phrase)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// describe adds what one preference says of its subject.
func (l *lexicon) describe(d *draft, part *domain.Part, p *domain.Preference) {
	_, name, _ := strings.Cut(p.Key, ".")
	d.names = append(d.names, literals(p.Words)...)
	// A key such as "low" or "big" was not chosen for players to say, so it yields to the words that were.
	d.related = append(d.related, literal(name), l.gist(p.Question))
	kind := p.Check.Kind()
	isItem := kind == domain.List || kind == domain.Fees
	for _, want := range p.Wants {
		if isItem {
			d.names = append(d.names, literal(domain.FeeName(want.Target)))
		} else {
			d.related = append(d.related, literal(want.Target))
		}
	}
	if isItem {
		return
	}
	d.related = append(d.related, literal(p.Check.Field))
	for _, field := range part.Fields {
		if field.Key != p.Check.Field {
			continue
		}
		d.related = append(d.related, literal(field.Label))
		values := slices.Clone(field.Values)
		for _, other := range part.Fields {
			for _, row := range other.Rows {
				values = append(values, row[field.Key])
			}
		}
		for _, value := range values {
			if text, isText := value.(string); isText {
				d.related = append(d.related, literal(text))
			}
		}
	}
}

// gist is a phrase of a question's telling words, if it has only a few.
func (l *lexicon) gist(question string) string {
	const most = 4
	var telling []string
	for _, s := range l.splitSentences(question) {
		for i, word := range s.words {
			if s.isContent(i) && words.IsPlain(word.Text) {
				telling = append(telling, word.Text)
			}
		}
	}
	if len(telling) > most {
		return ""
	}
	return strings.Join(telling, " _ ")
}

// addDerived files a phrase, at less than the given strength if it could as well mean something else.
func (l *lexicon) addDerived(phrase string, s *subject, at strength) error {
	if strings.Trim(phrase, "0123456789 _") == "" || len(phrase) < 2 {
		return nil
	}
	said := l.wishSentence(phrase)
	said.signals = l.signals.Find(said.words)
	var telling []string
	for i, word := range said.words {
		if said.isContent(i) && words.IsPlain(word.Text) {
			telling = append(telling, word.Text)
		}
	}
	for _, m := range l.aspects.Find(said.words) {
		if m.End-m.Start == len(said.words) && strings.Contains(m.Meaning.prefixes, s.Of) {
			return nil // "the laptop" is in every question about it
		} else if m.End-m.Start == len(said.words) {
			at = local
		}
	}
	if len(telling) == 0 && len(said.words) == 1 {
		at = hint
	}
	err := l.senses.Add(phrase, sense{s, at})
	const distinctive = 7
	switch {
	case len(telling) == 2 && len(said.words) == 2:
		// "Screen size" is also "the size of the screen".
		err = errors.Join(err, l.senses.Add(telling[1]+" _ "+telling[0]+","+telling[0]+" _ "+telling[1], sense{s, local}))
	case len(telling) == 1 && len(said.words) == 1 && len(phrase) >= distinctive && !strings.HasSuffix(phrase, "ing"):
		err = errors.Join(err, l.senses.AddRelatives(phrase, sense{s, hint}))
	}
	return err
}

// questionKey drops letter case, spacing and punctuation.
func questionKey(question string) string {
	var key strings.Builder
	for _, token := range words.Split(question) {
		if !token.IsMark() {
			key.WriteString(token.Text + " ")
		}
	}
	return key.String()
}

// hearOwnQuestion settles a message that is, word for word, the question of a derived subject.
// Its author has said what it asks, whatever other subjects' words it holds.
func (l *lexicon) hearOwnQuestion(request env.MessageRequest) (heard, bool) {
	if l.questions == nil {
		return heard{}, false
	}
	asked := l.questions[questionKey(request.Text)]
	if len(asked) == 0 {
		return heard{}, false
	}
	elsewhere := func(p *domain.Preference) bool { return p.Aspect != string(request.Focus) }
	if focused := slices.DeleteFunc(slices.Clone(asked), elsewhere); len(focused) > 0 {
		asked = focused
	}
	t := topic{name: asked[0].Key, exact: asked}
	if named := l.hearMessage(request).topics; len(named) > 0 {
		t.words = named[0].words
	}
	aspect := scenarios.Aspect(asked[0].Aspect)
	if asked[len(asked)-1].Aspect == asked[0].Aspect && slices.Contains(request.Aspects, aspect) {
		t.aspect = aspect
	}
	return heard{outcome: env.Miss, aspect: t.aspect, topics: []topic{t}}, true
}
