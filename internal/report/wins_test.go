package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"userbench/internal/judge"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

func aged(band string) edit {
	return func(t *transcripts.Transcript) {
		t.Modes.Persona = &transcripts.Persona{Facets: map[string]string{"age": band}, Drawn: true}
	}
}

func pairIDs(episodes []Episode) (ids []string) {
	for _, pair := range Pairs(episodes) {
		ids = append(ids, pair.A.ID+"-"+pair.B.ID)
	}
	return ids
}

func TestOnlyScoredEpisodesUnderLikeConditionsArePaired(t *testing.T) {
	tb := newTable(t)
	tb.play(model("a"), 1, full, id("a"))
	tb.play(model("b"), 1, zero, id("b"), tracked)
	tb.play(model("b"), 1, full, id("duplicate"), tracked)
	tb.play(model("c"), 1, midway, id("unfinished"))
	tb.play(model("d"), 1, full, id("rule"), turns(9))
	tb.play(model("e"), 2, full, id("alone"))
	tb.play(model("f"), 1, full, id("young"), aged("18-24"))
	tb.play(model("g"), 1, full, id("old"), aged("65+"))
	tb.play(model("h"), 1, full, id("older"), aged("65+"))
	tb.play(person("p"), 3, full, id("p"))
	tb.play(person("p"), 3, full, id("repeat"))
	tb.play(person("q"), 3, full, id("q"))
	ids := pairIDs(tb.episodes)
	same(t, "pairs", slices.Sorted(slices.Values(ids)), []string{"a-b", "old-older", "p-q"})
	slices.Reverse(tb.episodes)
	same(t, "pairs from files in another order", pairIDs(tb.episodes), ids)
}

func TestTheFirstPairsCoverEveryScenario(t *testing.T) {
	tb := newTable(t)
	for i := range 8 {
		tb.play(model("a"), i%4, full, attempt(1+i/4))
		tb.play(model("b"), i%4, full, attempt(1+i/4))
	}
	pairs, met := Pairs(tb.episodes), map[string]bool{}
	for _, pair := range pairs[:4] {
		met[pair.Scenario] = true
	}
	same(t, "pairs and scenarios", []int{len(pairs), len(met)}, []int{16, 4})
}

// judged stores a verdict on the episodes at two places.
func (tb *table) judged(a, b int, orders ...judge.Choice) {
	record := &judge.Record{A: tb.episodes[a].ID, B: tb.episodes[b].ID, Judge: model("judge")}
	for _, choice := range orders {
		record.Orders = append(record.Orders, judge.Verdict{Choice: choice})
	}
	tb.episodes[a].verdicts, tb.episodes[b].verdicts = append(tb.episodes[a].verdicts, record), append(tb.episodes[b].verdicts, record)
}

func TestWinRatesWeighScenariosEquallyAndHideNothing(t *testing.T) {
	const A, B = judge.A, judge.B
	tb := newTable(t)
	for i := range 5 {
		tb.play(model("a"), i, full)
		tb.play(model("b"), i, full, tracked)
	}
	tb.play(model("a"), 0, full, attempt(2))
	tb.play(model("c"), 0, midway)
	tb.judged(0, 1, A, A)
	tb.judged(1, 10, A, A)
	tb.judged(3, 2, B, B)
	tb.judged(4, 5, judge.Tie, judge.Tie)
	tb.judged(6, 7, A, B)
	tb.judged(8, 9, A, judge.Unreadable)
	tb.judged(0, 11, A, A)
	r := tb.report("")
	w := r.Wins[0]
	same(t, "counts", fmt.Sprint(len(r.Wins), w.Scenarios, w.Pairs, w.WinsA, w.WinsB, w.Ties, w.Splits, w.Unreadable), "1 5 6 2 1 1 1 1")
	near(t, "A's rate", &w.RateA, 0.3)
	near(t, "B's rate", &w.RateB, 0.1)
	near(t, "the margin", &w.Margin, 0.2)
	if w.MarginCI[0] >= 0 || w.RateACI[1] <= w.RateA {
		t.Errorf("the intervals are %v and %v", w.MarginCI, w.RateACI)
	}
	testkit.WantText(t, strings.Join(r.Notes, " "), "leave out 1 comparison whose episodes are not both scored")
	testkit.WantText(t, written(t, WriteMarkdown, r), "Win rates as judged by judge", "Not the same view")
}

func TestTwoPeopleMeetOnlyByPlayer(t *testing.T) {
	tb := newTable(t)
	tb.play(person("p"), 1, full)
	tb.play(person("q"), 1, full)
	tb.play(model("m"), 1, full)
	tb.judged(0, 1, judge.B, judge.B)
	tb.judged(0, 2, judge.A, judge.A)
	names := func(by string) (all []string) {
		for _, w := range tb.report(by).Wins {
			all = append(all, fmt.Sprint(w.A, " ", w.WinsA, ":", w.WinsB, " ", w.B))
		}
		return all
	}
	same(t, "pooled", names(""), []string{"m 0:1 human"})
	same(t, "by player", names("player"), []string{"p 0:1 q", "m 0:1 p"})
	testkit.WantText(t, strings.Join(tb.report("").Notes, " "), "--by player shows them")
}
