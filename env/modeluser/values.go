package modeluser

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"userbench/scenarios"
)

var (
	wordPattern = regexp.MustCompile(`\d+(?:\.\d+)?|\pL+(?:\.\p{Ll}+)?`)
	// The data marks a preference whose value is in the cue alone with "(user specifies)" or the like.
	valueMark    = regexp.MustCompile(`(?i)\(user \w+\)`)
	alternatives = regexp.MustCompile(`(?i)\pL+(?: or \pL+)+`)
	numberWords  = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
)

func carriesValue(p scenarios.Preference) bool { return valueMark.MatchString(p.Text) }

// valueWords lists the words of a cue that a rewording must keep: its numbers, its names, and which of the
// preference's alternatives it picks. It errs towards too many, which only keeps the reply closer to the cue.
func valueWords(p scenarios.Preference) []string {
	var stated []string
	if carriesValue(p) {
		stated = stems(strings.Join(alternatives.FindAllString(p.Text, -1), " "))
	}
	for _, word := range wordPattern.FindAllString(p.Rule, -1) {
		if capitalised(word) && carriesValue(p) {
			stated = append(stated, stem(word))
		}
	}
	var keep []string
	for _, span := range wordPattern.FindAllStringIndex(p.Cue, -1) {
		word := p.Cue[span[0]:span[1]]
		switch {
		case english.IsStopWord(strings.ToLower(word)) || slices.Contains(keep, word):
		case isNumber(word),
			capitalised(word) && (carriesValue(p) && !startsContraction(p.Cue[span[1]:]) || !startsSentence(p.Cue[:span[0]])),
			slices.Contains(stated, stem(word)):
			keep = append(keep, word)
		}
	}
	// "One" is more often a pronoun than a number, so it gives way to a name.
	isOne := func(word string) bool { return strings.EqualFold(word, "one") }
	isName := func(word string) bool { return capitalised(word) && !isOne(word) && !strings.HasPrefix(p.Cue, word) }
	if !carriesValue(p) || slices.ContainsFunc(keep, isName) {
		keep = slices.DeleteFunc(keep, isOne)
	}
	// A sentence's first word may be a name, but alone it is no proof that the value was found.
	if len(keep) == 1 && strings.HasPrefix(p.Cue, keep[0]) && capitalised(keep[0]) && !slices.Contains(stated, stem(keep[0])) && !isNumber(keep[0]) {
		return nil
	}
	return keep
}

func isNumber(word string) bool { return strings.ContainsAny(stem(word), "0123456789") }

func capitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

func startsSentence(before string) bool {
	last, size := utf8.DecodeLastRuneInString(strings.TrimRight(before, " \t\n\"'“‘("))
	return size == 0 || strings.ContainsRune(".!?", last)
}

func startsContraction(after string) bool {
	return strings.HasPrefix(after, "'t") || strings.HasPrefix(after, "’t")
}

// missing lists the words that a reply lacks. Case, inflection and "six" for "6" make no difference.
func missing(words []string, reply string) []string {
	said := stems(reply)
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(said, stem(word)) })
}

func stems(text string) []string {
	words := wordPattern.FindAllString(text, -1)
	for i, word := range words {
		words[i] = stem(word)
	}
	return words
}

func stem(word string) string {
	word = strings.ToLower(word)
	if number := slices.Index(numberWords, word); number >= 0 {
		return strconv.Itoa(number)
	}
	return english.Stem(word, false)
}
