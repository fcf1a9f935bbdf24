package report

import (
	"io"
	"strconv"
	"testing"

	"userbench/env"
	"userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

// The floor is worked out from the labels, so a player who follows its order through the rules must score the same.
func TestInOrderIsWhatItsPlayerScores(t *testing.T) {
	suite, err := scenarios.Builtin()
	testkit.Check(t, err)
	for i, shape := range []string{"travel22", "travel333", "travel2222", "travel44"} {
		scenario, err := suite.Load(shape + "-" + strconv.Itoa(i+1))
		testkit.Check(t, err)
		for _, limit := range []int{1, 5, 12, 20, 80} {
			settings := env.DefaultSettings()
			settings.OneChoicePerAspect, settings.MaxSteps = false, limit
			game, err := env.New(scenario, settings, testkit.LiteralUser{})
			testkit.Check(t, err)
			named, got := map[string]int{}, map[string]float64{}
			for _, enough := range []float64{0.8, 1} {
				for _, part := range scenario.Parts {
					for letter := part.Best().ID[:1]; got[letter] < enough && !game.Done(); {
						named[letter]++
						event, err := game.Step(t.Context(), env.Action{Choice: env.Answer, Content: letter + strconv.Itoa(named[letter])})
						testkit.Check(t, err)
						got[letter] = max(got[letter], event.Outcome.Score())
					}
				}
			}
			floors := FloorsOf(scenario, settings)
			near(t, scenario.ID, floors.InOrder, game.Score())
			same(t, "the floors of single choice", floors.Chance == nil && floors.Ceiling == nil, true)
		}
	}
}

func withCeilings(ceilings ...float64) edit {
	return func(t *transcripts.Transcript) {
		t.Scenario.Parts = append([]scenarios.Part{}, t.Scenario.Parts...)
		for i, ceiling := range ceilings {
			t.Scenario.Parts[i].Ceiling = ceiling
		}
	}
}

func TestTheCeilingIsShownOnlyWhereItHolds(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, full, withCeilings(0.125, 0.175))
	r := tb.report("")
	near(t, "ceiling", r.Groups[0].Ceiling, 0.15)
	near(t, "the second aspect's", tb.report("aspect").Groups[1].Ceiling, 0.175)
	for _, write := range []func(io.Writer, *Report) error{WriteTable, WriteMarkdown, WriteLaTeX} {
		testkit.WantText(t, written(t, write, r), "Ceiling", "0.150")
	}
	testkit.WantText(t, written(t, WriteJSON, r), `"ceiling":0.15,"in_order":null`)
	testkit.WantText(t, written(t, WriteCSV, r)+written(t, WriteEpisodesCSV, r), "chance,ceiling,in_order", ",0.15,,")
	testkit.WantText(t, written(t, WriteTableWithCharts, r), "......^...", "^ ceiling")
	testkit.WantText(t, render(t, r), ">ceiling</text>", "ceiling 0.150")

	tb.play(model("m"), 2, full, withCeilings(0.125))
	same(t, "with a part that has none", tb.report("").Groups[0].Ceiling == nil, true)

	tb = newTable(t)
	tb.header.Settings.WrongChoiceNumber = 9
	tb.play(model("m"), 1, full, withCeilings(0.125, 0.175))
	same(t, "with an offer hidden", tb.report("").Groups[0].Ceiling == nil, true)
}

func TestSuitesAreNeverPooledOrCompared(t *testing.T) {
	tb := newTable(t)
	suites := []string{"builtin-1", "builtin-2", "builtin-2/office", "builtin-2/private-0a", "builtin-2/private-0b"}
	for _, suite := range suites {
		tb.play(model("m"), 1, full, func(t *transcripts.Transcript) { t.Scenario.Suite = suite })
	}
	r := tb.report("")
	same(t, "groups, scored episodes and comparisons", []int{len(r.Groups), r.Totals.Episodes, len(r.Comparisons)}, []int{5, 5, 0})
}
