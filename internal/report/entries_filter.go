package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/txt"
	"userbench/scenarios"
)

// EntryFilter passes the entries that meet all of its terms.
type EntryFilter []txt.Term

// ParseEntryFilter reads terms such as: gpt-4o score<0.5 -errored.
func ParseEntryFilter(text string) (EntryFilter, error) {
	terms, err := txt.ParseQuery(text)
	for _, term := range terms {
		if term.Operator != "" && term.Name != "score" && term.Name != "turns" {
			return nil, fmt.Errorf("no figure is called %q; use score or turns", term.Name)
		}
	}
	return terms, err
}

// Matches reports whether an entry passes.
func (f EntryFilter) Matches(e *Entry) bool {
	return !slices.ContainsFunc(f, func(term txt.Term) bool { return e.meets(term) == term.Negated })
}

func (e *Entry) meets(term txt.Term) bool {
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
	return strings.Contains(strings.ToLower(e.Player), word) || strings.HasPrefix(e.Status, word) ||
		len(word) > 4 && strings.HasPrefix(e.Date(), word) ||
		slices.ContainsFunc([]string{e.Scenario, e.Env, e.Kind, e.Remark, scenarios.Tier(e.Env)}, same) ||
		slices.ContainsFunc(strings.Split(e.Scenario, "|"), same)
}

// EntryOrders are the columns that entries can be sorted by.
var EntryOrders = []string{"date", "score", "player", "scenario", "status"}

// SortEntries orders entries by a column, and then newest first. Entries with no score come last by score, either way.
func SortEntries(entries []*Entry, by string, reversed bool) {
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
