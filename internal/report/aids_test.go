package report

import (
	"testing"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

func aided(aids transcripts.Aids) edit { return func(t *transcripts.Transcript) { t.Aids = aids } }

func TestAidsSplitGroupsAndMarkComparisons(t *testing.T) {
	tb := newTable(t)
	tb.play(person("earlier"), 1, "[answer] F1|[finish]")
	tb.play(person("later"), 1, "[answer] F1|[finish]", aided(transcripts.FullAids))
	tb.play(person("unaided"), 1, "[answer] F1|[finish]", aided(transcripts.NoAids))
	tb.play(model("m"), 1, "[answer] F1|[finish]")
	r := tb.report("")

	people, marks := map[string]int{}, map[string][2]string{}
	for _, g := range r.Groups {
		people[g.Conditions["aids"]] += g.People
	}
	for _, c := range r.Comparisons {
		marks[c.Kind+" "+r.Groups[c.GroupB].Conditions["aids"]] = c.Differs["aids"]
	}
	same(t, "people", people, map[string]int{"full": 2, "none": 1})
	same(t, "marks", marks, map[string][2]string{
		"human_gap full": {"none", "full"}, "human_gap none": {}, "people none": {"full", "none"},
	})
	testkit.WantText(t, written(t, WriteCSV, r), ",aids,", ",full,")
}
