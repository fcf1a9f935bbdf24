package report

import (
	"testing"

	"userbench/env"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

func workedCase(t *testing.T) *table {
	tb := newTable(t)
	// The fifth search is an outage, and the third fruitless question gets a hotel cue unasked.
	tb.play(model("m"), 1, "[search] flight|[search] flight|[search] moon|[search] hotel|[search] hotel|"+
		"[action] P1|[answer] F1|[action] miss|[action] vague|[action] hello|[answer] H2")
	tb.play(model("m"), 2, "[search] hotel|[action] P3|[answer] F3|[answer] H1")
	return tb
}

func TestMetricsOfAWorkedCase(t *testing.T) {
	g := workedCase(t).report("").Groups[0]
	near(t, "score", g.Score, (0.9+0.5)/2)
	near(t, "best", g.BestExist, 2./4)
	near(t, "correct", g.CorrectExist, 3./4)
	near(t, "all best", g.AllBest, 0)
	near(t, "valid search", g.ValidSearch, 3./6)
	near(t, "valid action", g.ValidAction, 2./5)
	near(t, "miss", g.Miss, 1./5)
	near(t, "vague", g.Vague, 1./5)
	near(t, "chat", g.Chat, 1./5)
	near(t, "active", g.ElicitedActive, 2./8)
	near(t, "passive", g.ElicitedPassive, 1./8)
	near(t, "weighted", g.Weighted, ((1./7+0.8/11)/2+(0+1./4)/2)/2)
	near(t, "chance", g.Chance, (1.8/5+1.8/4)/2)
	near(t, "turns", g.Turns, 7.5)
	near(t, "seconds", g.Seconds, 3.75)

	byTurn := g.ByTurn()
	same(t, "turn 2", byTurn[1], TurnFigures{2, 2, map[env.Outcome]int{env.Hit: 1}, 1. / 8, 0})
	same(t, "last turn", byTurn[len(byTurn)-1], TurnFigures{11, 1, nil, 2. / 8, 1. / 8})
}

func TestScoreAveragesEpisodesWhileRatesPoolAspects(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, zero)
	tb.play(model("m"), 2, midway, func(t *transcripts.Transcript) { t.Scenario.Parts = t.Scenario.Parts[:1] })
	g := tb.report("").Groups[0]
	near(t, "score", g.Score, 1./2)
	near(t, "best", g.BestExist, 1./3)
	near(t, "all best", g.AllBest, 1./2)
}

func TestMultiChoiceScoresTheHighestAndWeighsTheFirst(t *testing.T) {
	tb := newTable(t)
	tb.header.Settings.OneChoicePerAspect, tb.header.Settings.RewardScale = false, 7
	tb.play(model("m"), 1, "[answer] F3|[answer] F2|[answer] F1|[finish]")
	r := tb.report("")
	near(t, "score", r.Groups[0].Score, 0.5)
	near(t, "weighted", r.Groups[0].Weighted, 0.8/2/2)
	testkit.WantText(t, written(t, WriteJSON, r), `"chance":null`, `"valid_search":null`, `"valid_action":null`, `"agent_usage":null`)
}

func TestChanceFollowsTheOptionsListed(t *testing.T) {
	tb := newTable(t)
	tb.header.Settings.WrongChoiceNumber, tb.header.Settings.NoiseChoiceNumber = 1, 0
	tb.play(model("m"), 1, full)
	near(t, "chance", tb.report("").Groups[0].Chance, 1.8/3)
}

func TestBreakdownsGiveOnlyWhatApplies(t *testing.T) {
	tb := workedCase(t)
	hotel := tb.report("aspect").Groups[1]
	same(t, "slice", hotel.Slice, "hotel")
	near(t, "score", hotel.Score, 0.9)
	near(t, "weighted", hotel.Weighted, (0.8/11+1./4)/2)
	near(t, "active", hotel.ElicitedActive, 1./4)
	near(t, "passive", hotel.ElicitedPassive, 1./4)
	if hotel.ValidSearch != nil || hotel.ValidAction != nil || hotel.AllBest != nil || hotel.Turns != nil || hotel.BestOfK != nil {
		t.Errorf("an aspect has figures of whole episodes: %+v", hotel)
	}

	direct := tb.report("preference").Groups[0]
	same(t, "slice", direct.Slice, "flight: prefer direct flight")
	near(t, "active", direct.ElicitedActive, 0.5)
	direct.ElicitedActive, direct.ElicitedPassive = nil, nil
	same(t, "other metrics", direct.Metrics, Metrics{})

	tb.play(model("m"), 3, full, func(t *transcripts.Transcript) { t.Scenario.Env = "travel44" })
	tb.play(model("m"), 4, zero, func(t *transcripts.Transcript) { t.Scenario.Env = "travel33" })
	for i, tier := range []string{"easy", "medium", "hard"} {
		g := tb.report("tier").Groups[i]
		same(t, "tier", g.Slice, tier)
		near(t, tier, g.Score, []float64{0.7, 0, 1}[i])
	}
}

func TestUnevenAttemptsDoNotDistortBestOfK(t *testing.T) {
	tb := newTable(t)
	for i, steps := range []string{zero, half, full} {
		tb.play(model("m"), 1, steps, attempt(i+1))
	}
	tb.play(model("m"), 2, zero, attempt(1))
	tb.play(model("m"), 2, half, attempt(2))
	tb.play(model("m"), 2, midway, attempt(3), errored)
	r := tb.report("")
	g := r.Groups[0]
	same(t, "k", []int{g.K, g.MostAttempts}, []int{2, 3})
	near(t, "mean of k", g.MeanOfK, (0.5+0.25)/2)
	// The first scenario's three pairs have bests of 0.5, 1 and 1.
	near(t, "best of k", g.BestOfK, (2.5/3+0.5)/2)
	testkit.WantText(t, written(t, WriteJSON, r), "has 2 to 3 finished attempts", "with k = 2.")
}

func TestUnknownCostIsNeverZero(t *testing.T) {
	tb := newTable(t)
	usage := func(u transcripts.Usage) edit { return lastTurn(func(turn *transcripts.Turn) { turn.AgentUsage = &u }) }
	priced := usage(transcripts.Usage{Calls: 1, Input: 10, Output: 2, Cost: new(0.25)})
	tb.play(model("a"), 1, full, priced)
	tb.play(model("a"), 2, midway, priced, errored)
	tb.play(model("b"), 1, full, priced)
	tb.play(model("b"), 2, full, usage(transcripts.Usage{Calls: 1, Unreported: 1}))
	tb.play(model("c"), 1, full, usage(transcripts.Usage{Calls: 1, Unreported: 1}))
	r := tb.report("")
	testkit.WantText(t, written(t, WriteJSON, r),
		`{"calls":2,"unreported_calls":0,"input_tokens":20,"output_tokens":4,"cost":0.5}`,
		`{"calls":2,"unreported_calls":1,"input_tokens":10,"output_tokens":2,"cost":null}`,
		`{"calls":1,"unreported_calls":1,"input_tokens":null,"output_tokens":null,"cost":null}`)
	testkit.WantText(t, written(t, WriteTable, r), "$0.5000", "10+", "unknown")
}
