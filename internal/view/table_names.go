package view

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"userbench/internal/domain"
	"userbench/internal/txt"
)

// Ranks order the columns: what the option is, what it costs, then what it comes with.
const (
	rankName = iota
	rankCost
	rankTotal
	rankMentioned
	rankFact
	rankVariant
	rankFlag
	rankFee
	rankRest
	rankSpare
)

// nameOf turns a key such as cost_next_day_total into "Next day".
func (b *tableBuilder) nameOf(key string) string {
	words := txt.Capital(txt.Line(domain.Words(stem(key))))
	return cmp.Or(txt.Line(b.field(key).Label), b.wording.Names[squash(words)], words, "Unnamed")
}

func stem(key string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(key, "cost_"), "_total"), "_fee")
}

const longestTitle = 24

func (b *tableBuilder) titlesOf(key, name string) []string {
	if titles := b.wording.Titles[squash(stem(key))]; titles != nil {
		return titles
	}
	return []string{ansi.Truncate(name, longestTitle, "…")}
}

// shortenTitles gives each item or fee of three or more words a second title: its first word that no other column has.
func (b *tableBuilder) shortenTitles() {
	uses := map[string]int{}
	for _, column := range b.Columns {
		words := wordsOf(column.Name + " " + strings.Join(column.Titles, " "))
		slices.Sort(words)
		for _, word := range slices.Compact(words) {
			uses[word]++
		}
	}
	telling := func(word string) bool { return len(word) > 3 && uses[squash(word)] == 1 }
	for i, column := range b.Columns {
		words := strings.Fields(column.Titles[0])
		if column.Kind != FlagColumn && column.Kind != FeeColumn || len(column.Titles) > 1 || len(words) < 3 {
			continue
		}
		if at := slices.IndexFunc(words, telling); at >= 0 {
			b.Columns[i].Titles = []string{column.Titles[0], txt.Capital(words[at])}
		}
	}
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

func dollars(value float64) string {
	if value < 0 {
		return "-$" + figure(-value)
	}
	return "$" + figure(value)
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
