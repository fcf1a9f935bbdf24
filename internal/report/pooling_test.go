package report

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

func inSplit(name string) edit         { return func(t *transcripts.Transcript) { t.Scenario.Split = name } }
func replay(t *transcripts.Transcript) { t.Via = ViaReplay }

func forfeit(cause string) edit {
	return func(t *transcripts.Transcript) {
		t.End = &transcripts.End{Forfeit: "no usable call (attempts: 3); as for the last reply, it had no tool call", Cause: cause}
	}
}

func TestSplitsAreNeverPooledOutsideAStudy(t *testing.T) {
	for study, want := range map[string][]string{"": {"m (split=test)", "m (split=train)"}, "s": {"m"}} {
		tb := newTable(t)
		tb.header.Study = study
		tb.play(model("m"), 1, full, inSplit("test"))
		tb.play(model("m"), 2, zero, inSplit("train"))
		same(t, "groups", labels(tb.report("").Groups), want)
		r := tb.report("split")
		same(t, "slices", []string{r.Groups[0].Slice, r.Groups[1].Slice}, []string{"test", "train"})
		testkit.WantText(t, written(t, WriteEpisodesCSV, tb.report("")), ",split,", ",train,")
	}
}

func TestASplitThatWasNotRecorded(t *testing.T) {
	for id, want := range map[string]string{"travel22-1": "test", "travel22-200": "train", "travel22-99999": ""} {
		old := &scenarios.Scenario{ID: id, Env: "travel22", Suite: "builtin-1"}
		same(t, id, splitOf(&transcripts.Transcript{Header: transcripts.Header{Scenario: old}}), want)
	}
	published := func(t *transcripts.Transcript) { t.Scenario.Paper = &scenarios.PaperMessages{} }
	tb := newTable(t)
	tb.play(model("old"), 1, full, published)
	same(t, "alone", tb.report("").Shared[split], unknownSplit)
	tb.play(model("new"), 1, zero, published, inSplit("train"))
	r := tb.report("")
	same(t, "beside a newer one", []any{r.Shared[split], len(r.Comparisons)}, []any{"train", 1})
}

func TestEndpointsAreNeverPooled(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, full)
	tb.play(model("m"), 1, full, func(t *transcripts.Transcript) { t.Player.Endpoint = "a" })
	tb.play(model("m"), 1, full, func(t *transcripts.Transcript) { t.User.Endpoint = "b" })
	r := tb.report("")
	same(t, "groups and duplicates", []int{len(r.Groups), r.Totals.Duplicates}, []int{3, 0})
}

func TestThePooledScoreWeighsAspects(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, full)
	tb.play(model("m"), 2, "[answer] F3", func(t *transcripts.Transcript) { t.Scenario.Parts = t.Scenario.Parts[:1] })
	r := tb.report("")
	near(t, "mean", r.Groups[0].Score, 0.5)
	near(t, "pooled", r.Groups[0].Pooled, 2.0/3)
	for _, write := range []func(io.Writer, *Report) error{WriteTable, WriteMarkdown, WriteLaTeX} {
		testkit.WantText(t, written(t, write, r), "0.667", "mean over episodes", "pooled over aspects")
	}
	testkit.WantText(t, written(t, WriteCSV, r), ",pooled_score,")
}

func TestMostlyForfeitsGivesTheCauses(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, full)
	tb.play(model("m"), 2, "", forfeit("bad arguments"))
	testkit.WantNoText(t, strings.Join(tb.report("").Notes, " "), "forfeited")
	tb.play(model("m"), 3, "", forfeit(""))
	tb.play(model("m"), 4, "", forfeit(""))
	testkit.WantText(t, strings.Join(tb.report("").Notes, " "),
		"3 of 4 episodes", "it had no tool call (2), bad arguments (1)", "tool calling", "--replay-forfeits")
}

func TestAReplayCountsOnceFinishedAndIsNeverSilent(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, midway, forfeit("x"))
	tb.play(model("m"), 1, "", replay, errored)
	near(t, "with the replay errored", tb.report("").Groups[0].Score, 0.5)
	tb.play(model("m"), 1, full, replay)
	g := tb.report("").Groups[0]
	near(t, "score", g.Score, 1)
	near(t, "before", g.ScoreBeforeReplays, 0.5)
	tb.episodes = tb.episodes[2:]
	testkit.WantText(t, strings.Join(tb.report("").Notes, " "), "another try at 1 episode", "it is 0.000")
}

func TestAChangedModelIsNoted(t *testing.T) {
	tb := newTable(t)
	for i, fingerprint := range []string{"fp1", "fp2"} {
		tb.play(model("m"), i, full, lastTurn(func(turn *transcripts.Turn) {
			turn.AgentUsage = &transcripts.Usage{Calls: 1, Models: []string{"m-1"}, Fingerprints: []string{fingerprint}}
		}))
	}
	notes := strings.Join(tb.report("aspect").Notes, " ")
	testkit.WantText(t, notes, "fingerprint changed within the group: fp1, fp2")
	testkit.WantNoText(t, notes, "model changed")
}

func TestNoListIsNotAFailureToFindOut(t *testing.T) {
	tb := newTable(t)
	tb.header.Modes.Spec = true
	current := transcripts.Actor{Kind: transcripts.Model, Name: "m", Endpoint: "a"}
	hands := func(by transcripts.Actor, missing bool) edit {
		return func(t *transcripts.Transcript) { t.Spec = &transcripts.Spec{By: by, Missing: missing} }
	}
	tb.play(current, 1, zero, hands(current, true))
	tb.play(current, 2, half, hands(current, false))
	tb.play(model("old"), 1, zero, hands(model("old"), false))
	for i, want := range [][]int{{1, 2, 1}, {1, 2, 0}} {
		g := tb.report("").Groups[i]
		same(t, g.Label, []int{*g.NoList, *g.Unlisted, *g.NotFoundOut}, want)
	}
}

func TestACancelledBuildStops(t *testing.T) {
	tb := newTable(t)
	for i := range minClusters {
		tb.play(model("m"), i, full)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	options := Options{Context: ctx, Resamples: maxResamples}
	if _, err := Build(tb.episodes, nil, options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, got := meanOf(observe(tb.report("").Records, 0), options); got != nil {
		t.Errorf("the bootstrap ran on, to %v", got)
	}
}
