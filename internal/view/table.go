package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"userbench/internal/txt"
)

// ColumnKind is how a column reads.
type ColumnKind int

// A Fee is an extra that may not be offered, and a Flag an item that is there or not.
const (
	TextColumn ColumnKind = iota
	NumberColumn
	FeeColumn
	FlagColumn
	VariantColumn
)

// Column is one column of a Table.
type Column struct {
	Key  string
	Kind ColumnKind
	// Name is the column in words. Titles are ways to head it, from the longest to the shortest.
	Name   string
	Titles []string
	// Meaning says what its cells tell.
	Meaning string
	// Folded is set when Table.Shared tells its value, so that it needs no room.
	Folded bool
	// Naming is set on a column that is part of its rows' titles.
	Naming bool
	rank   int
}

// Cell is a row's value in a column. The zero Cell means that the option lacks it.
type Cell struct {
	Text string
	// Short, if set, says the same in less room.
	Short   string
	value   float64
	numeric bool
}

// Detail is one of an option's fields, in words.
type Detail struct{ Name, Value string }

// Row is one option.
type Row struct {
	Option
	Cells   map[string]Cell
	Details []Detail
	// Title is the option in a few words, such as its name or route.
	Title string
	// Odd says what in its listing is off the route, elsewhere or absurd, and OddKey is that column.
	Odd, OddKey string
	// words are what a bare filter term can match, and numbers what a comparison can.
	words    []string
	numbers  map[string]float64
	variants []variant
}

// Table is one aspect's options.
type Table struct {
	Columns []Column
	Rows    []*Row
	// Route is the origin and destination that most journeys share. Their cells give only the stops.
	Route string
	// Shared is what all the rows that are not Odd have in common, in words.
	Shared string
	// Raw is set when the rows are only the listing's text, and NoTotal when nothing may be added up.
	Raw, NoTotal bool
	// aliases are other names for the figures that a filter compares.
	aliases map[string]string
}

// Absent stands for a cell that an option lacks.
const Absent = "–"

// Keys of the columns that every table can have.
const (
	idKey    = "id"
	costKey  = "cost"
	totalKey = "total"
)

// NewTable builds the table for a search's results.
func NewTable(options []Option) *Table { return buildTable(options, nil).Table }

// buildTable takes the places, dates and such that the player was told to search for.
func buildTable(options []Option, told []string) *tableBuilder {
	if len(options) == 0 {
		return &tableBuilder{Table: &Table{}}
	}
	b := newTableBuilder(options[0])
	b.told = told
	objects := make([]gjson.Result, len(options))
	for i, option := range options {
		objects[i] = gjson.ParseBytes(option.Fields)
		b.survey(objects[i])
	}
	for i, option := range options {
		b.addRow(option, objects[i])
	}
	b.shortenTitles()
	// Items go by name, so that the order of the rows cannot move them.
	slices.SortStableFunc(b.Columns, func(x, y Column) int {
		if x.Kind == y.Kind && (x.Kind == FlagColumn || x.Kind == VariantColumn) {
			return cmp.Or(x.rank-y.rank, strings.Compare(x.Titles[0], y.Titles[0]))
		}
		return x.rank - y.rank
	})
	return b
}

// DescribeOption gives one option's title and fields.
func DescribeOption(option Option) *Row { return NewTable([]Option{option}).Rows[0] }

// Select returns the rows that pass a filter, and the columns to show them in. The columns that
// the filter names come right after the price, and Total adds the variant and the fees that it names.
func (t *Table) Select(f Filter) *Table {
	selected := &Table{Route: t.Route, Shared: t.Shared}
	var fees []string
	for _, column := range t.Columns {
		if column.rank > rankTotal && f.mentions(column) {
			column.rank, column.Folded = rankMentioned, false
		}
		if column.Kind == FeeColumn && (f.requires(column) || f.prices(column.Key)) {
			fees = append(fees, column.Key)
		}
		selected.Columns = append(selected.Columns, column)
	}
	totalled := slices.ContainsFunc(f.rules, Rule.prices)
	for _, row := range t.Rows {
		if !t.NoTotal {
			row = row.withTotal(f, fees)
		}
		if f.passes(row) {
			selected.Rows = append(selected.Rows, row)
			totalled = totalled || row.numbers[totalKey] != row.numbers[costKey]
		}
	}
	if totalled && !t.NoTotal {
		selected.Columns = append(selected.Columns, Column{
			Key: totalKey, Kind: NumberColumn, Name: "Total", Titles: []string{"Total"}, rank: rankTotal,
			Meaning: "the price with what you chose; " + Absent + " if some of that is not offered",
		})
	}
	slices.SortStableFunc(selected.Columns, func(x, y Column) int { return x.rank - y.rank })
	return selected
}

// PriceKey is the column that says best what a row costs, or empty if there is none.
func (t *Table) PriceKey() string {
	key := ""
	for _, column := range t.Columns {
		switch {
		case column.Key == totalKey:
			return totalKey
		case column.Key == costKey, column.rank == rankCost && key == "":
			key = column.Key
		}
	}
	return key
}

// Sort orders the rows by a column. Rows with no value in it, and then odd rows, go last either way.
func (t *Table) Sort(key string, descending bool) {
	slices.SortStableFunc(t.Rows, func(a, b *Row) int {
		x, y := a.Cells[key], b.Cells[key]
		if order := cmp.Or(min(len(a.Odd), 1)-min(len(b.Odd), 1), x.class()-y.class()); order != 0 {
			return order
		}
		order := cmp.Or(cmp.Compare(x.value, y.value), strings.Compare(strings.ToLower(x.Text), strings.ToLower(y.Text)))
		if descending {
			return -order
		}
		return order
	})
}

func (c Cell) class() int {
	switch {
	case c.numeric:
		return 0
	case c.Text != "":
		return 1
	}
	return 2
}

func clean(value gjson.Result) string { return txt.Line(value.String()) }

// Minor reports whether the column seldom decides a choice, and so may be the last to get room.
func (c Column) Minor() bool { return c.rank >= rankRest }

// Spare reports whether the column can be left to the details when there is no room for it.
func (c Column) Spare() bool { return c.rank == rankSpare }
