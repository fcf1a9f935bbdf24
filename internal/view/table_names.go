package view

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"userbench/internal/txt"
)

// Ranks order the columns: what the option is, what it costs, then what it comes with.
const (
	rankName = iota
	rankCost
	rankTotal
	rankMentioned
	rankFact
	rankRoom
	rankFlag
	rankFee
	rankRest
	rankSpare
)

// shortTitles head the columns that the known data has, keyed by the squashed name. A filter takes them too.
var shortTitles = map[string][]string{
	"airconditioning":         {"A/C", "AC"},
	"businessdining":          {"Business", "Biz", "Bz"},
	"businessworkspace":       {"Workspace", "Work", "Wk"},
	"carryonbaggageallowance": {"Carry-on", "Carry", "Ca"},
	"cityview":                {"City", "Cv"},
	"deliveryavailable":       {"Delivery", "Deliv", "De"},
	"elevator":                {"Elevator", "Lift", "El"},
	"garden":                  {"Garden", "Gard", "Ga"},
	"gym":                     {"Gym", "Gy"},
	"highspeedwifi":           {"WiFi", "Wi"},
	"kitchen":                 {"Kitchen", "Kitch", "Ki"},
	"latenightservice":        {"Late", "La"},
	"livemusic":               {"Music", "Mu"},
	"loungeaccess":            {"Lounge", "Loun", "Lo"},
	"mealservice":             {"Meal", "Me"},
	"mountainview":            {"Mountain", "Mtn", "Mv"},
	"oceanview":               {"Ocean", "Sea", "Ov"},
	"outdoorseating":          {"Outdoor", "Out", "Ou"},
	"parking":                 {"Parking", "Park", "Pk"},
	"petfriendly":             {"Pets", "Pe"},
	"petsallowed":             {"Pets", "Pe"},
	"poweroutlets":            {"Power", "Po"},
	"reservationsavailable":   {"Reserve", "Resv", "Re"},
	"seatbackentertainment":   {"Screen", "TV"},
	"swimmingpool":            {"Pool", "Sw"},
	"walkinswelcomed":         {"Walk-in", "Walk", "Wa"},
	"washeranddryer":          {"Laundry", "Wash", "Wa"},
	"wifi":                    {"WiFi", "Wi"},

	"additionaldriver":       {"2nd driver", "2nd"},
	"airportshuttle":         {"Shuttle", "Shut"},
	"babycrib":               {"Crib"},
	"barrierfree":            {"Accessible", "Access", "Accs"},
	"belongingwaiver":        {"Belongings", "Belong", "Blng"},
	"bikerack":               {"Bike"},
	"breakfast":              {"Breakfast", "Bkfst"},
	"business":               {"Business", "Biz"},
	"checkbag":               {"Checked bag", "Bag"},
	"childseat":              {"Child seat", "Child", "Kid"},
	"cleaning":               {"Cleaning", "Clean"},
	"damagewaiver":           {"Damage", "Dmg"},
	"earlycheckin":           {"Early in", "Early"},
	"flexibleticket":         {"Flexible", "Flex"},
	"gps":                    {"GPS"},
	"latecheckout":           {"Late out", "Late"},
	"liabilitywaiver":        {"Liability", "Liab"},
	"personalaccidentwaiver": {"Accident", "Accid", "Acc"},
	"priorityboarding":       {"Priority", "Prio"},
	"roadsideassistance":     {"Roadside", "Road"},
	"underage":               {"Underage", "Young"},

	"suitewithkitchen": {"Suite"},
	"flightnumber":     {"Flight no."},
	"rating":           {"Rating"},
	"capacity":         {"Sleeps"},
	"seats":            {"Seats"},
	"categories":       {"Type"},
	"expectation":      {"Price"},
}

// fieldNames reword the keys that do not explain themselves.
var fieldNames = map[string]string{
	"capacity":    "Sleeps",
	"categories":  "Type",
	"check bag":   "Checked bag",
	"company":     "Airline",
	"expectation": "Price level",
	"gps":         "GPS",
	"service":     "Extras",
}

// nameOf turns a key such as cost_child_seat_total into "Child seat".
func nameOf(key string) string {
	words := txt.Line(strings.ReplaceAll(stem(key), "_", " "))
	if name, known := fieldNames[words]; known {
		return name
	}
	letters := []rune(words)
	if len(letters) == 0 {
		return "Unnamed"
	}
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}

func stem(key string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(key, "cost_"), "_total"), "_fee")
}

func titlesOf(key, name string, kind ColumnKind) []string {
	if titles, known := shortTitles[squash(stem(key))]; known {
		// Only an amenity's cells are narrow enough for two letters to save anything.
		if kind == FeeColumn && len(titles) > 2 && len(titles[2]) == 2 {
			return titles[:2]
		}
		return titles
	}
	if kind == TextColumn {
		return []string{ansi.Truncate(name, 12, "…")}
	}
	return slices.Compact([]string{ansi.Truncate(name, 12, "…"), ansi.Truncate(name, 6, "…")})
}

// squash keeps only letters and digits, in lower case, so that "Wi-Fi" and "wifi" are the same.
func squash(text string) string {
	return strings.Join(wordsOf(text), "")
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// figure writes a number for a cell, where an absurd one must not widen its whole column.
func figure(value float64) string {
	switch size := math.Abs(value); {
	case size >= 1e12:
		return strconv.FormatFloat(value, 'e', 0, 64)
	case size >= 1e9:
		return exact(math.Trunc(value/1e9)) + "B"
	case size >= 1e6:
		return exact(math.Trunc(value/1e6)) + "M"
	case size >= 1e5:
		return exact(math.Trunc(value/1e3)) + "k"
	}
	return exact(value)
}

func exact(value float64) string {
	if math.Abs(value) >= 1e15 {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64)
}

// spell writes any JSON value as words.
func spell(value gjson.Result) string {
	var parts []string
	switch {
	case value.Type == gjson.Null:
		return "none"
	case value.IsArray():
		for _, item := range value.Array() {
			parts = append(parts, spell(item))
		}
	case value.IsObject():
		for key, item := range value.ForEach {
			parts = append(parts, clean(key)+" "+spell(item))
		}
	default:
		return clean(value)
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}
