package words

import (
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"
)

// ID stands for a stem. Words that no phrase uses are Unknown.
type ID int32

// The IDs that are not stems.
const (
	Unknown ID = iota
	Break      // punctuation that ends a clause
	firstStem
)

const (
	longestWord = 24
	// maxRepairs bounds the work on a long run of gibberish.
	maxRepairs = 100
	maxGuesses = 3
)

// Vocabulary gives IDs to the words of some phrase books. Once they are built it is read-only.
type Vocabulary struct {
	classes   map[string]string
	unstemmed map[string]bool
	stems     map[string]ID
	spellings map[string]ID
	long      map[byte][]string
	// endings holds the inflection that stemming takes off a spelling, if any.
	endings map[string]string
}

// NewVocabulary takes the word classes that phrases name with "@", and the words to keep from
// the stemmer because it would merge them with others, as it does "business" and "busy".
func NewVocabulary(classes map[string]string, unstemmed string) *Vocabulary {
	v := &Vocabulary{classes: classes, unstemmed: map[string]bool{}, stems: map[string]ID{}, spellings: map[string]ID{}, long: map[byte][]string{}, endings: map[string]string{}}
	for word := range strings.FieldsSeq(unstemmed) {
		v.unstemmed[word] = true
		v.add(word)
	}
	return v
}

// Stem is the form under which a word is matched.
func (v *Vocabulary) Stem(word string) string {
	if v.unstemmed[word] {
		return word + "="
	}
	if singular := strings.TrimSuffix(word, "s"); v.unstemmed[singular] {
		return singular + "="
	}
	if len(word) < 3 || len(word) > longestWord {
		return word
	}
	return english.Stem(word, true)
}

func (v *Vocabulary) add(word string) ID {
	if id, ok := v.spellings[word]; ok {
		return id
	}
	stem := v.Stem(word)
	if v.stems[stem] == Unknown {
		v.stems[stem] = firstStem + ID(len(v.stems))
	}
	v.spellings[word] = v.stems[stem]
	for _, ending := range []string{"s", "ed", "ing"} {
		if strings.HasSuffix(word, ending) && !strings.HasPrefix(stem, word) {
			v.endings[word] = ending
		}
	}
	if len(word) >= 8 {
		v.long[word[0]] = append(v.long[word[0]], word)
	}
	return v.stems[stem]
}

// Word is a token with its ID.
type Word struct {
	Token
	ID ID
	// guesses holds the words that a typo may stand for, ID first. The phrase around it decides.
	guesses []ID
}

// Read looks tokens up, repairing typos. Every mark becomes a Break, so drop those that are not.
func (v *Vocabulary) Read(tokens []Token) []Word {
	read := make([]Word, 0, len(tokens))
	repairs := 0
	for _, token := range tokens {
		id, known := v.spellings[token.Text]
		var guesses []ID
		switch {
		case known || token.IsNumber():
		case token.IsMark():
			id = Break
		default:
			id = v.stems[v.Stem(token.Text)]
			if len(token.Text) < 3 || len(token.Text) > longestWord || IsEnglish(token.Text) || repairs == maxRepairs {
				break
			}
			if id != Unknown {
				guesses = []ID{id}
				break
			}
			// A capital inside a sentence marks a name, which no dictionary can vouch for.
			name := token.Capital && !token.Upper && len(read) > 0 && read[len(read)-1].ID != Break
			if acronym := token.Upper && len(token.Text) <= 4; acronym || name && len(token.Text) < 8 {
				break
			}
			repairs++
			if guesses = v.repair(token.Text); len(guesses) > 0 {
				id = guesses[0]
				break
			}
			if left, right, ok := v.runTogether(token.Text); ok {
				read = append(read, Word{Token: Token{Text: left}, ID: v.spellings[left]})
				token, id = Token{Text: right}, v.spellings[right]
			}
		}
		read = append(read, Word{token, id, guesses})
	}
	return read
}

func (v *Vocabulary) repair(typed string) []ID {
	var guesses []ID
	dictionary := englishWords()
	slips(typed, func(spelling []byte) bool {
		id := v.spellings[string(spelling)]
		if id == Unknown && len(spelling) > 4 {
			if _, ok := dictionary[string(spelling)]; ok {
				id = v.stems[v.Stem(string(spelling))]
			}
		}
		if id != Unknown && !slices.Contains(guesses, id) {
			guesses = append(guesses, id)
		}
		return len(guesses) == maxGuesses
	})
	if len(guesses) > 0 || len(typed) < 7 {
		return guesses
	}
	for _, word := range v.long[typed[0]] {
		if Near(typed, word) {
			return []ID{v.spellings[word]}
		}
	}
	return nil
}

// runTogether splits a word that lost its space, such as "childseat".
func (v *Vocabulary) runTogether(typed string) (left, right string, ok bool) {
	for i := 3; i <= len(typed)-3; i++ {
		if v.spellings[typed[:i]] != Unknown && v.spellings[typed[i:]] != Unknown {
			return typed[:i], typed[i:], true
		}
	}
	return "", "", false
}

// Spare keeps the words of a name from being repaired into others. Call it once every phrase is filed.
func (v *Vocabulary) Spare(name string) {
	for _, token := range Split(name) {
		if _, known := v.spellings[token.Text]; !known && !token.IsMark() && !token.IsNumber() {
			v.spellings[token.Text] = v.stems[v.Stem(token.Text)]
		}
	}
}
