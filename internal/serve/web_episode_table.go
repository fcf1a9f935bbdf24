package serve

import (
	"cmp"
	"slices"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
)

// arrangement is how a person has sorted and filtered one part's table.
type arrangement struct {
	// sort is empty, or "up:" or "down:" and a column's key.
	sort  string
	typed string
	// rules are as view.Rule words them.
	rules []string
}

// optionTable is one part's listing, as the page draws it.
type optionTable struct {
	Raw, HasOdd, Totals bool
	Shared              string
	Of                  int
	Columns             []optionColumn
	Rows                []optionRow
	Sorts               []boardChoice
	Filters             []optionFilter
	Typed, Sample       string
	// Active words the filters in force.
	Active   []string
	Meanings []view.Detail
}

type optionColumn struct {
	Name, Title, Class string
	// Order is its aria-sort, and Next the sort that its heading's button sets.
	Order, Next string
}

type optionRow struct {
	ID, Mark, Odd, Listed string
	Picked, Open          bool
	Cells                 []optionCell
}

type optionCell struct{ Text, Label, Class string }

type optionFilter struct {
	Name    string
	Choices []boardChoice
}

type boardChoice struct {
	Value, Label string
	Chosen       bool
}

var columnClasses = map[view.ColumnKind]string{
	view.TextColumn: "words", view.NumberColumn: "figure", view.FeeColumn: "figure", view.FlagColumn: "flag", view.VariantColumn: "figure",
}

func newOptionTable(s *view.Snapshot, part *view.Part, a arrangement) *optionTable {
	whole := s.Table(part)
	t := &optionTable{
		Raw: whole.Raw, HasOdd: whole.HasOdd(), Totals: !whole.NoTotal, Shared: whole.Shared, Of: len(whole.Rows),
		Typed: a.typed, Sample: s.SampleFilter(),
	}
	shown := whole
	if !whole.Raw {
		shown = t.arranged(whole, a)
	}
	for _, row := range shown.Rows {
		picked := slices.ContainsFunc(part.Picks, func(pick view.Pick) bool { return pick.ID == row.ID })
		drawn := optionRow{ID: row.ID, Mark: row.Mark, Odd: row.Odd, Picked: picked, Open: !picked && !part.Settled && !s.Done}
		if whole.Raw {
			drawn.Listed = row.Details[0].Value
			t.addMeanings(row.Details[1:])
		}
		for i, column := range shown.Columns {
			cell, heading := row.Cells[column.Key], t.Columns[i]
			drawn.Cells = append(drawn.Cells, optionCell{Text: cmp.Or(cell.Short, cell.Text), Label: heading.Title, Class: heading.Class})
		}
		t.Rows = append(t.Rows, drawn)
	}
	return t
}

func (t *optionTable) addMeanings(meanings []view.Detail) {
	for _, meaning := range meanings {
		if meaning.Value != "" && !slices.Contains(t.Meanings, meaning) {
			t.Meanings = append(t.Meanings, meaning)
		}
	}
}

// arranged filters and sorts, and fills in the controls that do so. It leaves out the columns that Shared tells.
func (t *optionTable) arranged(whole *view.Table, a arrangement) *view.Table {
	filter, _ := whole.ParseFilter(a.typed) // it was read when it was set
	rules := t.addFilters(whole, a)
	shown := whole.Select(filter.With(rules))
	shown.Columns = slices.DeleteFunc(shown.Columns, func(c view.Column) bool { return c.Folded })
	// What they filter by stands near the names, so that it can be read together without scrolling.
	slices.SortStableFunc(shown.Columns[min(leadingColumns, len(shown.Columns)):], func(x, y view.Column) int {
		return cmp.Compare(rulesOn(y, rules), rulesOn(x, rules))
	})
	direction, key, _ := strings.Cut(a.sort, ":")
	for _, column := range shown.Columns {
		up, down := "up:"+column.Key, "down:"+column.Key
		drawn := optionColumn{Name: column.Name, Title: headingOf(column), Class: columnClasses[column.Kind], Next: up}
		if column.Key == key {
			shown.Sort(key, direction == "down")
			drawn.Order, drawn.Next = "ascending", down
		}
		if a.sort == down {
			drawn.Order, drawn.Next = "descending", ""
		}
		if column.Naming {
			drawn.Class = "name"
		}
		t.Columns = append(t.Columns, drawn)
		upwards, downwards := ", lowest first", ", highest first"
		if drawn.Class != "figure" {
			upwards, downwards = ", ascending", ", descending"
		}
		t.Sorts = append(t.Sorts,
			boardChoice{Value: up, Label: column.Name + upwards, Chosen: a.sort == up},
			boardChoice{Value: down, Label: column.Name + downwards, Chosen: a.sort == down})
		t.addMeanings([]view.Detail{{Name: column.Name, Value: column.Meaning}})
	}
	return shown
}

// leadingColumns keep their places.
const leadingColumns = 2

func rulesOn(column view.Column, rules []view.Rule) (count int) {
	for _, rule := range rules {
		if rule.Column.Key == column.Key {
			count++
		}
	}
	return count
}

// headingOf is a column's longest title, unless that is hyphenated to fit a terminal.
func headingOf(column view.Column) string {
	if title := column.Titles[0]; !strings.Contains(title, "- ") {
		return title
	}
	return column.Name
}

// addFilters offers each column's rules, and returns those in force.
func (t *optionTable) addFilters(whole *view.Table, a arrangement) (inForce []view.Rule) {
	for _, column := range whole.Columns {
		if column.Folded {
			continue
		}
		filter := optionFilter{Name: column.Name}
		for _, rule := range whole.Rules(column) {
			words := rule.String()
			chosen := slices.Contains(a.rules, words)
			if chosen {
				inForce, t.Active = append(inForce, rule), append(t.Active, words)
			}
			label := strings.TrimLeft(strings.TrimPrefix(words, column.Name), ": ")
			filter.Choices = append(filter.Choices, boardChoice{Value: words, Label: txt.Capital(label), Chosen: chosen})
		}
		t.Filters = append(t.Filters, filter)
	}
	if a.typed != "" {
		t.Active = append(t.Active, a.typed)
	}
	return inForce
}
