package scenarios

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"userbench/internal/domain"
)

// builtinSample is the test split, and some far-off numbers of every shape.
func builtinSample(t *testing.T) []*Scenario {
	t.Helper()
	all := builtinScenarios(t, Selection{})
	suite, _ := Builtin()
	for shape := 22; shape <= 4444; shape++ {
		env := fmt.Sprint("travel", shape)
		if _, err := suite.source.(*builtinSource).counts(env); err != nil {
			continue
		}
		for i := range 12 {
			s, err := suite.Load(fmt.Sprintf("%s-%d", env, 1_000_000+i))
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, s)
		}
	}
	if shapes := (len(all) - 471) / 12; shapes != 31 {
		t.Fatalf("found %d shapes, want 31", shapes)
	}
	return all
}

func eachPart(all []*Scenario, visit func(where string, s *Scenario, part *Part)) {
	for _, s := range all {
		for i := range s.Parts {
			visit(s.ID+" "+string(s.Parts[i].Aspect), s, &s.Parts[i])
		}
	}
}

func TestBuiltinLabelsFollowFromTheRules(t *testing.T) {
	t.Parallel()
	checkBuiltinLabels(t, builtinSample(t))
}

func checkBuiltinLabels(t *testing.T, all []*Scenario) {
	t.Helper()
	judge := &oracle{rules: map[string]func(trial) bool{}}
	eachPart(all, func(where string, _ *Scenario, part *Part) {
		offers := readOffers(t, part)
		fastest := math.Inf(1)
		for _, o := range offers {
			if o.label != Noise {
				fastest = min(fastest, total(o.Time))
			}
		}
		_, best := judge.judge(t, part, offers[0], fastest)
		counts, matters := map[Label]int{}, make([]bool, len(part.Preferences))
		for _, o := range offers {
			counts[o.label]++
			broken, price := judge.judge(t, part, o, fastest)
			if fits := o.label == Best || o.label == Correct; o.label != Noise && fits != (len(broken) == 0) {
				t.Errorf("%s: %s is %s but breaks %v", where, o.ID, o.label, broken)
			}
			if o.label == Correct && price <= best {
				t.Errorf("%s: %s costs %v, and the best %v", where, o.ID, price, best)
			}
			if o.label == Wrong && len(broken) == 1 {
				matters[broken[0]] = true
			}
		}
		if counts[Best] != 1 || counts[Correct] > 2 || counts[Correct]+counts[Wrong] != 12 || counts[Noise] != 5 {
			t.Errorf("%s: the labels are %v", where, counts)
		}
		if i := slices.Index(matters, false); i >= 0 {
			t.Errorf("%s: %q rules no offer out alone", where, part.Preferences[i].Text)
		}
		if !strings.Contains(part.BestReason, fmt.Sprintf("$%v", best)) {
			t.Errorf("%s: the best costs %v, but its reason is %q", where, best, part.BestReason)
		}
	})
}

// This is the path of a scripted agent: cues and a listing in, the best option out.
func TestBuiltinCanBeSolvedFromWhatAPlayerSees(t *testing.T) {
	c, err := domain.Open("")
	if err != nil {
		t.Fatal(err)
	}
	eachPart(builtinSample(t), func(where string, s *Scenario, part *Part) {
		for _, argument := range part.Arguments {
			if !strings.Contains(s.Description, argument) {
				t.Errorf("%s: the opening %q lacks %q", where, s.Description, argument)
			}
		}
		var wants []*domain.Want
		for _, preference := range part.Preferences {
			want := c.ReadCue("Oh, by the way: " + preference.Cue + " Anything else?")
			if want == nil || want.Aspect != string(part.Aspect) || want.RuleText() != preference.Rule {
				t.Fatalf("%s: %q was read as %+v", where, preference.Cue, want)
			}
			wants = append(wants, want)
		}
		var listing []json.RawMessage
		for _, option := range part.Options {
			listing = append(listing, option.Fields)
		}
		pick, lowest := "", math.MaxInt32
		for i, o := range c.ReadListing(string(part.Aspect), part.Arguments, listing) {
			if (o.Noise != "") != (part.Options[i].Label == Noise) {
				t.Errorf("%s: %s is %s, and its noise is %q", where, listing[i], part.Options[i].Label, o.Noise)
			}
			if o.Noise == "" && slices.ContainsFunc(wants, func(w *domain.Want) bool { return w.Judge(&o) == domain.Unclear }) {
				t.Errorf("%s: %s is a borderline case", where, listing[i])
			}
			if price, _ := o.Price(wants); o.Noise == "" && o.Fits(wants) == domain.Meets && price < lowest {
				pick, lowest = o.ID, price
			}
		}
		if pick != part.Best().ID {
			t.Errorf("%s: picked %s, but the best is %s", where, pick, part.Best().ID)
		}
	})
}

func TestBuiltinPreferencesNeverClash(t *testing.T) {
	c, err := domain.Open("")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range builtinSample(t) {
		var counts []int
		for _, part := range s.Parts {
			counts = append(counts, len(part.Preferences))
		}
		if envName("travel", counts) != s.Env {
			t.Errorf("%s has the preference counts %v", s.ID, counts)
		}
		preferences := s.Preferences()
		for i, a := range preferences {
			if a.ID != fmt.Sprint("P", i+1) {
				t.Errorf("%s: preference %d is %s", s.ID, i+1, a.ID)
			}
			for _, b := range preferences[:i] {
				if c.Find(string(a.Aspect), a.Text).Excludes(c.Find(string(b.Aspect), b.Text)) {
					t.Errorf("%s wants both %q and %q", s.ID, a.Text, b.Text)
				}
			}
		}
		if found, undecided, err := Contradictions(s); len(found) > 0 || undecided > 0 || err != nil {
			t.Errorf("%s: %v, %d undecided, error %v", s.ID, found, undecided, err)
		}
	}
}

func TestBuiltinOptionsShareTheirKeys(t *testing.T) {
	t.Parallel()
	keys := map[Aspect][]string{}
	eachPart(builtinSample(t), func(where string, _ *Scenario, part *Part) {
		for _, option := range part.Options {
			got := strings.Split(string(option.Fields), `":`)
			got = got[:len(got)-1]
			for i, before := range got {
				got[i] = before[strings.LastIndex(before, `"`)+1:]
			}
			if keys[part.Aspect] == nil {
				keys[part.Aspect] = got
			}
			if !slices.Equal(got, keys[part.Aspect]) || option.Reason == "" {
				t.Errorf("%s: %s has the keys %v and the reason %q", where, option.ID, got, option.Reason)
			}
		}
	})
}
