package offline

import (
	"fmt"
	"slices"
	"strings"

	"userbench/env/offline/internal/words"
	"userbench/internal/domain"
	"userbench/scenarios"
)

// told is what the opening said about one aspect.
type told struct {
	// whole is the opening, and own the stretch of it about the aspect. Both are nil if there was none.
	whole, own *text
}

func (g *grammar) toldOf(opening string, aspect scenarios.Aspect, arguments map[string]string, expected []city) told {
	if strings.TrimSpace(opening) == "" {
		return told{}
	}
	whole := g.openings.Get(fmt.Sprintf("%q %s", expected, opening), func() *text { return g.read(opening, expected) })
	// A generated opening holds the need word for word, so there is no guessing where it ends.
	asked := domain.Fill(g.needs[aspect].text, func(key string) string { return arguments[key] })
	if strings.Contains(opening, asked) {
		return told{whole, g.openings.Get(fmt.Sprintf("%q %s", expected, asked), func() *text { return g.read(asked, expected) })}
	}
	letter := g.letters[aspect]
	own := make([]bool, len(whole.words))
	for i, name := range whole.names {
		if name.Meaning.prefixes != letter {
			continue
		}
		from, to := whole.sentenceAround(name.Start)
		other := func(m words.Match[searchedName]) bool {
			return m.Start >= from && m.Start < to && !strings.Contains(m.Meaning.prefixes, letter)
		}
		if slices.ContainsFunc(whole.names[:i], other) || g.isOneDay(letter) && whole.rangeWithin(from, name.Start) {
			from = name.Start
		}
		if next := slices.IndexFunc(whole.names[i:], other); next >= 0 {
			to = whole.names[i+next].Start
		}
		for at := from; at < to; at++ {
			own[at] = true
		}
	}
	t := told{whole, whole.keeping(func(at int) bool { return own[at] })}
	if first := slices.Index(own, true); len(t.own.dates) == 0 && first >= 0 {
		_, end := whole.sentenceAround(first)
		before := whole.keeping(func(at int) bool { return at < first }).dates
		if len(before) > 0 && whole.has(sameDay, first, end) {
			t.own.dates = before[len(before)-1:]
		}
	}
	return t
}

func (t *text) sentenceAround(at int) (from, to int) {
	from, to = at, at
	for from > 0 && t.words[from-1].Text != "." {
		from--
	}
	for to < len(t.words) && t.words[to].Text != "." {
		to++
	}
	return from, to
}

func (t *text) rangeWithin(from, to int) bool {
	for i, d := range t.dates {
		if d.from >= from && d.from < to && t.isRange(i) {
			return true
		}
	}
	return false
}

func (t *text) mentions(c city) bool {
	return slices.ContainsFunc(t.places, func(p place) bool { return p.city == c })
}

func (t *text) states(d day) bool {
	return slices.ContainsFunc(t.dates, func(stated date) bool { return stated.readings[0] == d })
}

// toldCity and toldDay report whether an argument can be required.
func (t told) toldCity(c city) bool { return c != "" && (t.whole == nil || t.whole.mentions(c)) }
func (t told) toldDay(d day) bool   { return d != 0 && (t.whole == nil || t.whole.states(d)) }

// duringTrip reports whether a day agrees with the opening's span of dates.
func (t told) duringTrip(d day) bool {
	if t.whole == nil || len(t.whole.dates) == 0 {
		return true
	}
	const halfYear = 182
	first := t.whole.dates[0].readings[0]
	last := first
	for _, stated := range t.whole.dates {
		if day := stated.readings[0]; day.within(last, last.plus(halfYear)) {
			last = day
		} else if !day.within(first, last) {
			first = day
		}
	}
	if len(t.whole.dates) == 1 || first == last {
		const openEnded = 31
		last = first.plus(openEnded)
	}
	return d.within(first, last)
}
