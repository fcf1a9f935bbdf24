package txt

import (
	"fmt"
	"strings"
)

// Count gives "1 turn" or "3 turns".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Capital starts text with a capital letter.
func Capital(text string) string {
	for _, first := range text {
		return strings.Replace(text, string(first), strings.ToUpper(string(first)), 1)
	}
	return text
}

// Stop adds a missing full stop, at which a screen reader pauses.
func Stop(text string) string {
	if text = strings.TrimSpace(text); strings.TrimRight(text, ".?!") == text {
		return text + "."
	}
	return text
}

// Sentence makes an error read as one. It leaves a leading path or key as it is spelled.
func Sentence(text string) string {
	if first, _, _ := strings.Cut(text, " "); strings.ContainsAny(first, `/\._:`) {
		return Stop(text)
	}
	return Stop(Capital(text))
}

// WithArticle puts "a" or "an" before a noun, going by its first letter.
func WithArticle(noun string) string {
	if strings.IndexAny(strings.ToLower(noun), "aeio") == 0 {
		return "an " + noun
	}
	return "a " + noun
}

// List joins words as in "a, b and c".
func List(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
