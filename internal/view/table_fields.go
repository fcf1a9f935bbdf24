package view

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"userbench/internal/domain"
	"userbench/internal/txt"
)

// tableBuilder reads options field by field. A field with an unexpected shape or name falls
// through to a plain column, so nothing that a search returned goes unseen.
type tableBuilder struct {
	*Table
	row *Row
	// seen counts routes, items and variants over all the options.
	seen    map[string]int
	fields  []domain.FieldTerms
	wording *Wording
	// defined has the settings of the fields, which their terms leave out.
	defined map[string]*domain.Field
	// told has the values of the search that the opening asks for, and places all that the domain knows.
	told   []string
	places []domain.Place
}

func newTableBuilder(sample Option) *tableBuilder {
	d, wording := describe(sample.Terms)
	b := &tableBuilder{Table: &Table{}, seen: map[string]int{}, wording: wording, defined: map[string]*domain.Field{}}
	b.places = d.Places
	if sample.Terms != nil {
		b.fields = sample.Terms.Part(sample.Part).Fields
	}
	if part := d.Part(sample.Part); part != nil {
		for _, field := range part.Fields {
			b.defined[field.Key] = field
		}
	}
	b.aliases = map[string]string{totalKey: costKey, "price": costKey, squash(b.nameOf(capacityKey)): capacityKey}
	return b
}

// field is zero for a key that the part does not have.
func (b *tableBuilder) field(key string) domain.FieldTerms {
	return b.firstField(func(f domain.FieldTerms) bool { return f.Key == key })
}

// valueOf is an option's first field of a kind.
func (b *tableBuilder) valueOf(kind domain.Kind, object gjson.Result) gjson.Result {
	return object.Get(gjson.Escape(b.firstField(func(f domain.FieldTerms) bool { return f.Kind == kind }).Key))
}

func (b *tableBuilder) firstField(wanted func(domain.FieldTerms) bool) domain.FieldTerms {
	if i := slices.IndexFunc(b.fields, wanted); i >= 0 {
		return b.fields[i]
	}
	return domain.FieldTerms{}
}

// toldWeight lets the route that the player was told outvote any other.
const toldWeight = 1000

func (b *tableBuilder) survey(object gjson.Result) {
	for key, value := range object.ForEach {
		var names []string
		switch b.field(key.Str).Kind {
		case domain.Legs:
			if route := ends(texts(value)); route != "" {
				b.seen[route]++
				if cities := texts(value); b.wasTold(cities[0]) && b.wasTold(cities[len(cities)-1]) {
					b.seen[route] += toldWeight
				}
				if b.seen[route] > max(1, b.seen[b.Route]) {
					b.Route = route
				}
			}
		case domain.List:
			names = texts(value)
		case domain.Variants:
			names = texts(value.Get("#.type"))
		}
		for _, name := range names {
			b.seen[squash(name)]++
		}
	}
}

// common tells a feature that deserves a column from one that only an oddity has.
func (b *tableBuilder) common(name string) bool {
	return b.seen[squash(name)] > 1 || b.wording.Titles[squash(name)] != nil
}

func (b *tableBuilder) addRow(option Option, object gjson.Result) {
	option.ID = txt.Line(option.ID)
	b.row = &Row{Option: option, Cells: map[string]Cell{}, numbers: map[string]float64{}, words: []string{option.ID}}
	for key, value := range object.ForEach {
		if key.Str != idKey && !b.special(key.Str, value, object) {
			b.plain(key.Str, value)
		}
	}
	b.Rows = append(b.Rows, b.row)
}

func (b *tableBuilder) special(key string, value, object gjson.Result) bool {
	name := b.nameOf(key)
	switch b.field(key).Kind {
	case domain.Name:
		return b.listing(key, name, spell(value))
	case domain.Text:
		return b.figures(key, spell(value))
	case domain.Legs:
		return b.path(key, name, texts(value))
	case domain.LegHours:
		b.aliases[squash(key)] = hoursKey
		return b.legs(name, value.Array())
	case domain.LegCarriers:
		return b.carriers(key, name, texts(value))
	case domain.Variants:
		return b.variants(name, value, b.valueOf(domain.Price, object))
	case domain.Price:
		return isVariantList(b.valueOf(domain.Variants, object)) && value.IsArray()
	case domain.Reviews:
		return b.reviews(name, value)
	case domain.List:
		return b.flags(name, value)
	case domain.Fees:
		return b.fees(name, value)
	}
	return false
}

// plainColumn ranks a field by its kind. Names among a part's first two fields say what an option is,
// and make its title, unless the first is its whole name.
func (b *tableBuilder) plainColumn(key string) Column {
	name := b.nameOf(key)
	column := Column{Key: key, Name: name, Titles: b.titlesOf(key, name), Meaning: txt.Line(b.field(key).Meaning), rank: rankRest}
	at := slices.IndexFunc(b.fields, func(f domain.FieldTerms) bool { return f.Key == key })
	switch kind := b.field(key).Kind; {
	case kind == domain.Price:
		column.Key, column.rank = costKey, rankCost
	case b.level(key) != nil:
		column.rank = rankCost
	case kind == domain.LegCodes:
		column.rank = rankSpare
	case (kind == domain.Name || kind == domain.Text) && at < 2:
		column.rank, column.Naming = rankName, at == 0 || b.fields[0].Key != "name"
	case kind == domain.Name, kind == domain.Number:
		column.rank = rankFact
	}
	return column
}

// level lists a field's values in order if they are price levels.
func (b *tableBuilder) level(key string) []any {
	if field := b.defined[key]; field != nil && field.Level {
		return field.Values
	}
	return nil
}

func (b *tableBuilder) plain(key string, value gjson.Result) {
	column, text := b.plainColumn(key), spell(value)
	switch value.Type {
	case gjson.Null:
	case gjson.Number:
		column.Kind = NumberColumn
		b.setNumber(column, value.Num)
		if column.Key == costKey {
			text = "$" + text
		}
		text += b.wording.Units[squash(key)]
	default:
		level := 1 + slices.IndexFunc(b.level(key), func(v any) bool { return strings.EqualFold(fmt.Sprint(v), text) })
		b.set(column, Cell{Text: text, value: float64(level), numeric: level > 0})
		b.row.words = append(b.row.words, text)
		if column.Naming {
			b.row.Title = strings.TrimSpace(b.row.Title + " " + text)
		}
	}
	b.detail(column.Name, text)
}

func (b *tableBuilder) set(column Column, cell Cell) {
	if column.Titles == nil {
		column.Titles = []string{column.Name}
	}
	column.Meaning = cmp.Or(column.Meaning, txt.Line(b.field(column.Key).Meaning))
	if !slices.ContainsFunc(b.Columns, func(c Column) bool { return c.Key == column.Key }) {
		b.Columns = append(b.Columns, column)
	}
	b.row.Cells[column.Key] = cell
	if cell.numeric {
		b.row.numbers[column.Key] = cell.value
	}
}

func (b *tableBuilder) setNumber(column Column, value float64) {
	text := figure(value) + b.wording.Units[squash(column.Key)]
	switch {
	case column.Key == costKey, column.Kind == FeeColumn:
		text = dollars(value)
	case column.Key == hoursKey:
		text += "h"
	}
	b.set(column, Cell{Text: text, value: value, numeric: true})
}

// extend adds to a column that collects what has no column of its own.
func (b *tableBuilder) extend(name, text string) {
	if earlier := b.row.Cells[name].Text; earlier != "" {
		text = earlier + ", " + text
	}
	b.set(Column{Key: name, Name: name, Meaning: "what only this option lists", rank: rankRest}, Cell{Text: text})
}

func (b *tableBuilder) detail(name, value string) {
	b.row.Details = append(b.row.Details, Detail{name, value})
}

var listingName = regexp.MustCompile(`^([^,]+), (.+) \(([^()]+)\)$`)

// listing splits a name of the form "Style, Place (Seller)", so that a narrow column cuts off
// the sales talk and not the place or the seller.
func (b *tableBuilder) listing(key, name, text string) bool {
	match, column := listingName.FindStringSubmatch(text), b.plainColumn(key)
	if match == nil || !column.Naming {
		return false
	}
	b.set(column, Cell{Text: match[2] + ": " + match[1]})
	b.set(Column{Key: squash(b.wording.Bracket), Name: b.wording.Bracket, Meaning: "from the brackets in its name", rank: rankName}, Cell{Text: match[3]})
	b.row.Title, b.row.words = text, append(b.row.words, text)
	b.detail(name, text)
	return true
}

func texts(list gjson.Result) []string {
	var all []string
	if list.IsArray() {
		for _, item := range list.Array() {
			all = append(all, spell(item))
		}
	}
	return all
}

const hoursKey = "hours"

// longestLeg is the hours past which one stretch of a journey is absurd.
const longestLeg = 48

// figures gives a column to each number of a text that is made of number fields alone, such as "{width}x{depth}".
func (b *tableBuilder) figures(key, text string) bool {
	field := b.defined[key]
	if field == nil {
		return false
	}
	var keys []string
	const mark = "\x00"
	form := domain.Fill(field.Format, func(name string) string {
		keys = append(keys, name)
		return mark
	})
	other := func(key string) bool { return b.defined[key] == nil || b.defined[key].Kind != domain.Number }
	if len(keys) == 0 || slices.ContainsFunc(keys, other) {
		return false
	}
	pattern, err := regexp.Compile("(?i)^" + strings.ReplaceAll(regexp.QuoteMeta(form), mark, `(\d+(?:\.\d+)?)`) + "$")
	if err != nil || !pattern.MatchString(text) {
		return false
	}
	for i, digits := range pattern.FindStringSubmatch(text)[1:] {
		name := cmp.Or(txt.Line(b.defined[keys[i]].Label), b.nameOf(keys[i]))
		count, _ := strconv.ParseFloat(digits, 64)
		b.setNumber(Column{Key: keys[i], Kind: NumberColumn, Name: name, Titles: b.titlesOf(keys[i], name), rank: rankFact}, count)
		b.detail(name, digits)
	}
	b.row.words = append(b.row.words, text)
	return true
}

func (b *tableBuilder) reviews(name string, counts gjson.Result) bool {
	var total float64
	var short, long []string
	for stars, count := range counts.ForEach {
		if !counts.IsObject() || count.Type != gjson.Number {
			return false
		}
		total += count.Num
		short = append(short, figure(count.Num))
		long = append(long, exact(count.Num)+" "+strings.ReplaceAll(clean(stars), "_", "-"))
	}
	if len(long) == 0 {
		return false
	}
	if fives := counts.Get("5_star"); fives.Exists() && total > 0 {
		share := 100 * fives.Num / total
		// Rounding away from a half keeps a bare majority from reading as exactly 50%.
		shown := math.Floor(share)
		if share > 50 && share < 51 {
			shown = 51
		}
		b.set(Column{
			Key: "5star", Kind: NumberColumn, Name: "5-star share", Titles: []string{"5-star share", "5★ share"}, rank: rankFact,
			Meaning: "the share of its reviews that give five stars",
		}, Cell{Text: figure(shown) + "%", value: share, numeric: true})
	}
	if ones := counts.Get("1_star"); ones.Exists() {
		b.setNumber(Column{
			Key: "1star", Kind: NumberColumn, Name: "1-star count", Titles: []string{"1-star count", "1★ count"}, rank: rankFact,
			Meaning: "how many of its reviews give one star",
		}, ones.Num)
	}
	column := Column{Key: "reviews", Name: "Reviews", Titles: []string{"Reviews, 5★ to 1★"}, rank: rankSpare}
	b.set(column, Cell{Text: strings.Join(short, "/"), value: total, numeric: true})
	b.detail(name, strings.Join(long, ", ")+"; "+exact(total)+" in all")
	return true
}

func (b *tableBuilder) flags(heading string, list gjson.Result) bool {
	if !list.IsArray() {
		return false
	}
	for _, name := range texts(list) {
		if b.common(name) {
			b.set(Column{
				Key: "has " + squash(name), Kind: FlagColumn, Name: name, Titles: b.titlesOf(name, name), rank: rankFlag,
				Meaning: "yes if it comes with the price; " + Absent + " if not",
			}, Cell{Text: "yes"})
		} else {
			b.extend("Also", name)
		}
		b.offers(name, name)
	}
	b.detail(heading, spell(list))
	return true
}

func (b *tableBuilder) fees(heading string, fees gjson.Result) bool {
	if !fees.IsObject() {
		return false
	}
	var offered, lacking []string
	for fee, price := range fees.ForEach {
		name := b.nameOf(fee.Str)
		column := Column{Key: "fee " + fee.Str, Kind: FeeColumn, Name: name, Titles: b.titlesOf(fee.Str, name), rank: rankFee}
		column.Meaning = "an optional extra, paid on top of the cost; " + Absent + " if not offered"
		switch price.Type {
		case gjson.Null:
			b.set(column, Cell{})
			lacking = append(lacking, name)
			continue
		case gjson.Number:
			b.setNumber(column, price.Num)
			offered = append(offered, name+" $"+exact(price.Num))
		default:
			b.set(column, Cell{Text: spell(price)})
			offered = append(offered, name+" "+spell(price))
		}
		b.offers(fee.Str, name)
	}
	if len(offered) > 0 {
		b.detail(heading, strings.Join(offered, ", "))
	}
	if len(lacking) > 0 {
		b.detail(heading+" not offered", strings.Join(lacking, ", "))
	}
	return true
}

// offers lets a filter find a feature by its name or by its column's title.
func (b *tableBuilder) offers(key, name string) {
	b.row.words = append(b.row.words, spellings(name, b.titlesOf(key, name))...)
}
