package modeluser

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"

	"userbench/env"
	"userbench/scenarios"
)

// leakError goes back to the model, so it names no preference.
func leakError(user string) error {
	return fmt.Errorf("it quoted a preference or these rules, or had an aside; give only what the %s says aloud", user)
}

const (
	// A reply that shares this many words in a row with its prompt, or with a preference, is quoting it.
	promptRun, preferenceRun = 5, 3
	preferWord               = "prefer"
)

var (
	stageTalk = regexp.MustCompile(`(?i)\b(aside|note to self|ooc|hint|preferences?|remark)\W{0,2}:|\b(hidden|secret) preference` +
		`|\buser (specifies|designated)|</?think|<\|`)
	asides = regexp.MustCompile(`\([^)]*|\[[^\]]*|\{[^}]*|<[^>]*|\*[^*]+\*|"[^"]+"|“[^”]+|‘[^’]+|\B'[^']+'\B|` + "`[^`]+`")
)

// leaks reports whether a reply quotes any of the scenario's preferences, whole or in part, or the template that asked for it.
// What the written cue or the opening says too is no leak. It errs towards yes, which at worst gives the cue as written.
func leaks(reply string, request env.ReplyRequest, template string) bool {
	reply = visible(reply)
	secrets, public := request.Secrets, request.Opening
	if p := request.Preference; p != nil {
		secrets, public = append(slices.Clip(secrets), *p), public+"\n"+p.Cue
	}
	if stageTalk.MatchString(reply) && !stageTalk.MatchString(public) {
		return true
	}
	said := speech{words: wordsOf(reply), public: wordsOf(public)}
	aside := speech{words: wordsOf(strings.Join(asides.FindAllString(reply, -1), " ")), public: said.public}
	return said.repeatsRun(wordsOf(template), promptRun) ||
		slices.ContainsFunc(secrets, func(p scenarios.Preference) bool { return quotes(said, aside, p) })
}

func quotes(said, aside speech, p scenarios.Preference) bool {
	whole := wordsOf(valueMark.ReplaceAllString(p.Text, ""))
	wish := slices.DeleteFunc(slices.Clone(whole), func(word string) bool { return word == preferWord })
	subject := withoutStopWords(wish)
	gist := speech{words: withoutStopWords(said.words), public: withoutStopWords(said.public)}
	switch {
	case said.repeats(wordsOf(p.ID)...), said.repeats(whole...), len(wish) > 1 && said.repeats(wish...):
		return true
	case gist.repeatsRun(subject, preferenceRun):
		return true
	}
	return slices.ContainsFunc(subject, func(word string) bool { return gist.repeats(preferWord, word) || aside.repeats(word) })
}

// speech is some words of a reply, beside those that the player may hear anyway.
type speech struct{ words, public []string }

func (s speech) repeats(phrase ...string) bool {
	return len(phrase) > 0 && holds(s.words, phrase) && !holds(s.public, phrase)
}

func (s speech) repeatsRun(source []string, length int) bool {
	for end := length; end <= len(source); end++ {
		if s.repeats(source[end-length : end]...) {
			return true
		}
	}
	return false
}

func holds(words, phrase []string) bool {
	for end := len(phrase); end <= len(words); end++ {
		if slices.Equal(words[end-len(phrase):end], phrase) {
			return true
		}
	}
	return false
}

// wordsOf gives stems, so that case, punctuation, inflection and articles make no difference.
func wordsOf(text string) (words []string) {
	for word := range strings.FieldsFuncSeq(visible(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if word = stem(word); word != "a" && word != "an" && word != "the" {
			words = append(words, word)
		}
	}
	return words
}

func withoutStopWords(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), english.IsStopWord)
}

// visible drops accents and invisible characters, and gives styled letters their plain form.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Mn) {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
}
