package modes

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/BurntSushi/toml"

	"userbench/internal/domain"
)

//go:embed wording.toml
var wordingFile string

var wording = sync.OnceValue(func() (w struct {
	Denials, Padding, Generic []string
	Subjects, Values          map[string][]string
},
) {
	if _, err := toml.Decode(wordingFile, &w); err != nil {
		panic(err) // The file is part of the program.
	}
	return w
})

var apostrophes = strings.NewReplacer("'", "", "’", "", "n/a", "na")

func words(text string) []string {
	return strings.FieldsFunc(apostrophes.Replace(strings.ToLower(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// fold drops letter case, spaces, punctuation and plurals.
func fold(text string) string {
	var folded strings.Builder
	for _, word := range words(text) {
		folded.WriteString(singular(word))
	}
	return folded.String()
}

func singular(word string) string {
	if len(word) > 3 {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

func among(word string, list []string) bool {
	return slices.ContainsFunc(list, func(listed string) bool { return fold(listed) == singular(word) })
}

// mention is a run of words that names something.
type mention[T comparable] struct {
	of         T
	start, end int
}

// mentions finds the phrases of each thing, and drops those that lie inside a longer one.
func mentions[T comparable](text []string, things []T, phrases func(T) []string) []mention[T] {
	var found []mention[T]
	for _, thing := range things {
		for _, phrase := range phrases(thing) {
			phrase = fold(phrase)
			for start := range text {
				run := ""
				for end := start; end < len(text) && strings.HasPrefix(phrase, run); end++ {
					if run += singular(text[end]); run == phrase {
						found = append(found, mention[T]{thing, start, end + 1})
					}
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(found), func(m mention[T]) bool {
		return slices.ContainsFunc(found, func(outer mention[T]) bool {
			return outer.start <= m.start && m.end <= outer.end && outer.end-outer.start > m.end-m.start
		})
	})
}

// named lists what the mentions that reach past a word are of, each once.
func named[T comparable](found []mention[T], from int) []T {
	var things []T
	for _, m := range found {
		if m.end > from && !slices.Contains(things, m.of) {
			things = append(things, m.of)
		}
	}
	return things
}

func subjectPhrases(p *domain.Preference) []string {
	phrases := append([]string{nameOf(p)}, wording().Subjects[p.Key]...)
	if has := p.Check.Has; has != "" && !strings.Contains(has, "{") {
		phrases = append(phrases, has)
	}
	if p.Check.IsNumber() == false {
		for _, value := range p.Values {
			phrases = append(append(phrases, value), wording().Values[value]...)
		}
	}
	return phrases
}

// valuePhrases adds to a value's names each word that only it has, such as Delta or RAV4. A generic one must stand alone.
func valuePhrases(p *domain.Preference, value string, alone bool) []string {
	phrases := append([]string{value}, wording().Values[value]...)
	for _, word := range words(value) {
		shared := slices.ContainsFunc(p.Values, func(other string) bool { return other != value && slices.Contains(words(other), word) })
		if len(word) > 2 && !shared && (alone || !among(word, wording().Generic)) {
			phrases = append(phrases, word)
		}
	}
	return phrases
}

var (
	scale       = regexp.MustCompile(`(?i)(/|out of)\s*(10|ten)\b`)
	numeral     = regexp.MustCompile(`\d+(\.\d+)?|\pL+`)
	numberWords = []string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}
)

// numbers spells the numbers in a text as the catalogue does: "5", or "8..9" for a range.
func numbers(text string) string {
	var found []float64
	for _, token := range numeral.FindAllString(strings.ToLower(scale.ReplaceAllString(text, "")), -1) {
		if i := slices.Index(numberWords, token); i >= 0 {
			found = append(found, float64(i))
		} else if n, err := strconv.ParseFloat(token, 64); err == nil && token[0] <= '9' {
			found = append(found, n)
		}
	}
	slices.Sort(found)
	var spelled []string
	for _, n := range slices.Compact(found) {
		spelled = append(spelled, strconv.FormatFloat(n, 'f', -1, 64))
	}
	return strings.Join(spelled, "..")
}

// valueIn returns the one value of p that a text states, in the catalogue's spelling, or "".
func valueIn(p *domain.Preference, text string) string {
	if i := slices.IndexFunc(p.Values, func(value string) bool { return value == text }); i >= 0 {
		return text
	}
	if p.Check.IsNumber() {
		// "4 people in one room" counts the people.
		return numbers(oneRoom.ReplaceAllString(text, ""))
	}
	said := words(text)
	found := mentions(said, p.Values, func(value string) []string { return valuePhrases(p, value, len(said) == 1) })
	// "Hyatt, not Hilton" states one.
	found = slices.DeleteFunc(found, func(m mention[string]) bool {
		return m.start > 0 && among(said[m.start-1], []string{"not", "no", "avoid", "never", "except", "but"})
	})
	if values := named(found, 0); len(values) == 1 {
		return values[0]
	}
	return ""
}

var oneRoom = regexp.MustCompile(`(?i)\b(one|1) (hotel )?(room|car|apartment|flight|leg)\b`)
