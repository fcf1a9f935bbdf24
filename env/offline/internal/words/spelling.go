package words

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"io"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

//go:embed english.txt.gz
var englishFile []byte

var englishWords = sync.OnceValue(func() map[string]struct{} {
	list := strings.Fields(Unzip(englishFile))
	set := make(map[string]struct{}, len(list))
	for _, word := range list {
		set[word] = struct{}{}
	}
	return set
})

// Unzip returns the text of an embedded gzip file. A broken one is a fault in the build, so it panics.
func Unzip(file []byte) string {
	reader, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		panic(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// IsEnglish reports whether a lower-case word is a common one, and so not a typo: "packing" is not "parking".
func IsEnglish(word string) bool {
	_, ok := englishWords()[word]
	return ok
}

// Near reports whether typed could be a slip for word: one slip from five letters up, and two from nine.
func Near(typed, word string) bool {
	allowed := 1
	if len(word) >= 9 {
		allowed = 2
	}
	if len(word) < 4 || len(typed) < 4 || max(len(typed)-len(word), len(word)-len(typed)) > allowed {
		return typed == word
	}
	if swapped(typed, word) {
		return true
	}
	return len(word) > 4 && typed[0] == word[0] && levenshtein.ComputeDistance(typed, word) <= allowed
}

func swapped(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := 0; i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// slips visits the spellings one slip away from typed, likeliest kind first, until visit returns true.
func slips(typed string, visit func([]byte) bool) {
	buffer := make([]byte, 0, len(typed)+1)
	try := func(before string, after string, middle ...byte) bool {
		return visit(append(append(append(buffer, before...), middle...), after...))
	}
	for i := 0; i+1 < len(typed); i++ {
		if try(typed[:i], typed[i+2:], typed[i+1], typed[i]) {
			return
		}
	}
	for i := 1; i <= len(typed); i++ {
		for letter := byte('a'); letter <= 'z'; letter++ {
			if try(typed[:i], typed[i:], letter) {
				return
			}
		}
	}
	// In a very short word, an extra or a wrong letter leaves too little to go on.
	for i := 1; i < len(typed) && len(typed) > 3; i++ {
		if try(typed[:i], typed[i+1:]) {
			return
		}
	}
	for i := 0; i < len(typed) && len(typed) > 3; i++ {
		for letter := byte('a'); letter <= 'z' && (i > 0 || len(typed) > 5); letter++ {
			if try(typed[:i], typed[i+1:], letter) {
				return
			}
		}
	}
}
