package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/query"
	"userbench/scenarios"
)

// Filter passes the entries that meet all of its terms.
type Filter []query.Term

// ParseFilter reads terms such as: gpt-4o score<0.5 -errored.
func ParseFilter(text string) (Filter, error) {
	terms, err := query.Parse(text)
	for _, term := range terms {
		if term.Operator != "" && term.Name != "score" && term.Name != "turns" {
			return nil, fmt.Errorf("no figure is called %q; use score or turns", term.Name)
		}
	}
	return terms, err
}

// Matches reports whether an entry passes.
func (f Filter) Matches(e *Entry) bool {
	return !slices.ContainsFunc(f, func(term query.Term) bool { return e.meets(term) == term.Negated })
}

func (e *Entry) meets(term query.Term) bool {
	switch {
	case term.Operator == "":
		return slices.ContainsFunc(term.Words, e.mentions)
	case term.Name == "turns":
		return term.Compares(float64(e.Turns))
	}
	return e.Score != nil && term.Compares(*e.Score)
}

// mentions takes any part of a player's name, but the whole of a scenario or an env, so that
// travel22-1 does not find travel22-10, nor finished unfinished.
func (e *Entry) mentions(word string) bool {
	if word == "failed" {
		return e.Status == "errored" || e.Score != nil && *e.Score == 0
	}
	same := func(field string) bool { return strings.EqualFold(field, word) }
	return strings.Contains(strings.ToLower(e.Player), word) || strings.HasPrefix(e.Status, word) || len(word) > 4 && strings.HasPrefix(e.Date(), word) ||
		slices.ContainsFunc([]string{e.Scenario, e.Env, e.Kind, e.Remark, scenarios.Tier(e.Env)}, same) ||
		slices.ContainsFunc(strings.Split(e.Scenario, "|"), same)
}

// Orders are the columns that entries can be sorted by.
var Orders = []string{"date", "score", "player", "scenario", "status"}

// Sort orders entries by a column, and then newest first. Entries with no score come last by score, either way.
func Sort(entries []*Entry, by string, reversed bool) {
	slices.SortFunc(entries, func(a, b *Entry) int {
		var order int
		switch by {
		case "score":
			if a.Score == nil || b.Score == nil {
				return cmp.Or(strings.Compare(b.ScoreText(), a.ScoreText()), strings.Compare(a.Path, b.Path))
			}
			order = cmp.Compare(*a.Score, *b.Score)
		case "player":
			order = strings.Compare(a.Player, b.Player)
		case "scenario":
			order = cmp.Or(strings.Compare(a.Env, b.Env), len(a.Scenario)-len(b.Scenario), strings.Compare(a.Scenario, b.Scenario))
		case "status":
			order = strings.Compare(a.Status, b.Status)
		default:
			order = b.Started.Compare(a.Started)
		}
		if reversed {
			order = -order
		}
		return cmp.Or(order, b.Started.Compare(a.Started), strings.Compare(a.Path, b.Path))
	})
}
