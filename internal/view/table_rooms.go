package view

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// room is one of a hotel's room types. A figure that the listing lacks is NaN.
type room struct {
	name         string
	price, holds float64
}

func isRoomList(rooms gjson.Result) bool {
	return rooms.IsArray() && len(rooms.Array()) > 0 && !slices.ContainsFunc(rooms.Array(), func(r gjson.Result) bool {
		return !r.Get("type").Exists()
	})
}

func numberOrNaN(value gjson.Result) float64 {
	if value.Type != gjson.Number {
		return math.NaN()
	}
	return value.Num
}

// hotelRooms pairs each room with its price. In noise the two lists can differ in length.
func (b *tableBuilder) hotelRooms(rooms, cost gjson.Result) bool {
	if !isRoomList(rooms) {
		return false
	}
	var prices []gjson.Result
	if cost.IsArray() {
		prices = cost.Array()
	}
	var described []string
	for i, object := range rooms.Array() {
		r := room{name: clean(object.Get("type")), price: math.NaN(), holds: numberOrNaN(object.Get("capacity"))}
		long, short := r.name, "?"
		if i < len(prices) {
			r.price, long, short = numberOrNaN(prices[i]), long+" $"+spell(prices[i]), spell(prices[i])
		}
		if !math.IsNaN(r.price) {
			short = figure(r.price)
		}
		if !math.IsNaN(r.holds) {
			short += "·" + figure(r.holds) + "p"
		}
		for key, value := range object.ForEach {
			if key.Str != "type" {
				long += " (" + strings.ToLower(nameOf(key.Str)) + " " + spell(value) + ")"
			}
		}
		if key := "room " + squash(r.name); b.common(r.name) && b.row.Cells[key].Text == "" {
			column := Column{Key: key, Kind: RoomColumn, Name: r.name, Titles: titlesOf(r.name, r.name, RoomColumn), rank: rankRoom}
			b.set(column, Cell{Text: short, value: r.price, numeric: !math.IsNaN(r.price)})
		} else {
			b.extend("Other rooms", r.name+" "+short)
		}
		b.row.rooms, b.row.words, described = append(b.row.rooms, r), append(b.row.words, r.name), append(described, long)
		if r.holds > b.row.numbers[sleepsKey] {
			b.row.numbers[sleepsKey] = r.holds
		}
	}
	for _, price := range prices[min(len(prices), len(described)):] {
		described = append(described, "$"+spell(price)+" for no room")
	}
	if price, found := cheapest(b.row.rooms); found {
		b.setNumber(Column{Key: costKey, Kind: NumberColumn, Name: "Cost", Titles: []string{"From"}, rank: rankCost}, price)
	}
	b.detail("Rooms", strings.Join(described, ", "))
	return true
}

const sleepsKey = "capacity"

func cheapest(rooms []room) (price float64, found bool) {
	for _, r := range rooms {
		if !math.IsNaN(r.price) && (!found || r.price < price) {
			price, found = r.price, true
		}
	}
	return price, found
}

// withTotal prices a row as the filter describes it: the cheapest room that it allows, plus the fees.
func (r *Row) withTotal(f Filter, fees []string) *Row {
	total, priced := r.numbers[costKey]
	if len(r.rooms) > 0 {
		total, priced = cheapest(slices.DeleteFunc(slices.Clone(r.rooms), func(candidate room) bool { return !f.allows(candidate) }))
	}
	if !priced {
		return r
	}
	for _, fee := range fees {
		total += r.numbers[fee]
	}
	row := *r
	row.Cells, row.numbers = maps.Clone(r.Cells), maps.Clone(r.numbers)
	row.Cells[totalKey], row.numbers[totalKey] = Cell{figure(total), total, true}, total
	return &row
}
