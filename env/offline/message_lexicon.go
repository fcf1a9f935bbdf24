package offline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"userbench/env/offline/internal/words"
	"userbench/internal/domain"
)

// subject is one thing that a question can be about. grammar.toml explains the fields.
type subject struct {
	Of, Named, Covers, Bears string
	Wish, Ask, Local, Hint   string
	Mild, Roams, Granted     bool
	Alternatives             bool

	name           string
	covered, borne []*subject
	// pair is the family that covers only this subject and one other, if any.
	pair *subject
	// families are the subjects that cover it.
	families []*subject
	file     string
	// derived is set on a subject that was worked out from preferences, and not written by hand.
	derived bool
}

// isAside reports whether a subject is one that no known preference has, and narrow enough to be the whole question.
func (s *subject) isAside() bool { return !s.isWished() && s.Covers == "" && !s.Mild }

func (s *subject) isWished() bool { return s.Wish != "" || s.derived }

// strength says when a phrase counts.
type strength int

const (
	anywhere strength = iota
	local             // only while one of the subject's aspects is being discussed
	hint              // the same, and only if nothing plainer was asked
)

type sense struct {
	subject  *subject
	strength strength
}

// signal is a kind of phrase that shows what a clause is doing. grammar.toml explains each.
type signal string

const (
	filler       signal = "filler"
	opener       signal = "opener"
	request      signal = "request"
	notOpener    signal = "not_opener"
	recap        signal = "recap"
	statement    signal = "statement"
	declares     signal = "declares"
	tag          signal = "tag"
	link         signal = "link"
	conjunction  signal = "conjunction"
	assent       signal = "assent"
	wishful      signal = "wishful"
	anaphor      signal = "anaphor"
	musing       signal = "musing"
	aside        signal = "aside"
	another      signal = "another"
	nod          signal = "nod"
	seeks        signal = "seeks"
	equips       signal = "equips"
	generic      signal = "generic"
	weighs       signal = "weighs"
	example      signal = "example"
	backward     signal = "backward"
	broad        signal = "broad"
	open         signal = "open"
	pointer      signal = "pointer"
	social       signal = "social"
	check        signal = "check"
	month        signal = "month"
	plain        signal = "plain"
	likewise     signal = "likewise"
	likewiseWord signal = "likewise_word"
	setting      signal = "setting"
	proposal     signal = "proposal"
	choice       signal = "choice"
	given        signal = "given"
	thing        signal = "thing"
	article      signal = "article"
	demand       signal = "demand"
	option       signal = "option"
	guessing     signal = "guessing"
	puzzled      signal = "puzzled"
	versus       signal = "versus"
	fact         signal = "fact"
	catchAll     signal = "catch_all"
	instance     signal = "instance"
	turning      signal = "turning"
	etcetera     signal = "etcetera"
)

// aspectName is a phrase that names aspects, as id prefixes. None means that it only seems to.
type aspectName struct {
	prefixes string
	weak     bool
}

type lexicon struct {
	*parts
	vocabulary    *words.Vocabulary
	abbreviations []string
	senses        *words.Book[sense]
	clues         *words.Book[clue]
	wishes        *words.Book[*subject]
	aspects       *words.Book[aspectName]
	signals       *words.Book[signal]
	// derived holds the subjects that were worked out for preferences, and questions the preferences that ask in those words.
	derived   map[*domain.Preference][]*subject
	questions map[string][]*domain.Preference

	readWishes    words.Memo[wish]
	readSentences words.Memo[[]*sentence]
}

// messageGrammar mirrors grammar.toml.
type messageGrammar struct {
	Unstemmed, Abbreviations string
	Classes, Signals         map[string]string
	Aspects                  []partNames
}

func newLexicon(p *parts) (*lexicon, error) {
	var english, own messageGrammar
	decodeEmbedded(grammarFile, &english)
	subjects, err := loadSubjects(p)
	if err := errors.Join(decodeWords(p.domain, grammarFile, &own), err); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.checkNames(own.Aspects), checkKeys(own.Signals, english.Signals)); err != nil {
		return nil, inWords(grammarFile, err)
	}
	if p.lacksNames(own.Aspects) {
		extra := loadUnnamed()
		english.Signals = joined(english.Signals, extra.Signals, ",")
		english.Signals[string(plain)] += "," + p.ownWords()
		english.Aspects = extra.Aspects
	}
	vocabulary := words.NewVocabulary(p.classes(english.Classes, own.Classes), english.Unstemmed+" "+own.Unstemmed)
	l := &lexicon{
		parts:         p,
		vocabulary:    vocabulary,
		abbreviations: strings.Fields(english.Abbreviations + " " + own.Abbreviations),
		senses:        words.NewBook[sense](vocabulary),
		clues:         words.NewBook[clue](vocabulary),
		wishes:        words.NewBook[*subject](vocabulary),
		aspects:       words.NewBook[aspectName](vocabulary),
		signals:       words.NewBook[signal](vocabulary),
	}
	var faults []error
	// Sorted throughout, since the order of filing breaks ties between phrases and between repairs.
	for _, name := range slices.Sorted(maps.Keys(subjects)) {
		faults = append(faults, l.addSubject(subjects[name]))
	}
	for _, aspect := range slices.Concat(own.Aspects, english.Aspects, p.names(own.Aspects)) {
		err := cmp.Or(l.aspects.Add(aspect.Name, aspectName{aspect.Of, false}), l.aspects.Add(aspect.Suggest, aspectName{aspect.Of, true}))
		faults = append(faults, inWords(grammarFile, err))
	}
	faults = append(faults,
		inWords(grammarFile, addLists(l.signals, joined(english.Signals, own.Signals, ","))),
		l.addClues(subjects))
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	err = l.deriveSubjects()
	for _, place := range p.domain.Places {
		vocabulary.Spare(place.Name)
	}
	return l, err
}

func (l *lexicon) addSubject(s *subject) error {
	err := cmp.Or(l.senses.Add(s.Ask, sense{s, anywhere}), l.senses.Add(s.Local, sense{s, local}),
		l.senses.Add(s.Hint, sense{s, hint}), l.wishes.Add(s.Wish, s))
	return inWords(s.file, inTable(s.name, err))
}

func (l *lexicon) addClues(subjects map[string]*subject) error {
	var lists map[string]struct{ Core, Near string }
	if err := decodeWords(l.domain, cluesFile, &lists); err != nil {
		return err
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		err := errors.New("there is no such subject; use the name of one")
		if s := subjects[name]; s != nil {
			err = cmp.Or(l.clues.Add(strings.ReplaceAll(lists[name].Core, " ", ","), clue{s, true}),
				l.clues.Add(strings.ReplaceAll(lists[name].Near, " ", ","), clue{s, false}))
		}
		faults = append(faults, inWords(cluesFile, inTable(name, err)))
	}
	return errors.Join(faults...)
}

// loadSubjects reads the words folder's files of subjects.
func loadSubjects(p *parts) (map[string]*subject, error) {
	subjects := map[string]*subject{}
	var faults []error
	for _, file := range slices.Sorted(maps.Keys(p.domain.Words)) {
		if !strings.HasPrefix(file, subjectsPrefix) {
			continue
		}
		var some map[string]subject
		faults = append(faults, decodeWords(p.domain, file, &some))
		for _, name := range slices.Sorted(maps.Keys(some)) {
			s := some[name]
			err := p.checkLetters(s.Of + s.Named)
			if other := subjects[name]; other != nil {
				err = fmt.Errorf("%s has a subject of the same name; rename one", other.file)
			}
			faults = append(faults, inWords(file, inTable(name, err)))
			s.name, s.file, subjects[name] = name, file, &s
		}
	}
	for _, name := range slices.Sorted(maps.Keys(subjects)) {
		s := subjects[name]
		lookUp := func(verb, names string) (found []*subject) {
			for other := range strings.FieldsSeq(names) {
				if subjects[other] == nil {
					err := fmt.Errorf("it %s %.40q, which is not a subject; use the name of one", verb, other)
					faults = append(faults, inWords(s.file, inTable(name, err)))
				}
				found = append(found, subjects[other])
			}
			return found
		}
		s.covered, s.borne = lookUp("covers", s.Covers), lookUp("bears on", s.Bears)
		for _, member := range s.covered {
			if member != nil {
				member.families = append(member.families, s)
			}
		}
		if len(s.covered) == 2 && !slices.Contains(s.covered, nil) {
			s.covered[0].pair, s.covered[1].pair = s, s
		}
	}
	return subjects, errors.Join(faults...)
}
