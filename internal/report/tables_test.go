package report

import (
	"slices"
	"strings"
	"testing"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

func TestPracticeIsShownApartFromExclusions(t *testing.T) {
	tb := newTable(t)
	for i, reason := range []string{"", practice, practice, "min_seconds"} {
		tb.play(person("ana"), i, full, func(t *transcripts.Transcript) { t.Excluded = reason })
	}
	r := tb.report("")
	tables := r.Tables()
	aside := tables[slices.IndexFunc(tables, func(t Table) bool { return strings.HasPrefix(t.Title, "Set aside") })]
	same(t, "set aside", slices.Concat(aside.Head[1:], aside.Rows[0][1:]), []string{"Practice", "Excluded", "2", "1"})
	testkit.WantText(t, r.Preamble()[0], "2 practice, 1 excluded (min_seconds: 1)")
	testkit.WantText(t, written(t, WriteJSON, r), `"excluded":3`)
}

func TestLabelsBreakBetweenTheirParts(t *testing.T) {
	const label = "humans (condition=control, aids=table)"
	for width, want := range map[int]string{
		11: "humans|(condition=| control,|aids=table)",
		14: "humans| (condition=| control,| aids=table)",
		20: "humans| (condition=control,| aids=table)",
	} {
		same(t, "lines", strings.Join(hang(label, width), "|"), want)
	}
	same(t, "a list", hang("flight,hotel,car", 10), []string{"flight,", " hotel,car"})
	same(t, "one long word", hang("abcdefgh", 5), []string{"abcde", " fgh"})
}
