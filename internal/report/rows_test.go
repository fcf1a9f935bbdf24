package report

import (
	"encoding/json"
	"slices"
	"testing"

	"userbench/internal/testkit"
)

func fiveGroups(t *testing.T) *table {
	tb := newTable(t)
	for i := range 6 {
		tb.play(person("ana"), i, full, tracked)
		tb.play(model("gpt-4o"), i, []string{full, half}[i%2])
		tb.play(model("gpt-4o"), i, half, turns(200))
		tb.play(model("gpt-4o-mini"), i, []string{zero, half, half}[i%3])
		tb.play(model("qwen"), i, zero)
	}
	return tb
}

func (tb *table) withRows(by string, rows ...string) (*Report, error) {
	options := Options{By: by, Resamples: 400}
	for _, row := range rows {
		options.Rows = append(options.Rows, ParseRow(row))
	}
	return Build(tb.episodes, nil, options)
}

func TestRowsAreNamedAndOrderedAndNoFigureChanges(t *testing.T) {
	tb := fiveGroups(t)
	for _, by := range []string{"", "aspect"} {
		plain := tb.report(by)
		r, err := tb.withRows(by, "QWEN=Q", "mini = Mini, small", "gpt-4o max_steps=20=GPT", "max_steps=200=")
		testkit.Check(t, err)
		same(t, "rows", slices.Compact(labels(r.Groups)),
			[]string{"Q", "Mini, small", "GPT", "gpt-4o (view=blind, max_steps=200)", "ana (view=tracked, max_steps=20)"})
		figures := func(r *Report) (all []string) {
			for _, c := range r.Comparisons {
				a, b := r.Groups[c.GroupA], r.Groups[c.GroupB]
				same(t, "sides", []string{c.A, c.B}, []string{a.Label, b.Label})
				line, err := json.Marshal([]any{a.FullLabel, b.FullLabel, a.ScoreCI, c.Slice, c.Difference, c.DifferenceCI, c.PHolm})
				testkit.Check(t, err)
				all = append(all, string(line))
			}
			return slices.Sorted(slices.Values(all))
		}
		same(t, "comparisons", figures(r), figures(plain))
		testkit.WantText(t, written(t, WriteJSON, r), `"name":"Q","label":"qwen (`, `"a":"qwen (`, `"a_name":"Q"`)
		testkit.WantText(t, written(t, WriteMarkdown, r), "| Q |", "Q stands for qwen (")
	}
}

func TestARowMustFitOneGroupAndHaveItsOwnName(t *testing.T) {
	tb := fiveGroups(t)
	for want, rows := range map[string][]string{
		"fits no group":              {"claude=C"},
		`"max_steps=2" fits no`:      {"max_steps=2=Short"},
		`"" fits no`:                 {"=Nobody"},
		"fits 2 groups":              {"gpt-4o=GPT"},
		"fit the same group":         {"mini=A", "4o-mini=B"},
		`2 rows would be called "A"`: {"mini=A", "qwen=A"},
	} {
		_, err := tb.withRows("", rows...)
		if err == nil {
			t.Fatalf("%q was accepted", rows)
		}
		testkit.WantText(t, err.Error(), want, "\n  gpt-4o")
	}
}

func FuzzRow(f *testing.F) {
	f.Add("gpt max_steps=20=GPT")
	f.Add("\xff(=[")
	f.Fuzz(func(t *testing.T, text string) {
		g := &Group{Label: "gpt (max_steps=20)", FullLabel: "gpt (max_steps=20)"}
		if err := nameRows([]*Group{g}, []Row{ParseRow(text)}); err == nil && (g.place != 1 || g.Label == "") {
			t.Errorf("%q gave %+v", text, g)
		}
	})
}
