package view

import (
	"cmp"
	"maps"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"userbench/internal/domain"
	"userbench/internal/txt"
	"userbench/scenarios"
)

// WordingFile is the file of a domain's words folder that ParseWording reads.
const WordingFile = "table.toml"

// Wording is how a domain words its tables and examples, where the defaults will not do.
type Wording struct {
	// Filter is a sample filter, and Questions has a sample question for each part.
	Filter    string            `toml:"filter"`
	Questions map[string]string `toml:"questions"`
	// Leg and Wait are the stretches of a journey, and Bracket is what ends a name in brackets.
	Leg     string `toml:"leg"`
	Wait    string `toml:"wait"`
	Bracket string `toml:"bracket"`
	// Units, Names and Titles are by squashed key. A unit follows its number as it is written, with any space.
	Units  map[string]string   `toml:"units"`
	Names  map[string]string   `toml:"names"`
	Titles map[string][]string `toml:"titles"`
}

// ParseWording reads a WordingFile. With an error, it returns the defaults.
func ParseWording(text string) (*Wording, error) {
	var read Wording
	err := toml.Unmarshal([]byte(text), &read)
	if err != nil {
		read = Wording{}
	}
	w := &Wording{
		Filter:    cmp.Or(txt.Line(read.Filter), "cost<900"),
		Questions: maps.Clone(read.Questions),
		Leg:       cmp.Or(txt.Line(read.Leg), "leg"),
		Wait:      cmp.Or(txt.Line(read.Wait), "wait"),
		Bracket:   cmp.Or(txt.Line(read.Bracket), "Note"),
		Units:     map[string]string{},
		Names:     map[string]string{},
		Titles:    map[string][]string{},
	}
	for key, unit := range read.Units {
		w.Units[squash(key)] = strings.TrimPrefix(txt.Line("0"+unit), "0")
	}
	for key, name := range read.Names {
		w.Names[squash(key)] = txt.Line(name)
	}
	for key, titles := range read.Titles {
		for _, title := range titles {
			w.Titles[squash(key)] = append(w.Titles[squash(key)], txt.Line(title))
		}
	}
	return w, err
}

// wordings holds each file that has been parsed, by its text.
var wordings sync.Map

// describe loads what the terms leave out. A domain that does not load gives an empty one, since its options must still show.
func describe(terms *domain.Terms) (*domain.Domain, *Wording) {
	d, err := terms.Load()
	if err != nil {
		d = &domain.Domain{}
	}
	text := d.Words[WordingFile]
	if known, found := wordings.Load(text); found {
		return d, known.(*Wording)
	}
	w, _ := ParseWording(text)
	wordings.Store(text, w)
	return d, w
}

// SampleFilter is an example of a filter for the domain's tables.
func (s *Snapshot) SampleFilter() string {
	_, w := describe(s.Terms)
	return w.Filter
}

// SampleQuestion is an example of a concrete question about a part.
func (s *Snapshot) SampleQuestion(aspect scenarios.Aspect) string {
	d, w := describe(s.Terms)
	if own := d.Of(string(aspect)); len(own) > 0 {
		return cmp.Or(w.Questions[string(aspect)], own[0].Question)
	}
	return "Which brand would you like for the " + aspect.Noun() + "?"
}

// Speaker heads what the user says.
func (s *Snapshot) Speaker() string { return txt.Capital(s.Terms.User) }

// Say fills {user} and {task} in a text with the domain's words for them.
func (s *Snapshot) Say(text string) string {
	return strings.NewReplacer("{user}", txt.Line(s.Terms.User), "{task}", txt.Line(s.Terms.Task)).Replace(text)
}
