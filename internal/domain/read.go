package domain

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// No real offer comes near these figures.
const (
	absurdHours = 40 * Unit
	largest     = 1_000_000_000
)

// ReadListing reads one search's results, each a JSON object. arguments are the search's, and a place that they lack
// is not checked. It takes the whole listing because "fastest" depends on the other options.
// Whatever cannot be read is left unknown.
func (d *Domain) ReadListing(part string, arguments map[string]string, listing []json.RawMessage) []Option {
	options := make([]Option, len(listing))
	r := reader{domain: d, part: cmp.Or(d.Part(part), &Part{}), origin: arguments["origin"]}
	r.place = cmp.Or(arguments["destination"], arguments["city"])
	for i, raw := range listing {
		r.option = &options[i]
		r.read(gjson.ParseBytes(raw))
	}
	MeasureAgainst(options, func(int) bool { return true })
	return options
}

type reader struct {
	domain        *Domain
	part          *Part
	origin, place string
	option        *Option
}

func (r *reader) read(object gjson.Result) {
	o := r.option
	*o = Option{Cost: Unknown, values: make([]value, len(r.part.Fields))}
	o.reviews = [5]int{Unknown, Unknown, Unknown, Unknown, Unknown}
	for i := range o.values {
		o.values[i] = value{number: Unknown, doubtful: true}
	}
	for key, given := range object.ForEach {
		if key.Str == "id" {
			o.ID = given.Str
		} else if f := r.part.field(key.Str); f != nil {
			r.readField(f, given, object)
		}
	}
	if r.part.fieldOf(Legs) != nil {
		r.checkJourney()
	}
}

// reject keeps the first reason for which the option is no real offer.
func (r *reader) reject(reason string) { r.option.Noise = cmp.Or(r.option.Noise, reason) }

func (r *reader) readField(f *Field, given, object gjson.Result) {
	o := r.option
	own := &o.values[f.index]
	switch f.Kind {
	case Price:
		o.Cost = r.price(given)
	case Number:
		own.number = units(given)
		if own.number != Unknown && f.valid != nil && !within(f.valid, own.number) {
			r.reject(absurdFigure(f))
		}
	case Name:
		r.readName(f, given.Str, object)
	case Text:
		r.readText(f, given.Str)
	case List:
		own.items = each(given.Array(), func(item gjson.Result) string { return f.names[fold(item.Str)] })
		unknown := slices.Contains(own.items, "")
		own.doubtful = unknown || !given.IsArray()
		o.unknownItem = o.unknownItem || unknown
	case Fees:
		r.readFees(f, given)
	case Variants:
		r.readVariants(f, given.Array(), object.Get(r.part.fieldOf(Price).Key).Array())
	case Reviews:
		for i := range o.reviews {
			o.reviews[i] = whole(given.Get(strconv.Itoa(i+1) + "_star"))
			if o.reviews[i] < 0 && o.reviews[i] != Unknown {
				r.reject("it has a negative number of reviews")
			}
		}
	case Legs:
		o.journey.path = each(given.Array(), gjson.Result.String)
	case LegHours:
		if hours := each(given.Array(), units); !slices.Contains(hours, Unknown) {
			o.journey.hours = hours
		}
	case LegCarriers:
		o.journey.carriers = each(given.Array(), func(name gjson.Result) string { return r.carrier(f, name.Str) })
	}
}

func absurdFigure(f *Field) string { return "the figure for its " + Words(f.Key) + " is absurd" }

func (r *reader) price(given gjson.Result) int {
	dollars := whole(given)
	if dollars != Unknown && (dollars < 1 || dollars > r.part.absurdPrice) {
		r.reject("its price is absurd")
	}
	return dollars
}

func (r *reader) readName(f *Field, text string, object gjson.Result) {
	name := f.names[fold(text)]
	if name == "" && f.After != "" {
		name = f.names[fold(object.Get(f.After).Str+text)]
	}
	if f.Format != "" {
		name = f.names.mentioned(text)
		r.checkPlace(f, text)
	}
	r.option.values[f.index].name = name
	if !f.Level {
		return
	}
	r.option.Level = text
	for _, row := range f.rows {
		if row.name(f.Key) == name {
			r.option.LevelRank = row.prices - 100
		}
	}
}

func (r *reader) readText(f *Field, text string) {
	r.checkPlace(f, text)
	if f.pattern == nil {
		return
	}
	if figures := f.pattern.FindStringSubmatch(text); figures != nil {
		for i, part := range f.parts {
			r.option.values[part.index].number, _ = parseBound(figures[i+1], Unknown)
		}
	}
}

func (r *reader) checkPlace(f *Field, text string) {
	if !f.showsPlace() {
		return
	}
	place := r.domain.placeNames.mentioned(text)
	if place != "" && !samePlace(place, r.place) && !strings.Contains(fold(text), fold(r.place)) {
		r.reject("it is in " + place)
	}
}

func (f *Field) showsPlace() bool { return strings.Contains(f.Format, "{city}") }

func (r *reader) readFees(f *Field, given gjson.Result) {
	listed, unknown := false, false
	for key, price := range given.ForEach {
		fee := Fee{Field: f.Key, Key: f.names[fold(key.Str)], Offered: price.Type != gjson.Null, Dollars: whole(price)}
		r.option.Fees = append(r.option.Fees, fee)
		listed, unknown = true, unknown || fee.Key == ""
	}
	r.option.values[f.index].doubtful = unknown || !listed
}

func (r *reader) readVariants(f *Field, variants, costs []gjson.Result) {
	for i, given := range variants {
		variant := Variant{Type: f.names[fold(given.Get("type").Str)], Capacity: whole(given.Get("capacity")), Cost: Unknown}
		if len(variants) == len(costs) {
			variant.Cost = r.price(costs[i])
		} else {
			r.reject("its prices do not match up")
		}
		r.option.Variants = append(r.option.Variants, variant)
	}
}

// carrier keeps an unknown name, which still shows whether two legs share a carrier.
func (r *reader) carrier(f *Field, name string) string {
	short := f.shorten(name)
	known := cmp.Or(f.names[fold(name)], f.names[short])
	if known == "" {
		r.option.journey.unknownCarrier = true
	}
	return cmp.Or(known, short)
}

// shorten folds a name, and drops the words that some leave out of it.
func (f *Field) shorten(name string) string {
	name = fold(name)
	for _, word := range f.Ignore {
		name = strings.ReplaceAll(name, fold(word), "")
	}
	return name
}

// checkJourney also respells the places on the way.
func (r *reader) checkJourney() {
	j := &r.option.journey
	last := len(j.path) - 1
	switch {
	case last < 1 || len(j.hours) != 2*last-1:
		r.reject("its places and hours do not make a journey")
	case !samePlace(j.path[0], r.origin):
		r.reject("it leaves from " + j.path[0])
	case !samePlace(j.path[last], r.place):
		r.reject("it goes to " + j.path[last])
	case slices.Min(j.hours) <= 0 || slices.Max(j.hours) > absurdHours:
		r.reject("its hours are absurd")
	}
	for i := 1; i < last; i++ {
		j.path[i] = r.domain.placeNames[fold(j.path[i])]
	}
}

// samePlace lets "New York" stand for "New York City".
func samePlace(listed, wanted string) bool {
	listed, wanted = fold(listed), fold(wanted)
	return strings.HasPrefix(listed, wanted) || listed != "" && strings.HasPrefix(wanted, listed)
}

func units(given gjson.Result) int {
	if given.Type != gjson.Number || math.IsNaN(given.Num) {
		return Unknown
	}
	return int(math.Round(max(-largest, min(given.Num, largest)) * Unit))
}

func whole(given gjson.Result) int {
	if n := units(given); n != Unknown && n%Unit == 0 {
		return n / Unit
	}
	return Unknown
}
