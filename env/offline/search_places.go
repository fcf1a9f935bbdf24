package offline

import (
	"slices"
	"strings"

	"userbench/env/offline/internal/words"
)

// city is a place's usual name in lower case, without spaces or punctuation.
type city string

// longestName is the most tokens in a place name, counting the dots of "Washington, D.C."
const longestName = 7

func nameKey(name string) string {
	var key strings.Builder
	for _, token := range words.Split(name) {
		key.WriteString(namePart(token))
	}
	return key.String()
}

func namePart(token words.Token) string {
	switch {
	case token.IsMark():
		return ""
	case token.Text == "saint":
		return "st"
	case token.Text == "fort":
		return "ft"
	}
	return token.Text
}

// cityOf reads an argument such as "Austin, Texas" or "New York (JFK)".
func (g *grammar) cityOf(argument string) city {
	name, _, _ := strings.Cut(strings.ReplaceAll(argument, "(", ","), ",")
	key := nameKey(name)
	if known, ok := g.cities[key]; ok {
		return known
	}
	return city(key)
}

// place is a city as written at tokens[from:to], with the state or country after it, if any.
type place struct {
	city     city
	region   region
	from, to int
}

// region is a state or a country.
type region struct{ kind, name string }

// contradicts tells Portland, Maine from Portland, Oregon. A state never contradicts a country.
func (r region) contradicts(other region) bool { return r.kind == other.kind && r.name != other.name }

// findPlaces returns the cities in a text. Those that are expected are found even if the
// list of cities lacks them, and by their airport codes, and with typos.
func (g *grammar) findPlaces(tokens []words.Token, expected []city) []place {
	var places []place
	for i := 0; i < len(tokens); i++ {
		if !tokens[i].IsWord() {
			continue
		}
		found, ok := g.placeAt(tokens, i, expected)
		if !ok {
			continue
		}
		found.region, found.to = g.regionAt(tokens, found.to, expected)
		// "New York (JFK)" is one place.
		if last := len(places) - 1; last >= 0 && places[last].city == found.city && i-places[last].to <= 1 && tokens[i-1].Text != ">" && tokens[i-1].Text != "to" {
			places[last].to = found.to
		} else {
			places = append(places, found)
		}
		i = found.to - 1
	}
	return places
}

type spelling struct {
	key string
	end int
}

// spellings lists the names that could start at a token, longest first.
func spellings(tokens []words.Token, i int) []spelling {
	all := make([]spelling, 0, longestName)
	key := ""
	for end := i; end < min(len(tokens), i+longestName) && !tokens[end].IsNumber(); end++ {
		if tokens[end].IsWord() {
			key += namePart(tokens[end])
			all = append(all, spelling{key, end + 1})
		} else if !strings.Contains(".,-'", tokens[end].Text) {
			break
		}
	}
	slices.Reverse(all)
	return all
}

func (g *grammar) placeAt(tokens []words.Token, i int, expected []city) (place, bool) {
	names := spellings(tokens, i)
	ordinary := words.IsEnglish(tokens[i].Text) || g.notPlaces[tokens[i].Text]
	for _, name := range names {
		known, listed := g.cities[name.key]
		for _, c := range expected {
			if known == c || !listed && (name.key == string(c) || addsCity(name.key, string(c)) || addsCity(string(c), name.key)) {
				return place{city: c, from: i, to: name.end}, true
			}
		}
		// "A nice room" is not in Nice.
		if listed && (!ordinary || name.end > i+1 || tokens[i].Capital && i > 0 && tokens[i-1].IsWord()) {
			return place{city: known, from: i, to: name.end}, true
		}
	}
	if code := tokens[i]; len(code.Text) == 3 && !g.notPlaces[code.Text] && (code.Upper || !ordinary) {
		for _, served := range g.airports()[code.Text] {
			if slices.Contains(expected, served) {
				return place{city: served, from: i, to: i + 1}, true
			}
		}
	}
	for _, name := range slices.Backward(names) {
		if _, isRegion := g.regions[name.key]; isRegion || name.end == i+1 && ordinary && !tokens[i].Capital {
			continue
		}
		isSlipFor := func(other string) bool { return len(other) > 5 && words.Near(name.key, other) }
		for _, c := range expected {
			if words.Near(name.key, string(c)) || slices.ContainsFunc(g.otherNames[c], isSlipFor) {
				return place{city: c, from: i, to: name.end}, true
			}
		}
	}
	return place{}, false
}

// addsCity reports whether long is short with "city" after it.
func addsCity(short, long string) bool {
	rest, ok := strings.CutSuffix(long, "city")
	return ok && rest == short
}

func (g *grammar) regionAt(tokens []words.Token, at int, expected []city) (region, int) {
	start := at
	if start < len(tokens) && tokens[start].Text == "," {
		start++
	}
	if start == len(tokens) || !tokens[start].IsWord() {
		return region{}, at
	}
	for _, name := range spellings(tokens, start) {
		found, ok := g.regions[name.key]
		// Two letters are a state only in capitals: "Portland, OR", but not "Portland or Salem".
		if !ok || len(name.key) == 2 && (!tokens[start].Upper || start == at) {
			continue
		}
		// "Boston, New York" may be a route, and so may "Seattle, Washington DC".
		if next, isCity := g.placeAt(tokens, start, expected); isCity && slices.Contains(expected, next.city) {
			break
		}
		return found, name.end
	}
	return region{}, at
}
