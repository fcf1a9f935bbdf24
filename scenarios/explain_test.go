package scenarios

import (
	"slices"
	"testing"

	"userbench/internal/domain"
)

func TestRecordedReasonsAgreeWithTheRules(t *testing.T) {
	for _, name := range domain.Shipped() {
		suite, err := Generate(Recipe{Domain: name})
		if err != nil {
			t.Fatal(err)
		}
		left := 60
		for entry, err := range suite.Deal(Selection{}) {
			if left--; left < 0 {
				break
			}
			if err != nil {
				t.Fatal(err)
			}
			s, err := suite.Load(entry.ID)
			if err != nil {
				t.Fatal(err)
			}
			d, err := s.Domain.Load()
			if err != nil {
				t.Fatal(err)
			}
			for i := range s.Parts {
				compareReasons(t, d, &s.Parts[i])
			}
		}
	}
}

func compareReasons(t *testing.T, d *domain.Domain, part *Part) {
	t.Helper()
	rules := Explain(d, part)
	for _, option := range part.Options {
		recorded := recordedVerdicts(part, option.Reason)
		if (recorded != nil) != (option.Label == Wrong) {
			t.Errorf("the %s option's reason %q was read as %v", option.Label, option.Reason, recorded)
		}
		for n, verdict := range recorded {
			if judged := rules.Judge(option.ID, n); judged != verdict {
				t.Errorf("%q gives %v for %q, but the rules give %v", option.Reason, verdict, part.Preferences[n].Text, judged)
			}
		}
	}
}

func FuzzRecordedVerdicts(f *testing.F) {
	f.Add("Breaks: a; b (3).", "a", "b (user specifies)")
	f.Add("Breaks: a (b).", "a", "a (b)")
	f.Add("Breaks: .", "", "a")
	f.Fuzz(func(t *testing.T, reason, first, second string) {
		verdicts := recordedVerdicts(&Part{Preferences: []Preference{{Text: first}, {Text: second}}}, reason)
		if verdicts != nil && (first == second || !slices.Contains(verdicts, domain.Breaks)) {
			t.Errorf("%q was read as %v", reason, verdicts)
		}
	})
}
