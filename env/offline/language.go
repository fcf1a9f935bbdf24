package offline

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"userbench/env/offline/internal/words"
	"userbench/internal/domain"
)

//go:embed *.toml
var files embed.FS

// The files of a words folder that this package reads.
const (
	subjectsPrefix = "subjects"
	grammarFile    = "grammar.toml"
	searchFile     = "search.toml"
	cluesFile      = "clues.toml"
	repliesFile    = "replies.toml"
)

// language is what the traveller knows of one domain. Each piece is built when it is first needed.
type language struct {
	domain  *domain.Domain
	lexicon func() (*lexicon, error)
	grammar func() (*grammar, error)
	replies func() (*replyBook, error)
}

var languages struct {
	sync.Mutex
	built []*language
}

func languageOf(terms *domain.Terms) (*language, error) {
	d, err := terms.Load()
	if err != nil {
		return nil, err
	}
	return languageFor(d), nil
}

func languageFor(d *domain.Domain) *language {
	const kept = 16
	languages.Lock()
	defer languages.Unlock()
	if i := slices.IndexFunc(languages.built, func(l *language) bool { return l.domain == d }); i >= 0 {
		return languages.built[i]
	}
	p := newParts(d)
	l := &language{
		domain:  d,
		lexicon: sync.OnceValues(func() (*lexicon, error) { return newLexicon(p) }),
		grammar: sync.OnceValues(func() (*grammar, error) { return newGrammar(p) }),
		replies: sync.OnceValues(func() (*replyBook, error) { return newReplyBook(d) }),
	}
	languages.built = append(languages.built[max(0, len(languages.built)-kept):], l)
	return l
}

// unnamed mirrors unnamed.toml.
type unnamed struct {
	Aspects       []partNames
	Signals, Cues map[string]string
}

func loadUnnamed() (u unnamed) {
	decodeEmbedded("unnamed.toml", &u)
	return u
}

// decodeEmbedded panics, since an embedded file that does not parse is a fault in the build.
func decodeEmbedded(path string, into any) {
	meta, err := toml.DecodeFS(files, path, into)
	if err != nil || len(meta.Undecoded()) > 0 {
		panic(fmt.Sprintf("%s: error %v, unknown keys %v", path, err, meta.Undecoded()))
	}
}

// decodeWords reads a file of a domain's words folder. One that is missing is empty.
func decodeWords(d *domain.Domain, file string, into any) error {
	text := strings.ReplaceAll(d.Words[file], "\r\n", "\n")
	meta, err := toml.Decode(text, into)
	if err != nil {
		err = fmt.Errorf("%w; see the words folder in docs/domains.md", err)
	} else if unknown := meta.Undecoded(); len(unknown) > 0 {
		err = fmt.Errorf("%.60q is not a setting; correct or remove it", unknown[0].String())
	}
	return inWords(file, err)
}

func inWords(file string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("words/%s: %w", file, err)
}

func inTable(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%.40q: %w", name, err)
}

// checkKeys refuses a list that nothing would read.
func checkKeys(own, known map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if _, ok := known[key]; !ok {
			return fmt.Errorf("there is no list %.40q; use one of %s", key, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
	}
	return nil
}

// joined adds each of more's lists to the one of the same name.
func joined(lists, more map[string]string, separator string) map[string]string {
	all := maps.Clone(lists)
	for name, list := range more {
		all[name] += separator + list
	}
	return all
}

func addLists[T ~string](book *words.Book[T], lists map[string]string) error {
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		faults = append(faults, inTable(name, book.Add(lists[name], T(name))))
	}
	return errors.Join(faults...)
}
