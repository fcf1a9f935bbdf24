package report

import (
	"slices"
	"strconv"
	"testing"

	"userbench/internal/seeded"
	"userbench/internal/stats"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

func inStudy(id, condition string) edit {
	return func(t *transcripts.Transcript) { t.Study, t.Condition = id, condition }
}

func TestConditionsAreNamedComparedAndPairedWithAModel(t *testing.T) {
	tb := newTable(t)
	for scenario := range 6 {
		tb.play(person("zoe"), scenario, half, inStudy("s", "control"))
		tb.play(person("ana"), scenario, full, inStudy("s", "told"))
		tb.play(person("bo"), scenario, zero, inStudy("s", "hurried"), turns(5), tracked)
		tb.play(model("m"), scenario, half, inStudy("s", ""))
	}
	r := tb.report("")
	var got []string
	for _, c := range r.Comparisons {
		got = append(got, c.Kind+":"+r.Groups[c.GroupA].Conditions[studyCondition]+"-"+r.Groups[c.GroupB].Conditions[studyCondition])
	}
	same(t, "comparisons", got, []string{
		"human_gap:-control", "human_gap:-told", "people:control-hurried", "people:control-told", "people:hurried-told",
	})
	same(t, "what differs", sortedKeys(r.Comparisons[2].Differs), []string{"max_steps", "view"})
	testkit.WantText(t, r.comparisonTables()[2].Lines(pageWidth)[3], "(condition=control,")
	testkit.WantText(t, r.Groups[0].Label, "condition=control")
	testkit.WantNoText(t, r.Groups[3].Label, "condition")
	testkit.WantText(t, written(t, WriteCSV, r), ",condition,", ",hurried,")
}

func TestSidesFollowNoStudyIDNameOrScore(t *testing.T) {
	for _, c := range [][4]string{{"1f", "e0", full, zero}, {"e0", "1f", zero, full}} {
		for _, view := range []edit{tracked, seed(0)} {
			tb := newTable(t)
			tb.play(person(c[0]), 1, c[2], inStudy(c[0], ""))
			tb.play(person(c[1]), 1, c[3], inStudy(c[1], ""), view)
			slices.Reverse(tb.episodes)
			r := tb.report("")
			same(t, "A's study", r.Groups[r.Comparisons[0].GroupA].Conditions[studyID], c[0])
		}
	}
}

func TestEveryFormatHasPValuesAdjustedWithinTheirTable(t *testing.T) {
	tb, random := newTable(t), seeded.New("holm")
	for scenario := range 20 {
		tb.play(person(strconv.Itoa(scenario%5)), scenario, seeded.Pick(random, []string{full, half}))
		tb.play(model("a"), scenario, seeded.Pick(random, []string{full, half, zero}))
		tb.play(model("b"), scenario, seeded.Pick(random, []string{full, half}))
		tb.play(model("c"), scenario, seeded.Pick(random, []string{half, zero}))
	}
	r := tb.report("")
	for table := range slices.Chunk(r.Comparisons, 3) {
		adjusted := stats.Holm([]float64{*table[0].P, *table[1].P, *table[2].P})
		for i, c := range table {
			near(t, "Holm's p", c.PHolm, adjusted[i])
			same(t, "found", *c.P < stats.Alpha, c.DifferenceCI[0] > 0 || c.DifferenceCI[1] < 0)
		}
	}
	for _, page := range []string{written(t, WriteTable, r), written(t, WriteMarkdown, r), written(t, WriteLaTeX, r)} {
		testkit.WantText(t, page, "Holm p", PValue(r.Comparisons[0].PHolm))
	}
	for _, data := range []string{written(t, WriteJSON, r), written(t, WriteComparisonsCSV, r)} {
		testkit.WantText(t, data, "p_value", "p_holm", strconv.FormatFloat(*r.Comparisons[0].PHolm, 'f', -1, 64))
	}
	same(t, "a p-value just under 0.05", PValue(new(0.0499)), "0.049")
}

func TestAGapBetweenFifteenPeopleASideIsFound(t *testing.T) {
	found := 0
	for study := range 10 {
		tb, random := newTable(t), seeded.New("gap", study)
		for p := range 30 {
			odds := []float64{0.7, 0.45}[p%2] + 0.4*(random.Float64()-0.5)
			for i := range 4 {
				scenario := (p/2*4 + i) % 12
				right := func() int { return oneIf(random.Float64() < odds+0.1*float64(scenario%3-1)) }
				tb.play(person(strconv.Itoa(p)), scenario, []string{zero, half, full}[right()+right()], inStudy("s", strconv.Itoa(p%2)))
			}
		}
		found += oneIf(tb.report("").Comparisons[0].DifferenceCI[0] > 0)
	}
	if found < 7 {
		t.Errorf("found in %d studies of 10", found)
	}
}
