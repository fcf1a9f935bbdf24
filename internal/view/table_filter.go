package view

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"userbench/internal/txt"
)

// Filter is a list of conditions that a row must all meet. The zero Filter passes every row.
type Filter struct {
	terms []term
	rules []Rule
	table *Table
}

// term is a query's term, tied to a table.
type term struct {
	txt.Term
	// words are its alternatives, squashed.
	words []string
	// variant is set when the words name variants, and so choose the variant to price.
	variant bool
	// key is the figure that it compares.
	key string
}

// ParseFilter reads terms such as: word -word cost<900 this|that "two words".
func (t *Table) ParseFilter(text string) (Filter, error) {
	if t.Raw && strings.TrimSpace(text) != "" {
		return Filter{}, errors.New("this episode is played without aids, so the listing cannot be filtered")
	}
	terms, err := txt.ParseQuery(text)
	if err != nil {
		return Filter{}, err
	}
	f := Filter{table: t}
	for _, typed := range terms {
		tied := term{Term: typed}
		if typed.Operator != "" {
			if tied.key, err = t.numberKey(squash(typed.Name)); err != nil {
				return Filter{}, err
			}
		}
		for _, word := range typed.Words {
			if word = squash(word); word != "" {
				tied.words = append(tied.words, word)
			}
		}
		tied.variant = slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Kind == VariantColumn && tied.finds([]string{c.Titles[0]}) })
		if tied.key != "" || len(tied.words) > 0 {
			f.terms = append(f.terms, tied)
		}
	}
	return f, nil
}

// numberKey finds the figure that a name stands for: exactly if it can, else by how a column's name starts.
func (t *Table) numberKey(name string) (string, error) {
	if name == totalKey && t.NoTotal {
		return "", errors.New("this episode is played without totals; compare cost or a fee")
	}
	keys := map[string]string{}
	for _, row := range t.Rows {
		for key := range row.numbers {
			if !strings.Contains(key, " ") {
				keys[key] = key
			}
		}
	}
	for alias, key := range t.aliases {
		if keys[key] != "" {
			keys[alias] = key
		}
	}
	if keys[totalKey] != "" {
		keys[totalKey] = totalKey
	}
	if t.NoTotal {
		delete(keys, totalKey)
	}
	if key, known := keys[name]; known {
		return key, nil
	}
	names := slices.Sorted(maps.Keys(keys))
	if name != "" {
		for _, column := range t.Columns {
			if column.Kind != TextColumn && column.Kind != FlagColumn && (term{words: []string{name}}).finds(spellings(column.Name, column.Titles)) {
				return column.Key, nil
			}
		}
		if i := slices.IndexFunc(names, func(known string) bool { return strings.HasPrefix(known, name) }); i >= 0 {
			return keys[names[i]], nil
		}
	}
	return "", fmt.Errorf("no figure is called %q; use a fee or %s", name, strings.Join(names, ", "))
}

// spellings are the names that a filter may use for a column.
func spellings(name string, titles []string) []string { return append([]string{name}, titles...) }

// Matches reports whether a row of the filter's table passes it.
func (f Filter) Matches(row *Row) bool {
	if f.table == nil {
		return true
	}
	one := Table{Columns: f.table.Columns, Rows: []*Row{row}, NoTotal: f.table.NoTotal}
	return len(one.Select(f).Rows) == 1
}

func (f Filter) passes(row *Row) bool {
	for _, t := range f.terms {
		holds := t.finds(row.words)
		if t.key != "" {
			value, present := row.numbers[t.key]
			holds = present && t.Compares(value)
		}
		if holds == t.Negated {
			return false
		}
	}
	return !slices.ContainsFunc(f.rules, func(rule Rule) bool { return !rule.passes(row) })
}

// allows reports whether a variant is of the type and size that the filter asks for.
func (f Filter) allows(r variant) bool {
	chosen := slices.ContainsFunc(f.rules, func(rule Rule) bool { return rule.Column.Kind == VariantColumn && rule.prices() })
	tooSmall := func(rule Rule) bool {
		return rule.Column.Key == capacityKey && rule.Verb == Keep && r.holds < rule.cell.value
	}
	if chosen && !f.prices(variantKey(r.name)) || slices.ContainsFunc(f.rules, tooSmall) {
		return false
	}
	return !slices.ContainsFunc(f.terms, func(t term) bool {
		return !t.Negated && (t.variant && !t.finds([]string{r.name}) || t.key == capacityKey && !t.Compares(r.holds))
	})
}

func (f Filter) mentions(column Column) bool {
	return slices.ContainsFunc(f.terms, func(t term) bool { return t.names(column) })
}

// requires reports whether every passing row must offer the column's fee.
func (f Filter) requires(column Column) bool {
	return slices.ContainsFunc(f.terms, func(t term) bool {
		if t.Negated || len(t.words) > 1 || !t.names(column) {
			return false
		}
		// A word that fits several columns must not add a fee that was not meant.
		return t.key != "" || !slices.ContainsFunc(f.table.Columns, func(other Column) bool { return other.Key != column.Key && t.names(other) })
	})
}

func (t term) names(column Column) bool {
	return t.key == column.Key || column.Kind != TextColumn && column.Kind != NumberColumn && t.finds(spellings(column.Name, column.Titles))
}

// finds matches from the start of any word, so "top" finds "Top floor" but not "Laptop".
// One or two letters must be a whole word, or "ac" would find "Accessible".
func (t term) finds(phrases []string) bool {
	for _, phrase := range phrases {
		words := wordsOf(phrase)
		for i := range words {
			rest := strings.Join(words[i:], "")
			if slices.ContainsFunc(t.words, func(w string) bool { return w == words[i] || w == rest || len(w) > 2 && strings.HasPrefix(rest, w) }) {
				return true
			}
		}
	}
	return false
}
