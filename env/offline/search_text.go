package offline

import (
	"cmp"
	"slices"
	"strings"

	"userbench/env/offline/internal/words"
	"userbench/scenarios"
)

// text is a search or an opening, with each place and date reduced to one word.
type text struct {
	grammar *grammar
	words   []words.Word
	places  []place
	dates   []date
	nights  []int
	names   []words.Match[searchedName]
	cues    []words.Match[marker]
}

// The words that stand in for a place and a date, so that phrases can refer to them.
const (
	placeWord = "xplace"
	dateWord  = "xdate"
)

func (g *grammar) read(written string, expected []city) *text {
	tokens := slices.DeleteFunc(words.Split(written), func(t words.Token) bool { return strings.Contains("\"'_*`“”", t.Text) })
	t := &text{grammar: g, dates: g.findDates(tokens), nights: g.findNights(tokens)}
	for _, d := range t.dates {
		for i := d.from; i < d.to; i++ {
			tokens[i] = words.Token{Text: "0"}
		}
	}
	t.places = g.findPlaces(tokens, expected)

	// Reading may split a word in two, so the stand-ins are located afterwards.
	var reduced []words.Token
	places, dates := t.places, t.dates
	for i := 0; i < len(tokens); i++ {
		token := tokens[i]
		switch {
		case len(places) > 0 && places[0].from == i:
			token, i, places = words.Token{Text: placeWord}, places[0].to-1, places[1:]
		case len(dates) > 0 && dates[0].from == i:
			token, i, dates = words.Token{Text: dateWord}, dates[0].to-1, dates[1:]
		case token.Text == placeWord || token.Text == dateWord:
			continue
		case token.Text == ">":
			token.Text = "to"
		case token.Text == "<":
			token.Text = "from"
		case token.Text == "+" && !token.Joined, token.Text == "&":
			token.Text = "and"
		case token.Text == "(" && i+1 < len(tokens) && (tokens[i+1].IsNumber() || len(places) > 0 && places[0].from == i+1):
			continue
		case token.IsMark() && !strings.Contains(".,;!?()\n", token.Text):
			continue
		}
		reduced = append(reduced, token)
	}
	t.words = g.vocabulary.Read(reduced)
	places, dates = t.places, t.dates
	for i, word := range t.words {
		if word.Text == placeWord && len(places) > 0 {
			places[0].from, places = i, places[1:]
		} else if word.Text == dateWord && len(dates) > 0 {
			dates[0].from, dates = i, dates[1:]
		}
	}
	t.names = slices.DeleteFunc(words.Longest(g.aspects.Find(t.words), nil), func(m words.Match[searchedName]) bool { return m.Meaning.prefixes == "" })
	t.cues = g.cues.Find(t.words)
	slices.SortStableFunc(t.cues, func(a, b words.Match[marker]) int { return a.End - b.End })
	return t
}

// cued reports whether a phrase of some kind ends just before a word.
func (t *text) cued(at int, kinds ...marker) bool {
	i, _ := slices.BinarySearchFunc(t.cues, at, func(m words.Match[marker], at int) int { return m.End - at })
	for ; i < len(t.cues) && t.cues[i].End == at; i++ {
		if slices.Contains(kinds, t.cues[i].Meaning) {
			return true
		}
	}
	return false
}

// labelled reports whether a cue ends with the place or date at a word.
func (t *text) labelled(at int, kinds ...marker) bool { return t.cued(at+1, kinds...) }

// opens reports whether a cue of a few words starts at a word.
func (t *text) opens(at int, kind marker) bool {
	const longest = 4
	i, _ := slices.BinarySearchFunc(t.cues, at, func(m words.Match[marker], at int) int { return m.End - at })
	for ; i < len(t.cues) && t.cues[i].End <= at+longest; i++ {
		if t.cues[i].Start == at && t.cues[i].Meaning == kind {
			return true
		}
	}
	return false
}

// has reports whether a cue ends within words[from:to].
func (t *text) has(kind marker, from, to int) bool {
	for at := from; at < to; at++ {
		if t.labelled(at, kind) {
			return true
		}
	}
	return false
}

// keeping returns the text with only the places, dates and aspect names at words that pass a test.
func (t *text) keeping(keep func(at int) bool) *text {
	kept := *t
	kept.places = slices.DeleteFunc(slices.Clone(t.places), func(p place) bool { return !keep(p.from) })
	kept.dates = slices.DeleteFunc(slices.Clone(t.dates), func(d date) bool { return !keep(d.from) })
	kept.names = slices.DeleteFunc(slices.Clone(t.names), func(m words.Match[searchedName]) bool { return !keep(m.Start) })
	return &kept
}

// withoutRecap drops the aspects named in clauses such as "now that the room is booked".
func (t *text) withoutRecap() *text {
	recap := make([]bool, len(t.words))
	from := 0
	for to := 0; to <= len(t.words); to++ {
		if to < len(t.words) && t.words[to].ID != words.Break && !t.opens(to, fresh) {
			continue
		}
		if t.has(settled, from, to) {
			for i := from; i < to; i++ {
				recap[i] = true
			}
		}
		from = to + 1
	}
	kept := t.keeping(func(at int) bool { return !recap[at] })
	if len(kept.names) == 0 {
		return t
	}
	// "The room in Paris is booked, so find a desk there" still names the city.
	if len(kept.places) == 0 {
		kept.places = t.places
	}
	if len(kept.dates) == 0 {
		kept.dates = t.dates
	}
	return kept
}

// aspect returns the one aspect that a search is for, which the trip may lack.
func (t *text) aspect(trip []scenarios.Aspect) (scenarios.Aspect, bool) {
	tiers := []func(words.Match[searchedName]) bool{
		func(m words.Match[searchedName]) bool {
			return !t.isDetail(m) && !t.isAfterthought(m) && (!m.Meaning.weak || t.isSecondRequest(m))
		},
		func(m words.Match[searchedName]) bool { return !t.isDetail(m) },
		func(m words.Match[searchedName]) bool { return !m.Meaning.weak },
		func(words.Match[searchedName]) bool { return true },
	}
	for tier, inTier := range tiers {
		possible, named := slices.Clone(t.grammar.all), false
		first := ""
		for _, m := range t.names {
			// Of several weak names, as in "a room with breakfast, food nearby", the first is the request.
			if inTier(m) && (tier == 0 || !named) && !strings.Contains(t.grammar.alsoNamed[first], m.Meaning.prefixes) {
				named, first = true, cmp.Or(first, m.Meaning.prefixes)
				possible = slices.DeleteFunc(possible, func(a scenarios.Aspect) bool { return !t.grammar.holds(m.Meaning.prefixes, a) })
			}
		}
		if len(possible) > 1 {
			possible = slices.DeleteFunc(possible, func(a scenarios.Aspect) bool { return !slices.Contains(trip, a) })
		}
		if named && len(possible) != 1 {
			return "", false
		} else if named {
			return possible[0], true
		}
	}
	// A search from one city to another needs no name, if only one part has a route.
	routes := slices.DeleteFunc(slices.Clone(t.grammar.all), func(a scenarios.Aspect) bool { return !t.grammar.needs[a].route })
	if len(routes) != 1 {
		return "", false
	}
	return routes[0], len(t.places) >= 2 && t.places[0].city != t.places[1].city
}

func (t *text) isDetail(m words.Match[searchedName]) bool {
	return t.cued(m.Start, incidental) && !t.cued(m.Start, together)
}

// isAfterthought reports whether a name is among the wishes that follow a whole search,
// as in "... Nov 15-22, with a gym and a cafe", rather than added as a second search.
func (t *text) isAfterthought(m words.Match[searchedName]) bool {
	if len(t.dates) == 0 || len(t.places) == 0 {
		return false
	}
	end := max(t.dates[len(t.dates)-1].from, t.places[len(t.places)-1].from)
	if m.Start < end || t.names[0].Start > end {
		return false
	}
	const reach = 20
	from := max(end, m.Start-reach)
	if t.cued(m.Start, together) || t.has(likewiseCue, m.End, min(len(t.words), m.End+reach)) {
		return false
	}
	return t.has(wishes, from, m.Start) && t.grammar.isOneDay(m.Meaning.prefixes) || !t.has(addition, from, m.Start) && m.Start > end+2
}

// isSecondRequest reports whether a weak name has a date of its own after others: "... and dinner on May 5".
func (t *text) isSecondRequest(m words.Match[searchedName]) bool {
	if !t.grammar.isOneDay(m.Meaning.prefixes) || len(t.dates) < 2 || t.dates[0].from > m.Start {
		return false
	}
	last := t.dates[len(t.dates)-1].from
	return last >= m.End && last <= m.End+3
}

// isRange reports whether dates[i] and the next are the two ends of one span.
func (t *text) isRange(i int) bool {
	if i < 0 || i+1 >= len(t.dates) {
		return false
	}
	first, last := t.dates[i].from, t.dates[i+1].from
	return last == first+1 || last == first+2 && t.labelled(last, ends) || first > 0 && t.words[first-1].Text == "between"
}
