package report

import (
	"fmt"
	"testing"
	"time"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

func cameBy(via string) edit { return func(t *transcripts.Transcript) { t.Via = via } }

func TestAProgramIsRememberedByEveryWayIn(t *testing.T) {
	tb := newTable(t)
	script := transcripts.Actor{Kind: transcripts.Script, Name: "mine"}
	tb.play(script, 1, midway, cameBy("json"))
	tb.play(script, 1, full, cameBy("pipe"), seed(4))
	tb.play(transcripts.OutsideAgent("mine", "", 1), 1, full, cameBy("http"))
	r := tb.report("")
	same(t, "totals", r.Totals, Counts{Episodes: 1, Repeats: 2, LeftEarly: 1})
	testkit.WantText(t, fmt.Sprint(r.TryNotes()), "1 episode left out as a retry", "left 1 episode unfinished")
}

func TestAScriptedAgentThatWeRunRemembersNothing(t *testing.T) {
	tb := newTable(t)
	asker := transcripts.Actor{Kind: transcripts.Script, Name: "asker"}
	tb.play(asker, 1, zero, cameBy("eval"))
	tb.play(asker, 1, full, cameBy("watch"), seed(4))
	tb.play(asker, 2, midway, cameBy("eval"))
	same(t, "totals", tb.report("").Totals, Counts{Episodes: 2, Unfinished: 1})
}

func TestStoppingDeclaredAttemptsEarlyGivesNoScenarioMoreWeight(t *testing.T) {
	tb := newTable(t)
	agent := transcripts.OutsideAgent("mine", "", 4)
	for range 4 {
		tb.play(agent, 1, full)
	}
	tb.play(agent, 2, zero)
	tb.play(agent, 2, half)
	r := tb.report("")
	g := r.Groups[0]
	same(t, "episodes, repeats and k", []int{g.Episodes, g.Repeats, g.K}, []int{4, 2, 2})
	near(t, "score", g.Score, 0.625)
	near(t, "best of k", g.BestOfK, 0.75)
	testkit.WantText(t, fmt.Sprint(r.TryNotes()), "declared 4 attempts")
}

func TestAPersonWhoOnlyLookedAtTheOpenViewHasMetTheScenario(t *testing.T) {
	tb := newTable(t)
	tb.play(person("ana"), 1, "", func(t *transcripts.Transcript) { t.View = transcripts.Open })
	tb.play(person("ana"), 1, full)
	same(t, "totals", tb.report("").Totals, Counts{Unfinished: 1, Repeats: 1})
}

func TestAnAttemptThatDoesNotCountCannotBeAProbe(t *testing.T) {
	tb := newTable(t)
	agent := transcripts.OutsideAgent("mine", "", 2)
	tb.play(agent, 1, full, lastTurn(func(turn *transcripts.Turn) { turn.ThinkMS, turn.At = 60_000, time.Unix(60, 0) }))
	tb.play(agent, 1, zero)
	tb.play(agent, 2, zero)
	near(t, "score", tb.report("").Groups[0].Score, 0)
}
