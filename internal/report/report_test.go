package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"userbench/env"
	"userbench/internal/seeded"
	"userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

func reworded(t *transcripts.Transcript) { t.Scenario.Description = "Another trip under the same id." }

func TestConditionsAreNeverPooled(t *testing.T) {
	for _, c := range []struct {
		label, comparison string
		change            edit
	}{
		{"suite=other", "", func(t *transcripts.Transcript) { t.Scenario.Suite = "other" }},
		{"revision=", "", reworded},
		{"user=offline/2", "", func(t *transcripts.Transcript) { t.User.Version = "2" }},
		{"user=offline/1 (hot)", "", func(t *transcripts.Transcript) { t.User.Setup = "hot" }},
		{"user=offline/1 then offline/2", "", func(t *transcripts.Transcript) {
			t.Resumes = []transcripts.Resume{{After: 1, User: transcripts.Actor{Name: "offline", Version: "2"}}}
		}},
		{"max_steps=5", Sweep, turns(5)},
		{"max_steps=5, step_penalty=0.1", "", func(t *transcripts.Transcript) { t.Settings.MaxSteps, t.Settings.StepPenalty = 5, 0.1 }},
		{"view=tracked", BetweenAgents, tracked},
		{"instructions=paper", BetweenAgents, func(t *transcripts.Transcript) { t.Scenario.Paper = &scenarios.PaperMessages{SingleChoice: "Go."} }},
		{"instructions=other-", BetweenAgents, func(t *transcripts.Transcript) { t.Instructions = "Go." }},
		{"version=2", BetweenAgents, func(t *transcripts.Transcript) { t.Player.Version = "2" }},
		{"setup=hot", BetweenAgents, func(t *transcripts.Transcript) { t.Player.Setup = "hot" }},
		{"[script]", BetweenAgents, func(t *transcripts.Transcript) { t.Player.Kind = transcripts.Script }},
	} {
		t.Run(c.label, func(t *testing.T) {
			tb := newTable(t)
			tb.play(model("m"), 1, full)
			tb.play(model("m"), 1, zero, c.change)
			r := tb.report("")
			same(t, "groups and scored episodes", []int{len(r.Groups), r.Totals.Episodes}, []int{2, 2})
			testkit.WantText(t, fmt.Sprint(labels(r.Groups)), c.label)
			testkit.WantNoText(t, fmt.Sprint(labels(r.Groups)), "noise_choice_number")
			same(t, "shared", r.Shared["noise_choice_number"], "5")
			kind := ""
			for _, comparison := range r.Comparisons {
				kind += comparison.Kind
			}
			same(t, "comparison", kind, c.comparison)
		})
	}
}

func TestWhatDoesNotSplitAGroup(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, full)
	tb.play(model("m"), 1, zero, seed(1))
	tb.play(model("m"), 1, half, seed(2), func(log *transcripts.Transcript) {
		// The same options, as another program would write them.
		log.Scenario.Parts = slices.Clone(log.Scenario.Parts)
		part := &log.Scenario.Parts[0]
		part.Options = slices.Clone(part.Options)
		for i, option := range part.Options {
			var fields map[string]any
			testkit.Check(t, json.Unmarshal(option.Fields, &fields))
			part.Options[i].Fields, _ = json.MarshalIndent(fields, "", " ")
		}
	})
	// A newer traveller that judged no turn changes nothing.
	tb.play(model("m"), 2, half, func(t *transcripts.Transcript) {
		t.Resumes = []transcripts.Resume{{After: 1, User: transcripts.Actor{Name: "offline", Version: "2"}}, {After: 1, User: t.User}}
	})
	r := tb.report("")
	same(t, "labels", labels(r.Groups), []string{"m"})
	same(t, "episodes, scenarios, k, flagged", []int{r.Groups[0].Episodes, r.Groups[0].Scenarios, r.Groups[0].K, r.Totals.UserChanged}, []int{4, 2, 1, 0})
}

func TestOnlyTheSameContentIsPaired(t *testing.T) {
	tb := newTable(t)
	tb.play(model("a"), 1, full)
	tb.play(model("a"), 2, full)
	tb.play(model("b"), 1, half)
	tb.play(model("b"), 2, zero, reworded)
	r := tb.report("")
	same(t, "pairs", []any{len(r.Groups), r.Comparisons[0].Scenarios, r.Comparisons[0].Difference}, []any{2, 1, 0.5})
	testkit.WantText(t, fmt.Sprint(r.Notes), "1 scenario id came with more than one content")
}

func everyStanding(t *testing.T) *table {
	tb := newTable(t)
	m := model("m")
	tb.play(m, 1, midway, id("copied"))
	tb.play(m, 1, half, id("copied"))
	tb.play(m, 2, midway, errored, attempt(1))
	tb.play(m, 2, zero, attempt(1))
	tb.play(m, 2, full, attempt(1))
	tb.play(m, 2, full)
	tb.play(m, 3, midway, errored)
	tb.play(m, 4, midway)
	tb.play(m, 5, full, lastTurn(func(turn *transcripts.Turn) { turn.By = person("ana") }))
	tb.play(m, 6, full, func(t *transcripts.Transcript) { t.Excluded = "branch" })
	tb.play(m, 6, midway, func(t *transcripts.Transcript) { t.End = &transcripts.End{Forfeit: "no call"} })
	tb.play(model("unlucky"), 1, midway, errored)
	return tb
}

func TestEveryEpisodeIsAccountedFor(t *testing.T) {
	r := everyStanding(t).report("")
	g := r.Groups[0]
	same(t, "counts", g.Counts, Counts{
		Episodes: 3, Errors: 1, Unfinished: 1, Mixed: 1, Excluded: 1, Duplicates: 4, Forfeits: 1, ExcludedBy: map[string]int{"branch": 1},
	})
	// Of the reruns of scenario 2, the first to finish counts, though it scored least.
	near(t, "score", g.Score, (0.5+0+0.5)/3)
	near(t, "score with failures", g.ScoreWithFailures, 1./5)
	if unlucky := r.Groups[1]; unlucky.Score != nil || unlucky.ScoreWithFailures != nil || unlucky.Errors != 1 || len(r.Comparisons) > 0 {
		t.Errorf("a group with only failures has figures: %+v", unlucky)
	}
	same(t, "preamble", r.Preamble()[0],
		"12 files: 3 scored (1 forfeit), 2 errored, 1 unfinished, 1 mixed, 1 excluded (branch: 1), 4 duplicate, 0 repeated, 0 damaged.")
}

func TestOnlyAPersonsFirstTryCounts(t *testing.T) {
	tb := newTable(t)
	ana := person("ana")
	tb.play(ana, 1, zero)
	tb.play(ana, 1, full, seed(5))
	tb.play(ana, 1, full, tracked)
	tb.play(ana, 2, midway)
	tb.play(ana, 2, full)
	tb.play(ana, 3, "")
	tb.play(ana, 3, half, func(t *transcripts.Transcript) { t.Via = "json" })
	tb.play(model("m"), 4, full, lastTurn(func(turn *transcripts.Turn) { turn.By = ana }))
	tb.play(ana, 4, full)
	g := tb.report("").Groups[0]
	same(t, "player", g.Player, "ana")
	same(t, "counts", g.Counts, Counts{Episodes: 2, Unfinished: 1, Repeats: 4, ViaJSON: 1})
	near(t, "score", g.Score, 0.25)

	tb.play(person("bo"), 1, full)
	g = tb.report("").Groups[0]
	same(t, "pooled", []any{g.Player, g.People, g.Episodes}, []any{"human", 2, 3})
	same(t, "split", labels(tb.report("player").Groups), []string{"ana (view=blind)", "ana (view=tracked)", "bo (view=blind)", "m (view=blind)"})
}

func TestComparisonsArePairedAndOrdered(t *testing.T) {
	tb := newTable(t)
	tb.play(person("ana"), 1, full, tracked)
	tb.play(person("bo"), 1, half, tracked)
	tb.play(person("bo"), 2, half, tracked)
	tb.play(person("bo"), 3, zero, tracked)
	tb.play(person("bo"), 9, zero, tracked)
	tb.play(model("m"), 1, half)
	tb.play(model("m"), 2, zero, attempt(1))
	tb.play(model("m"), 2, half, attempt(2))
	tb.play(model("m"), 3, midway, errored)
	tb.play(model("m"), 4, full)
	tb.play(model("m"), 4, zero, turns(5))
	tb.play(transcripts.Actor{Kind: transcripts.Script, Name: "asker"}, 1, full)
	r := tb.report("")
	var got []string
	for _, c := range r.Comparisons {
		got = append(got, fmt.Sprint(c.Kind, " ", r.Groups[c.GroupA].Player, "-", r.Groups[c.GroupB].Player, " ", c.Scenarios, c.ScoreA, c.ScoreB, c.Difference, c.Failed, c.Differs, c.Setting))
	}
	same(t, "comparisons", got, []string{
		"human_gap m-human 2 0.375 0.625 -0.25 1 map[aids:[none full] view:[blind tracked]]",
		"human_gap asker-human 1 1 0.75 0.25 0 map[aids:[none full] view:[blind tracked]]",
		"agents m-asker 1 0.5 1 -0.5 0 map[]",
		"sweep m-m 1 1 0 1 0 map[]max_steps",
	})
	testkit.WantText(t, written(t, WriteTable, r), "[1] Not the same aids: A had none, and B had full.", "[2] Not the same view: A had blind, and B had tracked.", "[3] Leaves out 1 scenario")
}

func TestPairingRemovesTheScenariosSpread(t *testing.T) {
	tb := newTable(t)
	for i := range 100 {
		tb.play(model("a"), i, []string{zero, full}[i%2])
		tb.play(model("b"), i, []string{zero, full}[i%2])
	}
	r := tb.report("")
	score, difference := r.Groups[0].ScoreCI, r.Comparisons[0].DifferenceCI
	if score[0] > 0.43 || score[1] < 0.57 || difference[0] >= 0 || difference[0] < -0.04 || difference[1] != -difference[0] {
		t.Errorf("the score has %v, and the difference %v", score, difference)
	}
}

func TestOrderOfFilesChangesNothing(t *testing.T) {
	tb, random := everyStanding(t), seeded.New("order")
	for i := range 120 {
		player := seeded.Pick(random, []transcripts.Actor{model("m"), model("n"), person("ana"), person("bo"), person("cy")})
		edits := []edit{attempt(random.IntN(3)), seeded.Pick(random, []edit{seed(0), seed(0), reworded, tracked})}
		tb.play(player, i%12, seeded.Pick(random, []string{full, half, zero, midway}), edits...)
	}
	for _, by := range []string{"", "aspect", "player"} {
		first := tb.report(by)
		seeded.Shuffle(random, tb.episodes)
		again := tb.report(by)
		if written(t, WriteJSON, first) != written(t, WriteJSON, again) || written(t, WriteEpisodesCSV, first) != written(t, WriteEpisodesCSV, again) {
			t.Errorf("the report by %q changed with the order", by)
		}
	}
}

func TestEveryRuleIsAConditionAndAKey(t *testing.T) {
	var rules map[string]any
	encoded, _ := json.Marshal(env.DefaultSettings())
	testkit.Check(t, json.Unmarshal(encoded, &rules))
	tb := newTable(t)
	tb.play(model("m"), 1, full)
	for name, value := range rules {
		same(t, name, tb.report(name).Groups[0].Slice, value)
	}
}

func TestRulesThatATranscriptLacksAreStatedAndNotPooled(t *testing.T) {
	earlier := &transcripts.Transcript{Header: transcripts.Header{Scenario: testkit.Trip(t), Settings: env.DefaultSettings()}}
	usual := conditionsOf(earlier)
	earlier.Settings.MaxSubjects, earlier.Settings.Conversation = 0, false
	testkit.WantText(t, withoutDefaults(conditionsOf(earlier)), "max_subjects=0, conversation=false; other rules at their defaults")
	testkit.WantNoText(t, withoutDefaults(usual), "max_subjects", "conversation")
	if usual.key() == conditionsOf(earlier).key() {
		t.Error("they would be pooled")
	}
}
