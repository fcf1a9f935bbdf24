package domain

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Domain is a validated folder of data. It is read-only, and safe for concurrent use.
type Domain struct {
	Definition
	Terms *Terms
	// Preferences has a shipped domain's in file order, then the user's in key order.
	Preferences []*Preference
	// Words holds the files of the words folder, by their names within it. The packages that use them parse them.
	Words map[string]string
	// Hash identifies what the user's files say, whatever their names and comments. It is empty if there are none.
	Hash string

	placeNames spellings
	cueIndex   func() map[string][]filledCue
}

// Definition mirrors domain.toml.
type Definition struct {
	Name     string              `toml:"name"`
	User     string              `toml:"user"`
	Agent    string              `toml:"agent"`
	Task     string              `toml:"task"`
	Budget   string              `toml:"budget"`
	Openings []string            `toml:"openings"`
	Days     []int               `toml:"days"`
	Places   []Place             `toml:"places"`
	Lists    map[string][]string `toml:"lists"`
	Parts    []*Part             `toml:"part"`
}

// Place is a city that a scenario can be set in.
type Place struct {
	Name   string `toml:"name"`
	Region string `toml:"region"`
	Lat    int    `toml:"lat"`
	Lon    int    `toml:"lon"`
	// Prices is the cost of local parts there, as a percentage of the usual.
	Prices int `toml:"prices"`
	// Lacks lists the items that its geography rules out.
	Lacks []string `toml:"lacks"`
}

// Part is one kind of thing to choose.
type Part struct {
	Name   string `toml:"name"`
	Letter string `toml:"letter"`
	Need   string `toml:"need"`
	// Words are other names that people use for it.
	Words string `toml:"words"`
	// First puts its date on the first day. Parts with the same Shares take their days one after another.
	First  bool   `toml:"first"`
	Shares string `toml:"shares"`
	// Price is the range of the plainest offer's price: for each day if Daily, and by the place's prices if Local.
	Price  []int    `toml:"price"`
	Daily  bool     `toml:"daily"`
	Local  bool     `toml:"local"`
	Fields []*Field `toml:"field"`

	// Source is the file and line that define the part.
	Source      string        `toml:"-" json:"-"`
	Preferences []*Preference `toml:"-" json:"-"`

	facts  map[string]fact
	facets []*facet
	// items has a want for each item of a list and each fee, in the order listed.
	items []*Want
	// absurdPrice is more than any real offer costs.
	absurdPrice int
}

// Kind is the shape of a field.
type Kind string

// The three kinds after Legs hold the rest of its journey, each under a key of its own.
const (
	Number      Kind = "number"
	Name        Kind = "name"
	Text        Kind = "text"
	List        Kind = "list"
	Fees        Kind = "fees"
	Price       Kind = "price"
	Variants    Kind = "variants"
	Reviews     Kind = "reviews"
	Legs        Kind = "legs"
	LegHours    Kind = "leg_hours"
	LegCarriers Kind = "leg_carriers"
	LegCodes    Kind = "leg_codes"
)

// Field is one key of a part's options.
type Field struct {
	FieldTerms
	// Values, with their Prices as percentages, are short for Rows of one column.
	Values []any            `toml:"values"`
	Prices []int            `toml:"prices"`
	Rows   []map[string]any `toml:"rows"`
	// Other is the rest of the row for a name that only a preference has.
	Other  map[string]any `toml:"other"`
	Format string         `toml:"format"`
	// Always keeps the field from being the same for all of a listing's offers.
	Always bool `toml:"always"`
	// Valid is the range outside which a number is absurd.
	Valid string `toml:"valid"`
	// Premium is the percentage that each item of a list adds to the price.
	Premium  *int              `toml:"premium"`
	Measures map[string]string `toml:"measures"`
	Follows  string            `toml:"follows"`

	// These help to read data that others wrote. Level ranks options that have no price, After names a field
	// that may hold the start of this one's name, and Ignore lists words that may be missing from a name.
	Level  bool     `toml:"level"`
	After  string   `toml:"after"`
	Ignore []string `toml:"ignore"`

	// Source is the file and line that define the field.
	Source string `toml:"-" json:"-"`

	index int
	rows  []row
	valid []span
	names spellings
	// hidden is set on a number that is listed only within a text, whose pattern reads it back into its parts.
	hidden  bool
	pattern *regexp.Regexp
	parts   []*Field
}

// Part returns the part with this name, or nil.
func (d *Domain) Part(name string) *Part {
	return find(d.Parts, func(p *Part) bool { return p.Name == name })
}

// Of lists a part's preferences.
func (d *Domain) Of(part string) []*Preference {
	if p := d.Part(part); p != nil {
		return p.Preferences
	}
	return nil
}

// Find returns the preference with this part and text, or nil.
func (d *Domain) Find(part, text string) *Preference {
	text = strings.TrimSpace(text)
	return find(d.Of(part), func(p *Preference) bool { return strings.EqualFold(p.Text, text) })
}

func (p *Part) field(key string) *Field {
	return find(p.Fields, func(f *Field) bool { return f.Key == key })
}

func (p *Part) fieldOf(kind Kind) *Field {
	return find(p.Fields, func(f *Field) bool { return f.Kind == kind })
}

// spellings maps the folded form of each known name to its usual one.
type spellings map[string]string

// learn records a name, and returns the spelling that was recorded first.
func (s spellings) learn(name string) string {
	folded := fold(name)
	if s[folded] == "" {
		s[folded] = name
	}
	return s[folded]
}

// mentioned is the one known name that text holds as whole words, or "" if there is not just one.
func (s spellings) mentioned(text string) string {
	const longestName = 4
	words := strings.FieldsFunc(strings.ToLower(text), isSeparator)
	only := ""
	for start := range words {
		phrase := ""
		for _, word := range words[start:min(start+longestName, len(words))] {
			phrase += word
			if name := s[phrase]; name != "" && only != "" && name != only {
				return ""
			} else if name != "" {
				only = name
			}
		}
	}
	return only
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// fold drops letter case, spaces and punctuation.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if isSeparator(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

func placeholdersIn(template string) (names []string) {
	for _, piece := range strings.Split(template, "{")[1:] {
		if name, _, closed := strings.Cut(piece, "}"); closed {
			names = append(names, name)
		}
	}
	return names
}

// Fill replaces each {name} in a template with its value.
func Fill(template string, value func(name string) string) string {
	var filled strings.Builder
	for {
		before, rest, opened := strings.Cut(template, "{")
		name, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return filled.String() + template
		}
		filled.WriteString(before)
		filled.WriteString(value(name))
		template = after
	}
}

func find[T any](items []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return nil
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func each[T, U any](items []T, convert func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = convert(item)
	}
	return all
}
