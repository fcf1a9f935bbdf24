package txt

import (
	"fmt"
	"testing"
)

func TestParse(t *testing.T) {
	terms, err := ParseQuery(`GPT-4o -"a b"|c score >= 0.9 player!=ada`)
	if got, want := fmt.Sprint(terms, err), "[{false [gpt-4o]   0} {true [a b c]   0} {false [] score >= 0.9} {true [ada]   0}] <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if third := 0.3; !terms[2].Compares(third+third+third) || terms[2].Compares(0.89) {
		t.Error("a mean that shows as 0.90 must pass score>=0.9, and 0.89 must not")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`wifi -pets cost<900 "a b|c !=`)
	f.Fuzz(func(t *testing.T, text string) {
		terms, _ := ParseQuery(text)
		for _, term := range terms {
			if (term.Operator == "") == (len(term.Words) == 0) {
				t.Errorf("%+v must be either words or a comparison", term)
			}
		}
	})
}
