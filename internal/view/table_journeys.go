package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"userbench/internal/txt"
)

func ends(cities []string) string {
	if len(cities) < 2 {
		return ""
	}
	return cities[0] + " → " + cities[len(cities)-1]
}

func (b *tableBuilder) path(key, name string, cities []string) bool {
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
		origin, destination, _ := strings.Cut(b.Route, " → ")
		switch {
		case b.Route == "":
		case !samePlace(origin, cities[0]):
			text = "from " + cities[0]
			b.row.Odd, b.row.OddKey = "starts in "+cities[0], key
		case !samePlace(destination, cities[stops+1]):
			text = "to " + cities[stops+1]
			b.row.Odd, b.row.OddKey = "ends in "+cities[stops+1], key
		case stops == 0:
			text = "direct"
		default:
			text = "via " + strings.Join(cities[1:stops+1], ", ")
		}
	}
	if len(cities) == 1 {
		text = "only " + whole
		b.row.Odd, b.row.OddKey = "never leaves "+whole, key
	}
	b.set(Column{Key: key, Name: name, rank: rankName}, Cell{Text: text})
	b.row.Title, b.row.words = whole, append(b.row.words, whole)
	b.detail(name, whole)
	return true
}

// legs reads hours that alternate between moving and waiting.
func (b *tableBuilder) legs(name string, hours []gjson.Result) bool {
	if len(hours) == 0 || slices.ContainsFunc(hours, func(h gjson.Result) bool { return h.Type != gjson.Number }) {
		return false
	}
	var total float64
	var long []string
	var stretches [2][]string
	names := [2]string{b.wording.Leg, b.wording.Wait}
	keys := [2]string{"leg", squash(b.wording.Wait)}
	for i, leg := range hours {
		if b.row.Odd == "" && (leg.Num < 0 || i%2 == 0 && leg.Num > longestLeg) {
			b.row.Odd, b.row.OddKey = fmt.Sprintf("lists a %s of %sh", names[i%2], figure(leg.Num)), keys[i%2]
		}
		total += leg.Num
		b.row.numbers[keys[i%2]] = max(b.row.numbers[keys[i%2]], leg.Num)
		stretches[i%2] = append(stretches[i%2], figure(leg.Num)+"h")
		long = append(long, fmt.Sprintf("%s %s h", names[i%2], exact(leg.Num)))
	}
	b.setNumber(Column{
		Key: hoursKey, Kind: NumberColumn, Name: "Hours", Titles: []string{"Hours in all"}, rank: rankFact,
		Meaning: "the whole journey, with every " + b.wording.Wait,
	}, total)
	for i, word := range names {
		column := Column{
			Key: keys[i], Kind: NumberColumn, Name: "Longest " + word, Titles: b.titlesOf(word, txt.Capital(word)), rank: rankFact,
			Meaning: "each " + word + " in order; sorts and filters go by the longest",
		}
		cell := Cell{Text: strings.Join(stretches[i], " + "), Short: strings.Join(stretches[i], "+")}
		cell.value, cell.numeric = b.row.numbers[keys[i]], len(stretches[i]) > 0
		b.set(column, cell)
	}
	if len(hours) > 1 {
		long[len(long)-1] += "; " + exact(total) + " h in all"
	}
	b.detail(name, strings.Join(long, ", "))
	return true
}

func (b *tableBuilder) carriers(key, name string, names []string) bool {
	if len(names) == 0 {
		return false
	}
	b.detail(name, strings.Join(names, ", then "))
	distinct := slices.Compact(names)
	text := strings.Join(distinct, " + ")
	// The count comes first, so that a narrow column still shows a change of carrier.
	if len(distinct) > 1 {
		text = strconv.Itoa(len(distinct)) + " " + strings.ToLower(name) + "s: " + text
	}
	b.set(Column{Key: key, Name: name, rank: rankName}, Cell{Text: text})
	b.row.words, b.row.numbers[squash(name)+"s"] = append(b.row.words, distinct...), float64(len(distinct))
	return true
}
