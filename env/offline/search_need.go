package offline

import (
	"slices"
	"strconv"
	"strings"

	"userbench/env"
	"userbench/env/offline/internal/words"
	"userbench/internal/domain"
)

// need is what a search for a part must state.
type need struct {
	text                    string
	city, route, date, span bool
	// lists are the arguments that are neither places nor dates.
	lists []string
}

func needOf(part *domain.PartTerms) need {
	n := need{text: part.Need}
	for _, argument := range part.Arguments() {
		switch argument {
		case "city":
			n.city = true
		case "origin", "destination":
			n.route = true
		case "date":
			n.date = true
		case "date_start", "date_end":
			n.span = true
		default:
			n.lists = append(n.lists, argument)
		}
	}
	return n
}

// isOneDay reports whether some letters are just that of a part that is in one place on one day.
func (p *parts) isOneDay(letters string) bool {
	aspects := p.among(p.all, letters)
	return len(aspects) == 1 && p.needs[aspects[0]].date && !p.needs[aspects[0]].route
}

// units lists the words that needs count in, such as "seat", so that "May 3, 5 seats" holds one date.
func (p *parts) units() string {
	var all []string
	for _, n := range p.needs {
		for _, key := range n.lists {
			all = append(all, literal(key))
			_, after, _ := strings.Cut(n.text, "{"+key+"}")
			if next, _, _ := strings.Cut(literal(after), " "); len(next) > len("from") || strings.HasSuffix(next, "s") {
				all = append(all, next)
			}
		}
	}
	return strings.Join(distinct(all), " ")
}

// findAlsoNamed lets "software for 5 laptops" be one search, if that is how the opening asks for it.
func (g *grammar) findAlsoNamed() {
	g.alsoNamed = map[string]string{}
	for aspect, n := range g.needs {
		asked := domain.Fill(n.text, func(key string) string { return strings.Join(g.domain.Lists[key], ", ") })
		letter := g.letters[aspect]
		for _, m := range g.read(asked, nil).names {
			if !strings.Contains(m.Meaning.prefixes, letter) {
				g.alsoNamed[letter] += m.Meaning.prefixes
			}
		}
	}
}

// statesLists reports whether a search states each list's value that was told, and does not hedge with another.
func (c searchCheck) statesLists(n need, request env.SearchRequest) bool {
	for _, key := range n.lists {
		values := append([]string{c.arguments[key]}, c.domain.Lists[key]...)
		if c.told.whole != nil && !slices.Contains(c.valuesIn(request.Opening, values), values[0]) || values[0] == "" {
			continue
		}
		stated := c.valuesIn(request.Text, values)
		if !slices.Contains(stated, values[0]) {
			return false
		}
		own := c.valuesIn(domain.Fill(n.text, func(key string) string { return c.arguments[key] }), values)
		// Another number may count something else, such as days or inches.
		stated = slices.DeleteFunc(stated, func(value string) bool { return slices.Contains(own, value) })
		if len(stated) > 1 || len(stated) == 1 && !strings.ContainsAny(strings.Join(c.telling(stated[0], false), ""), "0123456789") {
			return false
		}
	}
	return true
}

// valuesIn lists the values that a text states. Words that all of them share, such as "people", may be left out.
func (g *grammar) valuesIn(text string, values []string) []string {
	forms := make([][]string, len(values))
	for i, value := range values {
		forms[i] = g.telling(value, false)
	}
	whole := slices.Clone(forms)
	for i, form := range whole {
		short := slices.DeleteFunc(slices.Clone(form), func(word string) bool {
			return !slices.ContainsFunc(whole, func(other []string) bool { return !slices.Contains(other, word) })
		})
		// "Large" must keep its word beside "extra large", and so must the longer value.
		if !slices.ContainsFunc(whole, func(other []string) bool { return len(other) <= len(form)-len(short) }) {
			forms[i] = short
		}
	}
	said := g.telling(text, len(g.findDates(words.Split(values[0]))) == 0)
	same := func(typed, word string) bool {
		return typed == word || len(word) > 5 && words.Near(typed, word) && typed[0] > '9'
	}
	var stated []string
	for at := 0; at < len(said); {
		longest, length := "", 0
		for i, form := range forms {
			if len(form) > length && at+len(form) <= len(said) && slices.EqualFunc(said[at:at+len(form)], form, same) {
				longest, length = values[i], len(form)
			}
		}
		if length > 0 && !slices.Contains(stated, longest) {
			stated = append(stated, longest)
		}
		at += max(length, 1)
	}
	return stated
}

// telling reduces a text to stems and to numbers in digits, without its articles.
func (g *grammar) telling(text string, skipDates bool) []string {
	tokens := words.Split(text)
	if skipDates {
		for _, d := range g.findDates(tokens) {
			clear(tokens[d.from:d.to])
		}
	}
	scanner := &dateScanner{grammar: g, tokens: tokens}
	var all []string
	for i := 0; i < len(tokens); i++ {
		if number, end := scanner.spelledNumber(i); number > 0 {
			all, i = append(all, strconv.Itoa(number)), max(i, end-1)
		} else if !tokens[i].IsMark() && !slices.Contains([]string{"a", "an", "the"}, tokens[i].Text) {
			all = append(all, g.vocabulary.Stem(tokens[i].Text))
		}
	}
	return all
}
