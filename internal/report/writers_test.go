package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

const hostile = "=1+1 \x1b[2J\u202e\n|<b>*x*_y_ \\input{z} 5% & $#^~ [a](http://b)"

func awkward(t *testing.T) *table {
	tb := everyStanding(t)
	for i := range 6 {
		tb.play(model(hostile), i, half, attempt(1), func(t *transcripts.Transcript) { t.Player.Setup = hostile })
		tb.play(model(strings.Repeat("旅行者-very-long", 12)), i, zero, attempt(1+i%2), lastTurn(func(turn *transcripts.Turn) {
			turn.AgentUsage = &transcripts.Usage{Calls: 1e6, Input: 1e10, Output: 1e9, Cost: new(1234.5), Dropped: []string{hostile}}
		}))
		tb.play(person("@ana"), i, "[search] flight|[action] P1|"+full, tracked)
	}
	tb.play(model("m"), 9, full, func(t *transcripts.Transcript) { t.Excluded, t.Via, t.Scenario.Env = hostile, hostile, hostile })
	return tb
}

func TestOutsideTextStaysText(t *testing.T) {
	r := awkward(t).report("env")
	for _, write := range []func(io.Writer, *Report) error{WriteTable, WriteJSON, WriteCSV, WriteEpisodesCSV, WriteMarkdown, WriteLaTeX} {
		testkit.WantNoText(t, written(t, write, r), "\x1b", "\u202e", "%!")
	}
	page := written(t, WriteMarkdown, r)
	testkit.WantText(t, page, `| \=1+1 \|\<b\>\*x\*\_y\_ \\input{z} 5% \& \$\#^\~ \[a\](http\://b)`)
	testkit.WantNoText(t, page, "<b>", "[a]")
	page = written(t, WriteLaTeX, r)
	testkit.WantText(t, page, `\textbackslash{}input\{z\} 5\% \& \$\#\textasciicircum{}\textasciitilde{} {[}a{]}`, "$-$0.500")
	testkit.WantNoText(t, page, `\input`)
}

func TestCSVHasNoFormulaAndNoFalseZero(t *testing.T) {
	r := awkward(t).report("")
	for _, write := range []func(io.Writer, *Report) error{WriteCSV, WriteEpisodesCSV} {
		rows, err := csv.NewReader(strings.NewReader(written(t, write, r))).ReadAll()
		testkit.Check(t, err)
		if unique := slices.Compact(slices.Sorted(slices.Values(rows[0]))); len(unique) != len(rows[0]) {
			t.Errorf("a column is repeated in %q", rows[0])
		}
		for _, cell := range slices.Concat(rows...) {
			if strings.IndexAny(cell, "=+-@") == 0 {
				t.Errorf("%q would run as a formula", cell)
			}
		}
		last := rows[len(rows)-1]
		unlucky := rows[slices.IndexFunc(rows, func(row []string) bool { return row[0] == "unlucky" })]
		score, cost := slices.Index(rows[0], "score"), slices.Index(rows[0], "agent_cost")
		same(t, "a real zero, no score and no cost", []string{last[score], unlucky[score], unlucky[cost]}, []string{"0", "", ""})
	}
}

func TestTablesFitEightyColumns(t *testing.T) {
	tb := awkward(t)
	for _, by := range []string{"", "env", "aspect", "preference", "player", "max_steps"} {
		r, err := Build(tb.episodes, nil, Options{By: by, Paper: true, Resamples: 200})
		testkit.Check(t, err)
		for line := range strings.Lines(written(t, WriteTable, r)) {
			if uniseg.StringWidth(line) > 80 {
				t.Errorf("by %q, this is too wide:\n%s", by, line)
			}
		}
	}
}

func TestAnEmptyReportCanBeWritten(t *testing.T) {
	r := newTable(t).report("")
	testkit.WantText(t, written(t, WriteJSON, r), `{"groups":[],"comparisons":[],`)
	testkit.WantText(t, written(t, WriteTable, r), "0 files: 0 scored")
}
