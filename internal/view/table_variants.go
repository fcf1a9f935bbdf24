package view

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// variant is one of an option's priced forms. A figure that the listing lacks is NaN.
type variant struct {
	name         string
	price, holds float64
}

func isVariantList(variants gjson.Result) bool {
	return variants.IsArray() && len(variants.Array()) > 0 && !slices.ContainsFunc(variants.Array(), func(r gjson.Result) bool {
		return !r.Get("type").Exists()
	})
}

func numberOrNaN(value gjson.Result) float64 {
	if value.Type != gjson.Number {
		return math.NaN()
	}
	return value.Num
}

// variants pairs each variant with its price. In noise the two lists can differ in length.
func (b *tableBuilder) variants(name string, variants, cost gjson.Result) bool {
	if !isVariantList(variants) {
		return false
	}
	var prices []gjson.Result
	if cost.IsArray() {
		prices = cost.Array()
	}
	var described []string
	holds := strings.ToLower(b.nameOf(capacityKey))
	for i, object := range variants.Array() {
		r := variant{name: clean(object.Get("type")), price: math.NaN(), holds: numberOrNaN(object.Get("capacity"))}
		long, short := r.name, "?"
		if i < len(prices) {
			r.price, long, short = numberOrNaN(prices[i]), long+" $"+spell(prices[i]), spell(prices[i])
		}
		if !math.IsNaN(r.price) {
			short = dollars(r.price)
		}
		cell := Cell{Text: short, value: r.price, numeric: !math.IsNaN(r.price)}
		if !math.IsNaN(r.holds) {
			cell.Text, cell.Short = short+", "+holds+" "+figure(r.holds), short+" for "+figure(r.holds)
		}
		for key, value := range object.ForEach {
			if key.Str != "type" {
				long += " (" + strings.ToLower(b.nameOf(key.Str)) + " " + spell(value) + ")"
			}
		}
		if key := variantKey(r.name); b.common(r.name) && b.row.Cells[key].Text == "" {
			column := Column{Key: key, Kind: VariantColumn, Name: r.name, Titles: b.titlesOf(r.name, r.name), rank: rankVariant}
			column.Meaning = "its price, and how many it is for; " + Absent + " if not offered"
			b.set(column, cell)
		} else {
			b.extend("Other "+strings.ToLower(name), r.name+" "+cell.Text)
		}
		b.row.variants, b.row.words, described = append(b.row.variants, r), append(b.row.words, r.name), append(described, long)
		if r.holds > b.row.numbers[capacityKey] {
			b.row.numbers[capacityKey] = r.holds
		}
	}
	for _, price := range prices[min(len(prices), len(described)):] {
		described = append(described, "$"+spell(price)+" for none of them")
	}
	if price, found := cheapest(b.row.variants); found {
		b.setNumber(Column{
			Key: costKey, Kind: NumberColumn, Name: "Cost", Titles: []string{"Cost from", "From"}, rank: rankCost,
			Meaning: "the lowest price among its " + strings.ToLower(name),
		}, price)
	}
	if most := b.row.numbers[capacityKey]; most > 0 {
		title := b.nameOf(capacityKey)
		b.setNumber(Column{
			Key: capacityKey, Kind: NumberColumn, Name: title, Titles: []string{title + " up to"}, rank: rankFact,
			Meaning: "the most among its " + strings.ToLower(name),
		}, most)
	}
	b.detail(name, strings.Join(described, ", "))
	return true
}

const capacityKey = "capacity"

func variantKey(name string) string { return "variant " + squash(name) }

func cheapest(variants []variant) (price float64, found bool) {
	for _, r := range variants {
		if !math.IsNaN(r.price) && (!found || r.price < price) {
			price, found = r.price, true
		}
	}
	return price, found
}

// Total is a selected row's price with what the filter names, or empty if that is only its cost.
func (r *Row) Total() string {
	if total, priced := r.numbers[totalKey]; !priced || total == r.numbers[costKey] {
		return ""
	}
	return r.Cells[totalKey].Text
}

// withTotal prices a row as the filter describes it: the cheapest variant that it allows, plus the fees.
func (r *Row) withTotal(f Filter, fees []string) *Row {
	total, priced := r.numbers[costKey]
	if len(r.variants) > 0 {
		total, priced = cheapest(slices.DeleteFunc(slices.Clone(r.variants), func(candidate variant) bool { return !f.allows(candidate) }))
	}
	if !priced {
		return r
	}
	for _, fee := range fees {
		if r.Cells[fee].Text == "" {
			return r
		}
		total += r.numbers[fee]
	}
	row := *r
	row.Cells, row.numbers = maps.Clone(r.Cells), maps.Clone(r.numbers)
	row.Cells[totalKey], row.numbers[totalKey] = Cell{Text: dollars(total), value: total, numeric: true}, total
	return &row
}
