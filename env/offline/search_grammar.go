package offline

import (
	"cmp"
	_ "embed"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"userbench/env/offline/internal/words"
)

//go:embed airports.tsv.gz
var airportsFile []byte

// marker is a kind of phrase that gives a role to what follows. search.toml explains each.
type marker string

const (
	origin            marker = "origin"
	destination       marker = "destination"
	calledOrigin      marker = "called_origin"
	calledDestination marker = "called_destination"
	wishes            marker = "wishes"
	addition          marker = "addition"
	likewiseCue       marker = "likewise"
	together          marker = "together"
	via               marker = "via"
	site              marker = "site"
	starts            marker = "starts"
	ends              marker = "ends"
	arrives           marker = "arrives"
	departs           marker = "departs"
	incidental        marker = "incidental"
	settled           marker = "settled"
	fresh             marker = "fresh"
	sameDay           marker = "same_day"
)

// searchedName is a phrase that names aspects, as id prefixes. None means that it only seems to.
type searchedName struct {
	prefixes string
	weak     bool
}

type grammar struct {
	*parts
	// alsoNamed holds, by id letter, the other parts that a part's own need names.
	alsoNamed map[string]string

	vocabulary *words.Vocabulary
	aspects    *words.Book[searchedName]
	cues       *words.Book[marker]

	months, ordinals, cardinals                  []string
	units, ranked, scores, rangeMarks, notPlaces map[string]bool

	cities     map[string]city
	otherNames map[city][]string
	regions    map[string]region
	airports   func() map[string][]city

	openings words.Memo[*text]
}

// searchGrammar is what search.toml holds both here and in a domain.
type searchGrammar struct {
	Units, Unstemmed string
	Classes, Cues    map[string]string
	Aspects          []partNames
}

func newGrammar(p *parts) (*grammar, error) {
	var file struct {
		searchGrammar
		Months, Ordinals, Cardinals, Ranked, Scores, RangeMarks, NotPlaces, Cities string
		Regions                                                                    map[string]string
	}
	var own searchGrammar
	decodeEmbedded(searchFile, &file)
	decodeEmbedded("places.toml", &file)
	if err := decodeWords(p.domain, searchFile, &own); err != nil {
		return nil, err
	}
	if err := checkKeys(own.Cues, file.Cues); err != nil {
		return nil, inWords(searchFile, err)
	}
	if p.lacksNames(own.Aspects) {
		file.Cues = joined(file.Cues, loadUnnamed().Cues, ",")
	}
	file.Units += " " + own.Units + " " + p.units()
	vocabulary := words.NewVocabulary(p.classes(file.Classes, own.Classes), file.Unstemmed+" "+own.Unstemmed)
	g := &grammar{
		parts: p, vocabulary: vocabulary, aspects: words.NewBook[searchedName](vocabulary), cues: words.NewBook[marker](vocabulary),
		months: strings.Fields(file.Months), ordinals: strings.Fields(file.Ordinals), cardinals: strings.Fields(file.Cardinals),
		units: set(file.Units), ranked: set(file.Ranked), scores: set(file.Scores), rangeMarks: set(file.RangeMarks), notPlaces: set(file.NotPlaces),
		cities: map[string]city{}, otherNames: map[city][]string{}, regions: map[string]region{},
	}
	var faults []error
	for _, aspect := range slices.Concat(own.Aspects, p.names(own.Aspects)) {
		err := cmp.Or(g.aspects.Add(aspect.Name, searchedName{aspect.Of, false}), g.aspects.Add(aspect.Suggest, searchedName{aspect.Of, true}))
		faults = append(faults, inWords(searchFile, err))
	}
	faults = append(faults, inWords(searchFile, addLists(g.cues, joined(file.Cues, own.Cues, ","))))
	eachName(file.Cities, func(key, usual string) {
		g.cities[key] = city(usual)
		if key != usual {
			g.otherNames[city(usual)] = append(g.otherNames[city(usual)], key)
		}
	})
	for _, place := range p.domain.Places {
		if c := g.cityOf(place.Name); c != "" {
			g.cities[string(c)] = c
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(file.Regions)) {
		eachName(file.Regions[kind], func(key, usual string) { g.regions[key] = region{kind, usual} })
	}
	g.airports = sync.OnceValue(func() map[string][]city {
		airports := map[string][]city{}
		for line := range strings.Lines(words.Unzip(airportsFile)) {
			code, names, _ := strings.Cut(line, "\t")
			for name := range strings.SplitSeq(names, "/") {
				airports[code] = append(airports[code], g.cityOf(name))
			}
		}
		return airports
	})
	g.findAlsoNamed()
	return g, errors.Join(faults...)
}

func set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}

// eachName reads "Usual/Other/Other, Usual, ...".
func eachName(list string, visit func(key, usual string)) {
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
		names := strings.Split(entry, "/")
		for _, name := range names {
			visit(nameKey(name), nameKey(names[0]))
		}
	}
}
