package view

import (
	"slices"
	"strings"
)

// Verb is what a Rule does with its column.
type Verb int

// On a column of numbers, Keep is a floor and Drop a ceiling. Add puts a price in the Total, and drops no row.
const (
	Keep Verb = iota
	Drop
	Add
)

// Rule is a filter made from a column and, where it has values, one row's cell.
type Rule struct {
	Verb   Verb
	Column Column
	cell   Cell
}

// NewRule reports false if the verb means nothing there. The row may be nil.
func (t *Table) NewRule(verb Verb, column Column, row *Row) (Rule, bool) {
	rule := Rule{Verb: verb, Column: column}
	switch {
	case verb == Add:
		return rule, rule.prices() && !t.NoTotal
	case column.optional():
		return rule, true
	case row == nil:
		return rule, false
	}
	rule.cell = row.Cells[column.Key]
	return rule, column.Key != ""
}

// Rules lists every different rule that a column allows, by verb and then by value.
func (t *Table) Rules(column Column) []Rule {
	sorted := Table{Rows: slices.Clone(t.Rows)}
	sorted.Sort(column.Key, false)
	var rules []Rule
	listed := map[string]bool{}
	for _, verb := range []Verb{Keep, Drop, Add} {
		for _, row := range sorted.Rows {
			rule, possible := t.NewRule(verb, column, row)
			if words := rule.String(); possible && !listed[words] {
				rules, listed[words] = append(rules, rule), true
			}
		}
	}
	return rules
}

// With is the filter with these rules as well.
func (f Filter) With(rules []Rule) Filter {
	f.rules = rules
	return f
}

// optional reports whether the column is something that an option offers or does not.
func (c Column) optional() bool { return c.Kind != TextColumn && c.Kind != NumberColumn }

func (r Rule) byPresence() bool { return r.Column.optional() || r.cell.Text == "" }

func (r Rule) bySize() bool { return r.Column.Kind == NumberColumn && r.cell.numeric }

// prices is true of Keep too, since whoever must have an extra pays for it.
func (r Rule) prices() bool {
	return r.Verb != Drop && (r.Column.Kind == FeeColumn || r.Column.Kind == VariantColumn)
}

func (f Filter) prices(key string) bool {
	return slices.ContainsFunc(f.rules, func(r Rule) bool { return r.Column.Key == key && r.prices() })
}

func (r Rule) passes(row *Row) bool {
	cell := row.Cells[r.Column.Key]
	switch {
	case r.Verb == Add:
		return true
	case r.Column.optional():
		return (cell.Text != "") == (r.Verb == Keep)
	case r.bySize() && r.Verb == Keep:
		return cell.numeric && cell.value >= r.cell.value
	case r.bySize():
		// A journey with no wait is within any ceiling on waits, but an unknown price is within none.
		return cell.numeric && cell.value <= r.cell.value || cell.Text == "" && r.Column.rank > rankTotal
	}
	return strings.EqualFold(cell.Text, r.cell.Text) == (r.Verb == Keep)
}

// String says which rows the rule leaves.
func (r Rule) String() string {
	name := r.Column.Name
	switch {
	case r.Verb == Add:
		return name + " in the total"
	case r.byPresence() && r.Column.optional() == (r.Verb == Keep):
		return "with " + name
	case r.byPresence():
		return "no " + strings.TrimPrefix(name, "Longest ")
	case r.bySize():
		return name + " " + r.Brief()
	case r.Verb == Keep:
		return name + ": " + r.cell.Text
	}
	return name + ": not " + r.cell.Text
}

// Brief is the rule in a word or three, for a key's hint.
func (r Rule) Brief() string {
	if !r.bySize() {
		return [...]string{Keep: "keep", Drop: "drop", Add: "add to total"}[r.Verb]
	}
	limit := r.cell.Text
	if strings.Contains(limit, " + ") {
		limit = figure(r.cell.value) + "h"
	}
	return [...]string{Keep: "at least ", Drop: "at most "}[r.Verb] + limit
}
