package offline

import (
	"slices"
	"strings"

	"userbench/internal/domain"
	"userbench/scenarios"
)

// Told returns those of a part's search arguments that the opening states, by name. It reads the opening as the
// traveller does in judging a search, so "May 3-9" states May 9th. It returns none if the domain does not load.
func Told(scenario *scenarios.Scenario, part *scenarios.Part) map[string]string {
	terms := scenario.Terms().Part(string(part.Aspect))
	if terms == nil {
		return nil
	}
	opening, stated := scenario.Opening(), map[string]string{}
	asked := domain.Fill(terms.Need, func(key string) string {
		stated[key] = part.Arguments[key]
		return stated[key]
	})
	if strings.Contains(opening, asked) {
		return stated
	}
	known, err := languageOf(scenario.Domain)
	if err != nil {
		return nil
	}
	g, err := known.grammar()
	if err != nil {
		return nil
	}
	_, expected := g.tripOf(scenario.Arguments())
	c := searchCheck{grammar: g, told: g.toldOf(opening, part.Aspect, part.Arguments, expected), arguments: part.Arguments}
	for key := range stated {
		if stated[key] = c.toldValue(key, g.needs[part.Aspect], opening); stated[key] == "" {
			delete(stated, key)
		}
	}
	return stated
}

// toldValue is as much of an argument as the opening states, or "".
func (c searchCheck) toldValue(key string, n need, opening string) string {
	value, told := c.arguments[key], false
	switch {
	case value == "" || c.told.whole == nil:
	case slices.Contains(n.lists, key):
		told = slices.Contains(c.valuesIn(opening, append([]string{value}, c.domain.Lists[key]...)), value)
	case strings.HasPrefix(key, "date"):
		// That the opening has a day, as the arrival's, does not tell that a booking for one day is on it.
		source := c.told.own
		if n.route || n.span {
			source = c.told.whole
		}
		dates := c.days(key).dates
		told = len(dates) > 0 && !slices.ContainsFunc(dates, func(d date) bool { return !source.states(d.readings[0]) })
	default:
		told = c.told.toldCity(c.cityOf(value))
		if end := strings.IndexAny(value, ",("); end > 0 && !strings.Contains(opening, value) {
			value = strings.TrimSpace(value[:end])
		}
	}
	if !told {
		return ""
	}
	return value
}
