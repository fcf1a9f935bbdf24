package report

import (
	"testing"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

func handingIn(wishes ...transcripts.Wish) edit {
	return func(t *transcripts.Transcript) {
		t.Modes = transcripts.Modes{Spec: true, History: &transcripts.History{Hinted: []string{"P1", "P3"}}}
		t.Settings.MaxQuestions, t.Spec = 3, &transcripts.Spec{Wishes: wishes, By: t.Player}
	}
}

func TestFindingsOnAWorkedCase(t *testing.T) {
	flight := func(id string) transcripts.Wish { return transcripts.Wish{Aspect: "flight", Matches: id} }
	tb := newTable(t)
	// Both picks are wrong: the flight's preferences were all stated, and the hotel's were not.
	tb.play(model("m"), 1, "[action] P1|[action] P2|[action] miss|[action] P3|"+zero,
		handingIn(flight("P1"), flight("P2"), transcripts.Wish{Aspect: "hotel", Matches: "P3", Lenient: true}, transcripts.Wish{Aspect: "moon"}))
	tb.play(model("m"), 2, "[action] P4|"+half, handingIn(flight("")))
	r := tb.report("")
	g := r.Groups[0]
	near(t, "precision", g.Precision, 3./5)
	near(t, "recall", g.Recall, 3./8)
	near(t, "known", g.KnownShare, 1./5)
	near(t, "the shares", new(*g.ValidAction+*g.Miss+*g.Vague+*g.Chat+*g.OverBudget), 1)
	same(t, "counts", []int{*g.KnownQuestions, *g.Lenient, *g.NotFoundOut, *g.PickedBadly}, []int{1, 1, 2, 1})
	testkit.WantText(t, written(t, WriteCSV, r), "max_questions", "spec_precision", ",0.6,0.375,1,2,1")

	byAspect := tb.report("aspect").Groups
	near(t, "the flight's precision", byAspect[0].Precision, 2./3)
	near(t, "the hotel's recall", byAspect[1].Recall, 1./4)
}

func TestAForfeitCountsAgainstRecall(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, midway, func(t *transcripts.Transcript) { t.Modes.Spec, t.End = true, &transcripts.End{Forfeit: "no call"} })
	g := tb.report("").Groups[0]
	near(t, "recall", g.Recall, 0)
	same(t, "precision", g.Precision, nil)
}

func TestTheStandardGameHasNoFindings(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, "[action] P1|"+zero)
	r := tb.report("")
	same(t, "findings", r.Groups[0].Findings, Findings{})
	testkit.WantNoText(t, written(t, WriteCSV, r)+written(t, WriteEpisodesCSV, r), "max_questions", "spec_", "known_", "budget")
}
