package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"testing"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

const chatter = "[action] hi|[action] hi"

// rated takes a word for each turn: four ratings, with - for a missing one, and ! if the traveller leaves.
func rated(words string) edit {
	return func(t *transcripts.Transcript) {
		t.Modes.Experience = true
		for i, word := range strings.Fields(words)[:len(t.Turns)] {
			rating := func(at int) *int {
				if word[at] == '-' {
					return nil
				}
				return new(int(word[at] - '0'))
			}
			t.Turns[i].Experience = &transcripts.Experience{
				Progress: rating(0), Emotional: rating(1), Cognitive: rating(2), Engagement: rating(3), Leaves: strings.HasSuffix(word, "!"),
			}
		}
	}
}

func drawn(facet, value string) edit {
	return func(t *transcripts.Transcript) {
		t.Modes.Persona = &transcripts.Persona{Facets: map[string]string{facet: value}, Drawn: true}
	}
}

func TestExperienceOnAWorkedCase(t *testing.T) {
	tb, m := newTable(t), model("m")
	tb.play(m, 1, full, rated("342- 542-"))     // resolved on turn 2
	tb.play(m, 2, full, rated("544- 144-!"))    // resolved on turn 1; the rules ended it, so nobody left
	tb.play(m, 3, chatter, rated("41-- 21--!")) // abandoned
	tb.play(m, 4, chatter, rated("11-- 31--!")) // left, but too far on to have abandoned it
	tb.play(m, 5, chatter, rated("1--- ----!")) // left, at an unknown progress
	tb.play(m, 6, full, rated("---- ----"))     // resolution unknown
	tb.play(m, 7, midway, rated("5555"))        // unfinished
	r := tb.report("")
	x := r.Groups[0].Experience
	near(t, "resolution", x.Resolution, 2.0/5)
	near(t, "turns to resolution", x.TurnsToResolution, 1.5)
	near(t, "left", x.Left, 3.0/6)
	near(t, "abandonment", x.Abandonment, 1.0/5)
	near(t, "goal progress", x.Progress, 25.0/9)
	near(t, "emotional fit", x.Emotional, 2.5)
	near(t, "cognitive fit", x.Cognitive, 3)
	same(t, "counts", []any{x.Engagement, x.Turns, x.ProgressMissing, x.EmotionalMissing, x.CognitiveMissing, x.EngagementMissing, x.ResolutionUnknown, x.AbandonmentUnknown},
		[]any{nil, 12, 3, 4, 8, 12, 1, 1})
	testkit.WantText(t, strings.Join(r.Notes, "\n"), "keep 1 of 6 episodes out of the resolution rate, and 1 out of abandonment")
}

func TestAForfeitBeforeAnyTurnIsUnresolved(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, "", rated(""), func(t *transcripts.Transcript) { t.End = &transcripts.End{Forfeit: "no call"} })
	x := tb.report("").Groups[0].Experience
	near(t, "resolution", x.Resolution, 0)
	same(t, "figures with no denominator", []any{x.TurnsToResolution, x.Progress}, []any{nil, nil})
}

func TestOnlyGroupsWithTheModeHaveItsFigures(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, full)
	standard := tb.report("")
	tb.play(model("m"), 1, full, rated("3333 5333"), drawn("age", "65+"))
	mixed := tb.report("")
	if len(mixed.Groups) != 2 || mixed.Groups[0].Experience != nil || len(mixed.Comparisons) > 0 || tb.report("aspect").Groups[2].Experience != nil {
		t.Errorf("the modes were pooled or paired with the standard game: %+v", mixed.Groups)
	}
	for _, write := range []func(io.Writer, *Report) error{WriteTable, WriteMarkdown, WriteLaTeX, WriteJSON, WriteCSV, WriteEpisodesCSV} {
		testkit.WantText(t, strings.ToLower(written(t, write, mixed)), "resol", "abandon", "engagement", "missing")
		testkit.WantNoText(t, strings.ToLower(written(t, write, standard)), "resol", "abandon", "engagement", "persona", "experience")
	}
	rows, err := csv.NewReader(strings.NewReader(written(t, WriteEpisodesCSV, mixed))).ReadAll()
	testkit.Check(t, err)
	for name, want := range map[string][2]string{"goal_progress": {"", "4"}, "engagement_missing": {"", "0"}, "persona_age": {"none", "65+"}, "persona_region": {"none", "unknown"}} {
		at := slices.Index(rows[0], name)
		same(t, name, [2]string{rows[1][at], rows[2][at]}, want)
	}
}

func TestBreakdownByAFacet(t *testing.T) {
	tb := newTable(t)
	for _, m := range []string{"a", "b"} {
		tb.play(model(m), 1, full, rated("3333 5333"), drawn("feedback", "lenient"))
		tb.play(model(m), 2, half, rated("3333 4333"), drawn("feedback", "lenient"))
		tb.play(model(m), 3, chatter, rated("1111 1111!"), drawn("feedback", "silent"))
		tb.play(model(m), 4, full, rated("3333 5333"), drawn("age", "65+"))
	}
	r := tb.report("feedback")
	for i, want := range []struct {
		slice                          string
		score, resolution, abandonment float64
	}{{"silent", 0, 0, 1}, {"lenient", 0.75, 0.5, 0}, {"unknown", 1, 1, 0}} {
		g := r.Groups[i]
		same(t, "slice", g.Slice, want.slice)
		near(t, "score", g.Score, want.score)
		near(t, "resolution", g.Experience.Resolution, want.resolution)
		near(t, "abandonment", g.Experience.Abandonment, want.abandonment)
	}
	same(t, "groups and comparisons", []int{len(r.Groups), len(r.Comparisons)}, []int{6, 3})
	testkit.WantText(t, written(t, WriteTable, r), "Feedback", "lenient")
}
