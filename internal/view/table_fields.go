package view

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"userbench/internal/txt"
)

// tableBuilder reads options field by field. A field with an unexpected shape or name falls
// through to a plain column, so nothing that a search returned goes unseen.
type tableBuilder struct {
	*Table
	row *Row
	// seen counts routes, amenities and room types over all the options.
	seen map[string]int
}

func (b *tableBuilder) survey(object gjson.Result) {
	if route := ends(texts(object.Get("path"))); route != "" {
		if b.seen[route]++; b.seen[route] > max(1, b.seen[b.Route]) {
			b.Route = route
		}
	}
	for _, path := range []string{"amenities", "tags", "room.#.type"} {
		for _, name := range texts(object.Get(path)) {
			b.seen[squash(name)]++
		}
	}
}

// common tells a feature that deserves a column from one that only an oddity has.
func (b *tableBuilder) common(name string) bool {
	return b.seen[squash(name)] > 1 || shortTitles[squash(name)] != nil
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
	switch key {
	case "name":
		return b.listing(spell(value))
	case "path":
		return b.path(texts(value))
	case "time":
		return b.legs(value.Array())
	case "company":
		return b.airlines(texts(value))
	case "room":
		return b.hotelRooms(value, object.Get(costKey)) || b.bedrooms(value)
	case costKey:
		return isRoomList(object.Get("room")) && value.IsArray()
	case "reviews":
		return b.reviews(value)
	case "amenities", "tags":
		return b.flags(key, value)
	case "service", "insurance":
		return b.fees(key, value)
	}
	return false
}

var plainRanks = map[string]int{
	"name": rankName, "brand": rankName, "model": rankName, "cuisine": rankName, costKey: rankCost, "expectation": rankCost,
	"rating": rankFact, "seats": rankFact, "capacity": rankFact, "categories": rankFact, "flight_number": rankSpare,
}

var priceLevels = map[string]float64{"cheap": 1, "normal": 2, "expensive": 3}

func (b *tableBuilder) plain(key string, value gjson.Result) {
	name, text := nameOf(key), spell(value)
	rank, known := plainRanks[key]
	if !known {
		rank = rankRest
	}
	column := Column{Key: key, Name: name, Titles: titlesOf(key, name, TextColumn), rank: rank}
	switch value.Type {
	case gjson.Null:
	case gjson.Number:
		column.Kind = NumberColumn
		b.setNumber(column, value.Num)
		if key == costKey {
			text = "$" + text
		}
	default:
		level, isLevel := priceLevels[strings.ToLower(text)]
		b.set(column, Cell{Text: text, value: level, numeric: isLevel})
		b.row.words = append(b.row.words, text)
		if rank == rankName && key != "cuisine" {
			b.row.Title = strings.TrimSpace(b.row.Title + " " + text)
		}
	}
	b.detail(name, text)
}

func (b *tableBuilder) set(column Column, cell Cell) {
	if column.Titles == nil {
		column.Titles = []string{column.Name}
	}
	if !slices.ContainsFunc(b.Columns, func(c Column) bool { return c.Key == column.Key }) {
		b.Columns = append(b.Columns, column)
	}
	b.row.Cells[column.Key] = cell
	if cell.numeric {
		b.row.numbers[column.Key] = cell.value
	}
}

func (b *tableBuilder) setNumber(column Column, value float64) {
	b.set(column, Cell{Text: figure(value), value: value, numeric: true})
}

// extend adds to a column that collects what has no column of its own.
func (b *tableBuilder) extend(name, text string) {
	if earlier := b.row.Cells[name].Text; earlier != "" {
		text = earlier + ", " + text
	}
	b.set(Column{Key: name, Name: name, rank: rankRest}, Cell{Text: text})
}

func (b *tableBuilder) detail(name, value string) {
	b.row.Details = append(b.row.Details, Detail{name, value})
}

var listingName = regexp.MustCompile(`^([^,]+), (.+) \(([^()]+)\)$`)

// listing splits a name such as "Sunny Flat, Oslo West (Vrbo)", so that a narrow column cuts off
// the sales talk and not the place or the platform.
func (b *tableBuilder) listing(name string) bool {
	match := listingName.FindStringSubmatch(name)
	if match == nil {
		return false
	}
	b.set(Column{Key: "name", Name: "Name", rank: rankName}, Cell{Text: match[2] + ": " + match[1]})
	b.set(Column{Key: "platform", Name: "Platform", rank: rankName}, Cell{Text: match[3]})
	b.row.Title, b.row.words = name, append(b.row.words, name)
	b.detail("Name", name)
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

func ends(cities []string) string {
	if len(cities) < 2 {
		return ""
	}
	return cities[0] + " → " + cities[len(cities)-1]
}

func (b *tableBuilder) path(cities []string) bool {
	if len(cities) == 0 {
		return false
	}
	whole := strings.Join(cities, " → ")
	text := whole
	if stops := len(cities) - 2; stops >= 0 {
		b.row.numbers["stops"] = float64(stops)
		if stops == 0 {
			b.row.words = append(b.row.words, "direct", "nonstop")
		}
		switch {
		case b.Route == "":
		case !strings.HasPrefix(b.Route, cities[0]+" → "):
			text = "from " + whole
		case ends(cities) != b.Route:
			text = "to " + cities[stops+1]
		case stops == 0:
			text = "direct"
		default:
			text = "via " + strings.Join(cities[1:stops+1], ", ")
		}
	}
	if len(cities) == 1 {
		text = "only " + whole
	}
	b.set(Column{Key: "path", Name: "Route", rank: rankName}, Cell{Text: text})
	b.row.Title, b.row.words = whole, append(b.row.words, whole)
	b.detail("Route", whole)
	return true
}

// legs reads hours that alternate between flying and waiting.
func (b *tableBuilder) legs(hours []gjson.Result) bool {
	if len(hours) == 0 || slices.ContainsFunc(hours, func(h gjson.Result) bool { return h.Type != gjson.Number }) {
		return false
	}
	var total float64
	var short, long []string
	for i, leg := range hours {
		kind, name, text := "leg", "flight", figure(leg.Num)
		if i%2 == 1 {
			kind, name, text = "layover", "layover", "("+text+")"
		}
		total += leg.Num
		b.row.numbers[kind] = max(b.row.numbers[kind], leg.Num)
		short, long = append(short, text), append(long, fmt.Sprintf("%s %s h", name, exact(leg.Num)))
	}
	b.setNumber(Column{Key: "hours", Kind: NumberColumn, Name: "Hours", Titles: []string{"Hours", "Hrs"}, rank: rankFact}, total)
	legs := Column{Key: "legs", Name: "Legs", Titles: []string{"Fly (wait)", "Legs"}, rank: rankFact}
	b.set(legs, Cell{Text: strings.Join(short, " "), value: b.row.numbers["layover"], numeric: true})
	if len(hours) > 1 {
		long[len(long)-1] += "; " + exact(total) + " h in all"
	}
	b.detail("Time", strings.Join(long, ", "))
	return true
}

func (b *tableBuilder) airlines(names []string) bool {
	if len(names) == 0 {
		return false
	}
	b.detail("Airline", strings.Join(names, ", then "))
	distinct := slices.Compact(names)
	text := strings.Join(distinct, " + ")
	// The count comes first, so that a narrow column still shows a change of airline.
	if len(distinct) > 1 {
		text = strconv.Itoa(len(distinct)) + ": " + text
	}
	b.set(Column{Key: "company", Name: "Airline", rank: rankName}, Cell{Text: text})
	b.row.words, b.row.numbers["airlines"] = append(b.row.words, distinct...), float64(len(distinct))
	return true
}

var bedsAndBaths = regexp.MustCompile(`(?i)^(\d+)B(\d+)B$`)

func (b *tableBuilder) bedrooms(value gjson.Result) bool {
	match := bedsAndBaths.FindStringSubmatch(clean(value))
	if match == nil {
		return false
	}
	for i, titles := range [][]string{{"Bedrooms", "Bed"}, {"Bathrooms", "Bath"}} {
		count, _ := strconv.ParseFloat(match[i+1], 64)
		b.setNumber(Column{Key: strings.ToLower(titles[0]), Kind: NumberColumn, Name: titles[0], Titles: titles, rank: rankFact}, count)
		b.detail(titles[0], match[i+1])
	}
	b.row.words = append(b.row.words, match[0])
	return true
}

func (b *tableBuilder) reviews(counts gjson.Result) bool {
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
		b.set(Column{Key: "5star", Kind: NumberColumn, Name: "5star", Titles: []string{"5★"}, rank: rankFact}, Cell{figure(shown) + "%", share, true})
	}
	if ones := counts.Get("1_star"); ones.Exists() {
		b.setNumber(Column{Key: "1star", Kind: NumberColumn, Name: "1star", Titles: []string{"1★"}, rank: rankFact}, ones.Num)
	}
	b.set(Column{Key: "reviews", Name: "Reviews", Titles: []string{"Reviews 5★…1★"}, rank: rankSpare}, Cell{strings.Join(short, "/"), total, true})
	b.detail("Reviews", strings.Join(long, ", ")+"; "+exact(total)+" in all")
	return true
}

func (b *tableBuilder) flags(key string, list gjson.Result) bool {
	if !list.IsArray() {
		return false
	}
	for _, name := range texts(list) {
		if b.common(name) {
			b.set(Column{Key: "has " + squash(name), Kind: FlagColumn, Name: name, Titles: titlesOf(name, name, FlagColumn), rank: rankFlag}, Cell{Text: "✓"})
		} else {
			b.extend("Also", name)
		}
		b.offers(name, name)
	}
	b.detail(nameOf(key), spell(list))
	return true
}

func (b *tableBuilder) fees(key string, fees gjson.Result) bool {
	if !fees.IsObject() {
		return false
	}
	var offered, lacking []string
	for fee, price := range fees.ForEach {
		name := nameOf(fee.Str)
		column := Column{Key: "fee " + fee.Str, Kind: FeeColumn, Name: name, Titles: titlesOf(fee.Str, name, FeeColumn), rank: rankFee}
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
		b.detail(nameOf(key), strings.Join(offered, ", "))
	}
	if len(lacking) > 0 {
		b.detail("No "+strings.ToLower(nameOf(key)), strings.Join(lacking, ", "))
	}
	return true
}

// offers lets a filter find a feature by its name or by its column's title.
func (b *tableBuilder) offers(key, name string) {
	b.row.words = append(b.row.words, spellings(name, titlesOf(key, name, FlagColumn))...)
}
