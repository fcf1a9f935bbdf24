package modes

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"userbench/internal/domain"
)

// wording mirrors words/wishes.toml.
type wording struct {
	Denials, Padding, Generic, Units []string
	Parts, Subjects, Values          map[string][]string

	// oneUnit matches "one" before any of Units. It is nil if there are none.
	oneUnit *regexp.Regexp
}

func parseWording(c *domain.Domain) (*wording, error) {
	w := &wording{}
	if err := decodeWords(c, wishesFile, w); err != nil {
		return w, err
	}
	var units []string
	for _, unit := range w.Units {
		units = append(units, regexp.QuoteMeta(unit))
	}
	var err error
	if units != nil {
		w.oneUnit, err = regexp.Compile(`(?i)\b(one|1) (` + strings.Join(units, "|") + `)\b`)
	}
	return w, err
}

// wordings maps a file's text to what it says.
var wordings sync.Map

// wordingOf makes do with what it can read of a faulty file, so that an episode under way can still end.
func wordingOf(c *domain.Domain) *wording {
	if known, found := wordings.Load(c.Words[wishesFile]); found {
		return known.(*wording)
	}
	w, _ := parseWording(c) // CheckWords reports the fault
	wordings.Store(c.Words[wishesFile], w)
	return w
}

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

func (w *wording) subjectPhrases(p *domain.Preference) []string {
	phrases := append([]string{nameOf(p)}, w.Subjects[p.Key]...)
	if has := p.Check.Has; has != "" && !strings.Contains(has, "{") {
		phrases = append(phrases, has)
	}
	if !p.Check.IsNumber() {
		for _, value := range p.Values {
			phrases = append(append(phrases, value), w.Values[value]...)
		}
	}
	return phrases
}

// valuePhrases adds to a value's names each word that only it has. A generic one must stand alone.
func (w *wording) valuePhrases(p *domain.Preference, value string, alone bool) []string {
	phrases := append([]string{value}, w.Values[value]...)
	for _, word := range words(value) {
		shared := slices.ContainsFunc(p.Values, func(other string) bool { return other != value && slices.Contains(words(other), word) })
		if len(word) > 2 && !shared && (alone || !among(word, w.Generic)) {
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
func (w *wording) valueIn(p *domain.Preference, text string) string {
	if i := slices.IndexFunc(p.Values, func(value string) bool { return value == text }); i >= 0 {
		return text
	}
	if p.Check.IsNumber() {
		return w.numberIn(p, text)
	}
	said := words(text)
	found := mentions(said, p.Values, func(value string) []string { return w.valuePhrases(p, value, len(said) == 1) })
	// "Red, not blue" states one.
	found = slices.DeleteFunc(found, func(m mention[string]) bool {
		return m.start > 0 && among(said[m.start-1], []string{"not", "no", "avoid", "never", "except", "but"})
	})
	if values := named(found, 0); len(values) == 1 {
		return values[0]
	}
	return ""
}

// numberIn also knows an open range, such as "16..", by its one number.
func (w *wording) numberIn(p *domain.Preference, text string) string {
	if w.oneUnit != nil {
		text = w.oneUnit.ReplaceAllString(text, "")
	}
	stated := numbers(text)
	alike := slices.DeleteFunc(slices.Clone(p.Values), func(value string) bool { return numbers(value) != stated })
	if len(alike) == 1 {
		return alike[0]
	}
	return stated
}
