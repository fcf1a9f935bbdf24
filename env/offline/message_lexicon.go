package offline

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"userbench/env/offline/internal/words"
	"userbench/scenarios"
)

//go:embed grammar.toml clues.toml subjects/*.toml
var files embed.FS

// subject is one thing that a question can be about. grammar.toml explains the fields.
type subject struct {
	Of, Named, Covers      string
	Wish, Ask, Local, Hint string
	Mild, Roams, Granted   bool

	name    string
	covered []*subject
}

// isAside reports whether a subject is one that no known preference has, and narrow enough to be the whole question.
func (s *subject) isAside() bool { return s.Wish == "" && s.Covers == "" && !s.Mild }

// holds reports whether a string of id prefixes, such as "HA", includes an aspect.
func holds(prefixes string, aspect scenarios.Aspect) bool {
	return aspect.Prefix() != "" && strings.Contains(prefixes, aspect.Prefix())
}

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
)

// aspectName is a phrase that names aspects, as id prefixes. None means that it only seems to.
type aspectName struct {
	prefixes string
	weak     bool
}

type lexicon struct {
	vocabulary    *words.Vocabulary
	abbreviations []string
	senses        *words.Book[sense]
	clues         *words.Book[clue]
	wishes        *words.Book[*subject]
	aspects       *words.Book[aspectName]
	signals       *words.Book[signal]
	smallTalk     *words.Book[string]

	readWishes    words.Memo[wish]
	readSentences words.Memo[[]*sentence]
}

var loadLexicon = sync.OnceValue(func() *lexicon {
	var grammar struct {
		Unstemmed, Abbreviations    string
		Classes, Signals, SmallTalk map[string]string
		Aspects                     []struct{ Of, Name, Suggest string }
	}
	decode("grammar.toml", &grammar)
	vocabulary := words.NewVocabulary(grammar.Classes, grammar.Unstemmed)
	l := &lexicon{
		vocabulary:    vocabulary,
		abbreviations: strings.Fields(grammar.Abbreviations),
		senses:        words.NewBook[sense](vocabulary),
		clues:         words.NewBook[clue](vocabulary),
		wishes:        words.NewBook[*subject](vocabulary),
		aspects:       words.NewBook[aspectName](vocabulary),
		signals:       words.NewBook[signal](vocabulary),
		smallTalk:     words.NewBook[string](vocabulary),
	}
	// Sorted throughout, since the order of filing breaks ties between phrases and between repairs.
	subjects := loadSubjects()
	for _, name := range slices.Sorted(maps.Keys(subjects)) {
		s := subjects[name]
		l.senses.Add(s.Ask, sense{s, anywhere})
		l.senses.Add(s.Local, sense{s, local})
		l.senses.Add(s.Hint, sense{s, hint})
		l.wishes.Add(s.Wish, s)
	}
	for _, aspect := range grammar.Aspects {
		l.aspects.Add(aspect.Name, aspectName{aspect.Of, false})
		l.aspects.Add(aspect.Suggest, aspectName{aspect.Of, true})
	}
	for _, name := range slices.Sorted(maps.Keys(grammar.Signals)) {
		l.signals.Add(grammar.Signals[name], signal(name))
	}
	for _, name := range slices.Sorted(maps.Keys(grammar.SmallTalk)) {
		l.smallTalk.Add(grammar.SmallTalk[name], name)
	}
	l.addClues(subjects)
	return l
})

func (l *lexicon) addClues(subjects map[string]*subject) {
	var lists map[string]struct{ Core, Near string }
	decode("clues.toml", &lists)
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if subjects[name] == nil {
			panic(fmt.Sprintf("clues.toml: there is no subject %q", name))
		}
		l.clues.Add(strings.ReplaceAll(lists[name].Core, " ", ","), clue{subjects[name], true})
		l.clues.Add(strings.ReplaceAll(lists[name].Near, " ", ","), clue{subjects[name], false})
	}
}

func loadSubjects() map[string]*subject {
	subjects := map[string]*subject{}
	paths, _ := fs.Glob(files, "subjects/*.toml") // fails only on a bad pattern
	for _, path := range paths {
		var some map[string]*subject
		decode(path, &some)
		for name, s := range some {
			if subjects[name] != nil {
				panic(fmt.Sprintf("%s: the subject %q is defined twice", path, name))
			}
			s.name, subjects[name] = name, s
		}
	}
	for _, s := range subjects {
		for name := range strings.FieldsSeq(s.Covers) {
			if subjects[name] == nil {
				panic(fmt.Sprintf("the subject %q covers %q, which does not exist", s.name, name))
			}
			s.covered = append(s.covered, subjects[name])
		}
	}
	return subjects
}

// decode panics, since an embedded file that does not parse is a fault in the build.
func decode(path string, into any) {
	meta, err := toml.DecodeFS(files, path, into)
	if err != nil || len(meta.Undecoded()) > 0 {
		panic(fmt.Sprintf("%s: error %v, unknown keys %v", path, err, meta.Undecoded()))
	}
}
