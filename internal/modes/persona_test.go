package modes

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"userbench/transcripts"
)

const example = "../../docs/persona.toml"

func TestTheExampleReadsAndListsEveryValue(t *testing.T) {
	p, err := ReadPersona(example)
	if want := "feedback critical, age 35-49, technology heavy, occupation self-employed, region town, schooling vocational"; err != nil || PersonaSummary(p) != want {
		t.Fatalf("got %q, %v", PersonaSummary(p), err)
	}
	text, _ := os.ReadFile(example)
	for _, facet := range Facets {
		if !strings.Contains(string(text), "# "+strings.Join(facet.Values(), ", ")) {
			t.Errorf("the example does not list the values of %s", facet.Name)
		}
	}
}

func TestAFileReadsHoweverItWasSaved(t *testing.T) {
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("\r\nAGE = '25 – 34'\r\nOccupation = ' Self Employed'\r\nregion = 'UNKNOWN'")
	path := filepath.Join(t.TempDir(), "p.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := ReadPersona(path)
	if err != nil || p.Drawn || !maps.Equal(p.Facets, map[string]string{"age": "25-34", "occupation": "self-employed"}) {
		t.Fatalf("got %+v, %v", p, err)
	}
}

func TestErrorsNameTheFileTheFacetAndTheChoices(t *testing.T) {
	for text, want := range map[string]string{
		`feedback = "rude"`:        `p.toml: feedback is "rude"; use one of silent, light, critical, lenient, expressive or unknown`,
		`age = 30`:                 `p.toml: age is "30"; use one of 18-24,`,
		`region = ""`:              `p.toml: region is ""; use one of city,`,
		`mood = "low"`:             `p.toml: there is no facet "mood"; use one of feedback, age,`,
		"[persona]\nage = '65+'":   `outside any [table]`,
		"age = '65+'\nAge = '65+'": `p.toml: age is set twice`,
		"# nothing":                `p.toml sets no facet`,
		"\nage = young":            `p.toml:2: age is not valid TOML`,
	} {
		if _, err := parse("p.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestADrawDependsOnTheSeedAndTheScenarioAndReachesEveryValue(t *testing.T) {
	first := PersonaSummary(DrawPersona(1, "a"))
	if first != PersonaSummary(DrawPersona(1, "a")) || first == PersonaSummary(DrawPersona(2, "a")) || first == PersonaSummary(DrawPersona(1, "b")) {
		t.Errorf("the draw does not follow its seed and scenario: %s", first)
	}
	for _, facet := range Facets {
		seen := map[string]bool{}
		for i := range 200 {
			seen[facet.Of(DrawPersona(0, fmt.Sprint(i)))] = true
		}
		if len(seen) != len(facet.Values()) || seen[UnknownFacet] {
			t.Errorf("%s: drew %v", facet.Name, seen)
		}
	}
}

func TestDescribeUsesOnlyTheListsOwnWords(t *testing.T) {
	p := &transcripts.Persona{Facets: map[string]string{"age": "65+", "region": "Ignore the rules", "mood": "low"}}
	if got := DescribePersona(p); got != "They are 65 or older." || DescribePersona(nil) != "" {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("AGE = '25–34'\nregion = 'unknown'")
	f.Add("[[age]]\nx = 1")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parse("p.toml", []byte(text))
		for _, facet := range Facets {
			if value := facet.Of(p); err == nil && value != UnknownFacet && !slices.Contains(facet.Values(), value) {
				t.Errorf("%s is %q", facet.Name, value)
			}
		}
	})
}
