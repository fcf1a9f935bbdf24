package view

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/domain"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// Table is a part's listing with the help that the aids allow. It reads the options' fields and
// what the opening told, and never a label.
func (s *Snapshot) Table(part *Part) *Table {
	if s.Aids == transcripts.NoAids {
		return rawTable(part.Options)
	}
	b := buildTable(part.Options, slices.Sorted(maps.Values(part.Told)))
	b.NoTotal = s.Aids == transcripts.TableAids
	b.markAbsurd()
	b.markElsewhere()
	b.fold()
	return b.Table
}

// rawTable gives each row what a model reads: its text, and what the fields mean.
func rawTable(options []Option) *Table {
	t := &Table{Raw: true, NoTotal: true}
	for _, option := range options {
		option.ID = txt.Line(option.ID)
		row := &Row{Option: option, Details: []Detail{{Name: "Listed", Value: txt.Line(string(option.Fields))}}}
		for _, field := range newTableBuilder(option).fields {
			if strings.Contains(string(option.Fields), `"`+field.Key+`":`) {
				row.Details = append(row.Details, Detail{Name: txt.Line(field.Key), Value: txt.Line(field.Meaning)})
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// samePlace lets "New York" be "New York City".
func samePlace(a, b string) bool { return mentions(a, b) || mentions(b, a) }

func mentions(text, place string) bool {
	return place != "" && strings.Contains(" "+strings.Join(wordsOf(text), " ")+" ", " "+strings.Join(wordsOf(place), " ")+" ")
}

func (b *tableBuilder) wasTold(place string) bool {
	return slices.ContainsFunc(b.told, func(told string) bool { return samePlace(told, place) })
}

// absurdPrice is how many times the middle price no real offer costs.
const absurdPrice = 50

func (b *tableBuilder) markAbsurd() {
	for _, column := range b.Columns {
		if column.Kind != NumberColumn {
			continue
		}
		sensible := b.sensible(column.Key)
		for _, row := range b.Rows {
			if cell := row.Cells[column.Key]; row.Odd == "" && cell.numeric && !sensible(cell.value) {
				row.Odd, row.OddKey = "lists "+strings.ToLower(column.Name)+" "+cell.Text, column.Key
			}
		}
	}
}

// sensible gives the test of a column's numbers.
func (b *tableBuilder) sensible(key string) func(float64) bool {
	if key == costKey {
		var prices []float64
		for _, row := range b.Rows {
			if price := row.numbers[key]; price > 0 {
				prices = append(prices, price)
			}
		}
		slices.Sort(prices)
		return func(price float64) bool { return price > 0 && price <= absurdPrice*prices[len(prices)/2] }
	}
	if field := b.defined[key]; field != nil {
		from, to, _ := strings.Cut(field.Valid, "..")
		low, lowErr := strconv.ParseFloat(from, 64)
		high, highErr := strconv.ParseFloat(to, 64)
		if lowErr == nil && highErr == nil {
			return func(value float64) bool { return low <= value && value <= high }
		}
	}
	return func(value float64) bool { return value >= 0 }
}

// markElsewhere finds the names that have another of the domain's places where most have the one that was told.
// A name that merely lacks the place may well be there.
func (b *tableBuilder) markElsewhere() {
	for _, column := range b.Columns {
		if kind := b.field(column.Key).Kind; kind != domain.Name && kind != domain.Text {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(b.Rows), func(row *Row) bool {
			return slices.ContainsFunc(b.told, func(told string) bool { return mentions(row.Cells[column.Key].Text, told) })
		})
		if 2*len(others) > len(b.Rows) {
			continue
		}
		for _, row := range others {
			for _, place := range b.places {
				if row.Odd == "" && mentions(row.Cells[column.Key].Text, place.Name) {
					row.Odd, row.OddKey = "is in "+txt.Line(place.Name), column.Key
				}
			}
		}
	}
}

// fewestToFold keeps a very short listing from folding away to nothing.
const fewestToFold = 3

func (b *tableBuilder) fold() {
	offers := slices.DeleteFunc(slices.Clone(b.Rows), func(row *Row) bool { return row.Odd != "" })
	var shared, lacking []string
	if b.Route != "" {
		shared = append(shared, b.Route)
	}
	for i, column := range b.Columns {
		if len(offers) < fewestToFold || column.Key == costKey {
			continue
		}
		text := offers[0].Cells[column.Key].Text
		if slices.ContainsFunc(offers, func(row *Row) bool { return row.Cells[column.Key].Text != text }) {
			continue
		}
		b.Columns[i].Folded = true
		switch {
		case text == "" && column.optional():
			lacking = append(lacking, column.Name)
		case text == "":
		case column.Kind == FlagColumn:
			shared = append(shared, column.Name)
		case b.field(column.Key).Kind == domain.Legs:
			shared = append(shared, text)
		default:
			shared = append(shared, column.Name+" "+text)
		}
	}
	if len(lacking) > 0 {
		shared = append(shared, "no "+strings.Join(lacking, ", no "))
	}
	b.Shared = strings.Join(shared, " · ")
}

// Differences is the row without the details that Shared has told.
func (t *Table) Differences(row *Row) *Row {
	brief := *row
	brief.Details = slices.DeleteFunc(slices.Clone(row.Details), func(detail Detail) bool {
		return row.Odd == "" && slices.ContainsFunc(t.Columns, func(c Column) bool {
			return c.Folded && c.Name == detail.Name && row.Cells[c.Key].Text == detail.Value
		})
	})
	return &brief
}

// HasOdd reports whether Shared has exceptions.
func (t *Table) HasOdd() bool {
	return slices.ContainsFunc(t.Rows, func(row *Row) bool { return row.Odd != "" })
}
