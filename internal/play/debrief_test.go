package play

import (
	"fmt"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// resultOf picks one option, and returns how its part went.
func resultOf(t *testing.T, s *scenarios.Scenario, id string) PartResult {
	header := transcripts.Header{Scenario: s, Settings: env.DefaultSettings()}
	e, err := runner.Start("", header, runner.User{User: testkit.LiteralUser{}})
	testkit.Check(t, err)
	testkit.Check(t, e.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Answer, Content: id}}))
	for _, result := range NewDebrief(e.Snapshot(view.Researcher)).Results {
		if result.Pick != nil {
			return result
		}
	}
	t.Fatalf("%s was not picked", id)
	return PartResult{}
}

func generated(t *testing.T, id string) *scenarios.Scenario {
	suite, err := scenarios.Builtin()
	testkit.Check(t, err)
	s, err := suite.Load(id)
	testkit.Check(t, err)
	return s
}

func TestTheDebriefAgreesWithTheGeneratorOnEveryOption(t *testing.T) {
	for n := 1; n <= 8; n++ {
		s := generated(t, fmt.Sprintf("travel334-%d", n))
		for _, part := range s.Parts {
			for _, option := range part.Options {
				r := resultOf(t, s, option.ID)
				agrees := r.Broken() == 0 && r.Reason() == option.Reason
				switch {
				case option.Label == scenarios.Wrong:
					agrees = r.Broken() == strings.Count(option.Reason, "prefer ") && r.PickBill == nil
				case option.Label == scenarios.Correct && r.PickBill != nil:
					figures := fmt.Sprintf("$%d is $%d more", r.PickBill.Total, r.PickBill.Total-r.BestBill.Total)
					agrees = strings.Contains(option.Reason, figures)
				case option.Label == scenarios.Best:
					agrees = r.PickBill != nil && strings.Contains(option.Reason, fmt.Sprintf("$%d.", r.PickBill.Total))
				}
				if !agrees {
					t.Errorf("%s: %q, but the generator says %q", s.ID, r.Verdict(), option.Reason)
				}
				for _, p := range r.Preferences {
					if strings.Contains(p.Wish, "refer ") || strings.Contains(p.Wish, "specific") {
						t.Errorf("%q is not in plain words", p.Wish)
					}
				}
			}
		}
	}
}

func TestAnUnknownWishLeavesTotalsAndVerdictsOut(t *testing.T) {
	s := *generated(t, "travel22-1")
	part := s.Parts[0]
	part.Preferences = []scenarios.Preference{{ID: "P1", Aspect: part.Aspect, Text: "prefer a paid mystery", Cue: "Guess."}}
	s.Parts = []scenarios.Part{part}
	for _, option := range part.Options {
		r := resultOf(t, &s, option.ID)
		if r.PickBill != nil || r.BestBill != nil || strings.Contains(r.Verdict(), "$") {
			t.Errorf("%s has a figure: %s", option.ID, r.Verdict())
		}
		if option.Label == scenarios.Wrong && (r.Preferences[0].Verdict != domain.Unclear || r.Reason() != option.Reason) {
			t.Errorf("%s is explained by a rule that does not exist", option.ID)
		}
	}
}
