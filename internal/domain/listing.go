package domain

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// Places are the ends of a trip, as the traveller gave them. Only flights need Origin.
// An empty place is not checked.
type Places struct{ Origin, Destination string }

// ReadListing reads one search's results, each a JSON object. It takes the whole listing
// because "fastest" depends on the other options. Whatever cannot be read is left unknown.
func (c *Catalog) ReadListing(aspect string, places Places, listing []json.RawMessage) []Option {
	options := make([]Option, len(listing))
	fastest := math.MaxInt32
	for i, raw := range listing {
		o := &options[i]
		r := reader{catalog: c, aspect: aspect, option: o}
		r.read(gjson.ParseBytes(raw))
		o.Noise = r.noise(places)
		if o.Noise == "" && len(o.Hours) > 0 {
			fastest = min(fastest, o.Journey())
		}
		r.keepKnownCities()
	}
	for i := range options {
		options[i].Fastest = min(fastest, max(options[i].Journey(), 0))
	}
	return options
}

type reader struct {
	catalog *Catalog
	aspect  string
	option  *Option
	// uneven is set when a hotel's rooms and costs do not pair up.
	uneven bool
}

var layout = regexp.MustCompile(`^(?i)(\d{1,3})B(\d{1,3})B$`)

func (r *reader) read(object gjson.Result) {
	o := r.option
	*o = Option{
		Cost: Unknown, Rating: Unknown, Capacity: Unknown, Bedrooms: Unknown, Bathrooms: Unknown,
		Reviews: [5]int{Unknown, Unknown, Unknown, Unknown, Unknown}, OtherFeatures: true,
	}
	var rooms, costs gjson.Result
	object.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "room":
			rooms = value
		case "model":
			// The maker can stand under brand, as in "Tesla" and "Model 3".
			o.Model = cmp.Or(r.known("model", value.Str), r.known("model", object.Get("brand").Str+value.Str))
		case "cost":
			costs, o.Cost = value, whole(value)
		default:
			r.readField(key.Str, value)
		}
		return true
	})
	o.OtherFees = o.OtherFees || len(o.Fees) == 0
	if counts := layout.FindStringSubmatch(rooms.Str); counts != nil {
		o.Bedrooms, _ = strconv.Atoi(counts[1])
		o.Bathrooms, _ = strconv.Atoi(counts[2])
	}
	if rooms.IsArray() {
		r.readRooms(rooms.Array(), costs.Array())
	}
}

func (r *reader) readField(key string, value gjson.Result) {
	o := r.option
	switch key {
	case "id":
		o.ID = value.Str
	case "name":
		o.Name, o.Brand = value.Str, r.catalog.mentioned(r.aspect, key, value.Str)
	case "brand":
		o.Brand = r.known(key, value.Str)
	case "categories":
		o.Category = r.known(key, value.Str)
	case "cuisine":
		o.Cuisine = r.known(key, value.Str)
	case "expectation":
		o.Level = r.known(key, value.Str)
	case "capacity", "seats":
		o.Capacity = whole(value)
	case "rating":
		o.Rating = units(value)
	case "reviews":
		for i := range o.Reviews {
			o.Reviews[i] = whole(value.Get(strconv.Itoa(i+1) + "_star"))
		}
	case "path":
		o.Path = names(value.Array(), gjson.Result.String)
	case "company":
		o.Airlines = names(value.Array(), func(name gjson.Result) string { return r.airline(name.Str) })
	case "time":
		for _, hours := range value.Array() {
			o.Hours = append(o.Hours, units(hours))
		}
		if slices.Contains(o.Hours, Unknown) {
			o.Hours = nil
		}
	case "amenities", "tags":
		o.Features = names(value.Array(), func(item gjson.Result) string { return r.known(key, item.Str) })
		o.OtherFeatures = !value.IsArray() || slices.Contains(o.Features, "")
	case "service", "insurance":
		value.ForEach(func(name, price gjson.Result) bool {
			fee := Fee{Field: key, Key: r.known(key, name.Str), Offered: price.Type != gjson.Null, Dollars: whole(price)}
			o.Fees, o.OtherFees = append(o.Fees, fee), o.OtherFees || fee.Key == ""
			return true
		})
	}
}

func (r *reader) readRooms(rooms, costs []gjson.Result) {
	r.uneven = len(rooms) != len(costs)
	for i, room := range rooms {
		cost := Unknown
		if !r.uneven {
			cost = whole(costs[i])
		}
		r.option.Rooms = append(r.option.Rooms, Room{r.known("room_type", room.Get("type").Str), whole(room.Get("capacity")), cost})
	}
}

func (r *reader) known(field, text string) string {
	return r.catalog.spellings[aspectField{r.aspect, field}][fold(text)]
}

var airlineFiller = strings.NewReplacer("airlines", "", "airline", "", "airways", "")

// airline gives one spelling to "Delta", "Delta Airlines" and "Delta Air Lines".
// It keeps an unknown name, which still shows whether two flights share an airline.
func (r *reader) airline(name string) string {
	if known := r.known("company", name); known != "" {
		return known
	}
	short := airlineFiller.Replace(fold(name))
	known := cmp.Or(r.known("company", short), r.known("company", short+"airlines"), r.known("company", short+"airways"))
	r.option.OtherAirlines = r.option.OtherAirlines || known == ""
	return cmp.Or(known, short)
}

// keepKnownCities respells the layover cities, once the route has been checked.
func (r *reader) keepKnownCities() {
	for i := 1; i < len(r.option.Path)-1; i++ {
		r.option.Path[i] = r.known("layover_city", r.option.Path[i])
	}
}

// mentioned is the one known value of a field that text holds as whole words, or "" if there is not just one.
func (c *Catalog) mentioned(aspect, field, text string) string {
	const longestName = 4
	spellings := c.spellings[aspectField{aspect, field}]
	if len(spellings) == 0 {
		return ""
	}
	words := strings.FieldsFunc(strings.ToLower(text), isSeparator)
	only := ""
	for start := range words {
		phrase := ""
		for _, word := range words[start:min(start+longestName, len(words))] {
			phrase += word
			if value := spellings[phrase]; value != "" && only != "" && value != only {
				return ""
			} else if value != "" {
				only = value
			}
		}
	}
	return only
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// fold drops letter case, spaces and punctuation.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if isSeparator(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// ceiling keeps an absurd figure absurd without overflowing 32 bits once it is in Units.
const ceiling = 1_000_000

func units(value gjson.Result) int {
	if value.Type != gjson.Number || math.IsNaN(value.Num) {
		return Unknown
	}
	return int(math.Round(max(-ceiling, min(value.Num, ceiling)) * Unit))
}

func whole(value gjson.Result) int {
	if n := units(value); n != Unknown && n%Unit == 0 {
		return n / Unit
	}
	return Unknown
}
