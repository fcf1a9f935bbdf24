package offline

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"userbench/env/offline/internal/words"
)

var (
	//go:embed search.toml
	grammarFile string
	//go:embed places.toml
	placesFile string
	//go:embed airports.tsv.gz
	airportsFile []byte
)

// marker is a kind of phrase that gives a role to what follows. grammar.toml explains each.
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

var loadGrammar = sync.OnceValue(func() *grammar {
	var file struct {
		Months, Ordinals, Cardinals, Units, Ranked, Scores, RangeMarks, Unstemmed string
		NotPlaces, Cities                                                         string
		Classes, Cues, Regions                                                    map[string]string
		Aspects                                                                   []struct{ Of, Name, Suggest string }
	}
	for _, text := range []string{grammarFile, placesFile} {
		// An embedded file that does not parse is a fault in the build.
		if meta, err := toml.Decode(text, &file); err != nil || len(meta.Undecoded()) > 0 {
			panic(fmt.Sprintf("search grammar: error %v, unknown keys %v", err, meta.Undecoded()))
		}
	}
	vocabulary := words.NewVocabulary(file.Classes, file.Unstemmed)
	g := &grammar{
		vocabulary: vocabulary, aspects: words.NewBook[searchedName](vocabulary), cues: words.NewBook[marker](vocabulary),
		months: strings.Fields(file.Months), ordinals: strings.Fields(file.Ordinals), cardinals: strings.Fields(file.Cardinals),
		units: set(file.Units), ranked: set(file.Ranked), scores: set(file.Scores), rangeMarks: set(file.RangeMarks), notPlaces: set(file.NotPlaces),
		cities: map[string]city{}, otherNames: map[city][]string{}, regions: map[string]region{},
	}
	for _, aspect := range file.Aspects {
		g.aspects.Add(aspect.Name, searchedName{aspect.Of, false})
		g.aspects.Add(aspect.Suggest, searchedName{aspect.Of, true})
	}
	for _, name := range slices.Sorted(maps.Keys(file.Cues)) {
		g.cues.Add(file.Cues[name], marker(name))
	}
	eachName(file.Cities, func(key, usual string) {
		g.cities[key] = city(usual)
		if key != usual {
			g.otherNames[city(usual)] = append(g.otherNames[city(usual)], key)
		}
	})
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
	return g
})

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
