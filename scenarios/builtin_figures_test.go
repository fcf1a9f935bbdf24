package scenarios

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"userbench/internal/domain"
)

func splitOfSuite(t testing.TB, recipe Recipe, split string) []*Scenario {
	t.Helper()
	suite, err := Generate(recipe)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := suite.List(Selection{Split: split})
	if err != nil {
		t.Fatal(err)
	}
	all := make([]*Scenario, len(entries))
	for i, entry := range entries {
		if all[i], err = suite.Load(entry.ID); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// knowingAllButOne is the score of taking the cheapest fit, averaged over which preference is unknown.
func knowingAllButOne(d *domain.Domain, part *Part) float64 {
	var listing []json.RawMessage
	for _, option := range part.Options {
		listing = append(listing, option.Fields)
	}
	options := d.ReadListing(string(part.Aspect), part.Arguments, listing)
	var sum float64
	for unknown := range part.Preferences {
		var wants []*domain.Want
		for _, preference := range slices.Delete(slices.Clone(part.Preferences), unknown, unknown+1) {
			wants = append(wants, d.ReadCue(preference.Cue))
		}
		pick, lowest := -1, 0
		// Backwards, so that a tie goes against the player.
		for i, o := range slices.Backward(options) {
			if price, _ := o.Price(wants); o.Noise == "" && o.Fits(wants) == domain.Meets && (pick < 0 || price < lowest) {
				pick, lowest = i, price
			}
		}
		sum += map[Label]float64{Best: 1, Correct: 0.8}[part.Options[pick].Label]
	}
	return sum / float64(len(part.Preferences))
}

func TestTheSuitesFigures(t *testing.T) {
	for _, name := range domain.Shipped() {
		for _, secret := range []string{"", "a secret"} {
			all := splitOfSuite(t, Recipe{Domain: name, Secret: secret}, "test")
			d, _ := domain.Open(name)
			var ceiling, highest, partial float64
			suitable := map[int]int{}
			for _, s := range all {
				share := 1 / float64(len(s.Parts)*len(all))
				for i := range s.Parts {
					part := &s.Parts[i]
					ceiling += share * part.Ceiling
					highest = max(highest, part.Ceiling)
					partial += share * knowingAllButOne(d, part)
					suitable[13-part.WrongListed(10)]++
				}
			}
			t.Logf("%s: ceiling %.3f, highest %.3f, all but one %.3f, by suitable offers %v", all[0].Suite, ceiling, highest, partial, suitable)
			if len(all) != 471 || ceiling > 0.17 || highest > 0.2 || partial < 0.35 {
				t.Errorf("%s misses its figures", all[0].Suite)
			}
		}
	}
}

func TestTheSplitsShareNoCue(t *testing.T) {
	for _, name := range domain.Shipped() {
		d, _ := domain.Open(name)
		inTest := map[string]bool{}
		for _, p := range d.Preferences {
			for _, want := range p.Wants {
				if len(want.SplitCues(true)) < 6 || len(want.SplitCues(false)) < 6 {
					t.Errorf("%s %s has under 6 cues in a split", p.Key, want.Value)
				}
				for _, cue := range want.SplitCues(true) {
					inTest[want.Fill(cue)] = true
				}
			}
		}
		for _, s := range splitOfSuite(t, Recipe{Domain: name}, "all") {
			for _, preference := range s.Preferences() {
				if inTest[preference.Cue] != (s.Split == "test") {
					t.Fatalf("%s, of the %s split, has the cue %q", s.ID, s.Split, preference.Cue)
				}
			}
		}
	}
}

func TestASecretGivesAnotherSuiteAndIsNeverShown(t *testing.T) {
	const secret = "correct horse battery"
	load := func(secret string) *Scenario {
		suite, err := Generate(Recipe{Secret: secret})
		if err != nil {
			t.Fatal(err)
		}
		s, err := suite.Load("travel33-17")
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	public, private, other := load(""), load(secret), load(secret+"!")
	if !private.Same(load(secret)) || private.Same(public) || private.Same(other) || private.Suite == other.Suite {
		t.Errorf("suites %s, %s and %s", public.Suite, private.Suite, other.Suite)
	}
	if text, _ := json.Marshal(private); bytes.Contains(text, []byte("horse battery")) {
		t.Error("the scenario holds the secret")
	}
}
