// Package words turns text into words and finds phrases in them, forgiving small typos.
package words

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Token is a run of letters, a run of digits or one punctuation mark, in lower case without accents.
type Token struct {
	Text string
	// Joined is set when no space comes before the token.
	Joined bool
	// Capital and Upper say that the first letter, or every letter, was written in upper case.
	Capital, Upper bool
}

// IsWord reports whether the token is made of letters.
func (t Token) IsWord() bool { return t.Text != "" && unicode.IsLetter(first(t.Text)) }

// IsNumber reports whether the token is made of digits.
func (t Token) IsNumber() bool { return t.Text != "" && isDigit(rune(t.Text[0])) }

// IsMark reports whether the token is punctuation.
func (t Token) IsMark() bool { return !t.IsWord() && !t.IsNumber() }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func first(text string) rune {
	for _, r := range text {
		return r
	}
	return 0
}

// plainForms covers the letters and marks that Unicode decomposition leaves alone.
var plainForms = strings.NewReplacer(
	"’", "'", "‘", "'", "´", "'", "ʻ", "", "–", "-", "‐", "-", "‑", "-", "−", "-",
	"→", ">", "⇒", ">", "➔", ">", "➜", ">", "➡", ">", "⟶", ">", "✈", ">", "←", "<", "★", " star ", "⭐", " star ",
	"ß", "ss", "ø", "o", "Ø", "O", "ł", "l", "Ł", "L", "đ", "d", "Đ", "D", "ı", "i", "æ", "ae", "Æ", "Ae", "ð", "d", "þ", "th",
)

// Split cuts text into tokens, and spells out contractions: "you'll" is "you will".
func Split(text string) []Token {
	ascii := !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
	if !ascii {
		text = strings.Map(dropInvisible, norm.NFKD.String(plainForms.Replace(text)))
	}
	runes := []rune(text)
	tokens := make([]Token, 0, len(runes)/4+1)
	joined := false
	for start, end := 0, 0; start < len(runes); start = end {
		r := runes[start]
		end = start + 1
		switch {
		case r != '\n' && unicode.IsSpace(r):
			joined = false
			continue
		case isDigit(r):
			for end < len(runes) && isDigit(runes[end]) {
				end++
			}
		case unicode.IsLetter(r):
			for end < len(runes) && (unicode.IsLetter(runes[end]) || runes[end] == '\'' && end+1 < len(runes) && unicode.IsLetter(runes[end+1])) {
				end++
			}
		}
		var written string
		if ascii {
			written = text[start:end]
		} else {
			written = string(runes[start:end])
		}
		token := Token{Text: strings.ToLower(written), Joined: joined, Capital: unicode.IsUpper(r)}
		token.Upper = token.Capital && written == strings.ToUpper(written)
		var second string
		token.Text, second = expand(token.Text)
		tokens = append(tokens, token)
		if second != "" {
			tokens = append(tokens, Token{Text: second})
		}
		joined = r != '\n'
	}
	return tokens
}

func dropInvisible(r rune) rune {
	if unicode.In(r, unicode.Mn, unicode.Cf) {
		return -1
	}
	return r
}

var contractions = map[string]string{"ll": "will", "re": "are", "ve": "have", "d": "would", "m": "am"}

// unmarked holds the contractions that are still plain without their apostrophe.
var unmarked = func() map[string]string {
	full := map[string]string{}
	for word := range strings.FieldsSeq(`you're you'd you'll you've they're i'm i've what's that's there's who's how's where's
		don't doesn't didn't isn't aren't wasn't haven't wouldn't shouldn't couldn't can't won't`) {
		full[strings.ReplaceAll(word, "'", "")] = word
	}
	return full
}()

func expand(word string) (head, second string) {
	if full, ok := unmarked[word]; ok {
		word = full
	}
	head, tail, found := strings.Cut(word, "'")
	switch {
	case !found || head == "":
		return word, ""
	case word == "can't":
		return "can", "not"
	case word == "won't":
		return "will", "not"
	case word == "let's":
		return "let", "us"
	case tail == "t" && len(head) > 1 && strings.HasSuffix(head, "n"):
		return head[:len(head)-1], "not"
	case contractions[tail] != "":
		return head, contractions[tail]
	case tail != "s":
		return strings.ReplaceAll(word, "'", ""), ""
	}
	switch head {
	case "it", "that", "what", "there", "here", "who", "how", "where", "when", "he", "she":
		return head, "is"
	}
	return head, ""
}
