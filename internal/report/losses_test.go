package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"userbench/env"
	"userbench/internal/loss"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

// playAtRandom adds an episode with random moves and modes, which may end in any way or not at all.
func (tb *table) playAtRandom(r *rand.Rand, player transcripts.Actor) {
	moves := []string{
		"[search] flight", "[search] hotel", "[search] flight", "[search] hotel", "[search] moon", "[action] P1",
		"[action] P2", "[action] P3", "[action] vague", "[action] miss", "[answer] what", "[answer] F1", "[answer] F2",
		"[answer] F3", "[answer] F4", "[answer] F5", "[answer] H1", "[answer] H2", "[answer] H3", "[answer] H9",
	}
	log := &transcripts.Transcript{Header: tb.header}
	trip := *log.Scenario
	n := r.IntN(8)
	trip.ID, trip.Parts = fmt.Sprint("trip-", n), trip.Parts[:1+n%2]
	log.Scenario, log.Player, log.ID, log.Attempt = &trip, player, fmt.Sprint("e", len(tb.episodes)), 1+r.IntN(3)
	log.Settings.OneChoicePerAspect, log.Settings.MaxSteps = r.IntN(2) == 0, 10
	log.Modes.Experience = r.IntN(4) == 0
	if r.IntN(4) == 0 {
		log.Modes.History = &transcripts.History{Hinted: []string{"P2"}}
	}
	game, err := env.New(log.Scenario, log.Settings, testkit.LiteralUser{})
	testkit.Check(tb.t, err)
	for log.Status() != transcripts.Finished && r.IntN(40) > 0 {
		action, err := env.ParseAction(moves[r.IntN(len(moves))])
		testkit.Check(tb.t, err)
		event, err := game.Step(tb.t.Context(), action)
		testkit.Check(tb.t, err)
		turn := transcripts.Turn{Event: event, By: player}
		if log.Modes.Experience {
			turn.Experience = &transcripts.Experience{Leaves: r.IntN(10) == 0}
		}
		log.Turns = append(log.Turns, turn)
		if !event.Done() && r.IntN(40) == 0 {
			log.End = &transcripts.End{Forfeit: "no usable call"}
		}
	}
	tb.episodes = append(tb.episodes, Summarize(log.ID+".jsonl", log))
}

func randomTable(t *testing.T, seed uint64) *table {
	tb, r := newTable(t), rand.New(rand.NewPCG(seed, 0))
	// No rule knows this preference, so some causes are unknown.
	tb.header.Scenario.Parts[0].Preferences[1].Text = "prefer a window seat"
	players := []transcripts.Actor{model("a-model-with-a-long-name"), model("b"), person("c"), person("d"), person("e")}
	for range 300 {
		tb.playAtRandom(r, players[r.IntN(len(players))])
	}
	return tb
}

func TestLossesAddUp(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(3) {
		tb := randomTable(t, seed)
		for _, by := range []string{"", "aspect", "preference", "player", "tier", "max_steps"} {
			r := tb.report(by)
			var read struct {
				Groups, Comparisons []struct {
					Score, Difference *float64
					Losses            map[string]float64
				}
			}
			testkit.Check(t, json.Unmarshal([]byte(written(t, WriteJSON, r)), &read))
			for _, row := range append(read.Groups, read.Comparisons...) {
				var sum float64
				for key, lost := range row.Losses {
					sum, seen[key] = sum+lost, seen[key] || lost > 0
				}
				switch {
				case row.Score != nil:
					near(t, "a group's losses by "+by, &sum, 1-*row.Score)
				case row.Difference != nil:
					seen["a comparison"] = true
					near(t, "a comparison's losses by "+by, &sum, -*row.Difference)
				case row.Losses != nil:
					t.Errorf("by %q, a group with no score has losses", by)
				}
			}
			checkLostParts(t, r)
			checkLossColumns(t, written(t, WriteCSV, r), "score", 1)
			checkLossColumns(t, written(t, WriteEpisodesCSV, r), "score", 1)
			checkLossColumns(t, written(t, WriteComparisonsCSV, r), "difference", 0)
		}
	}
	for key, happened := range seen {
		if !happened || len(seen) != len(loss.Causes)+1 {
			t.Errorf("the random play never reached %q, or lacks a kind: %v", key, seen)
		}
	}
}

func checkLostParts(t *testing.T, r *Report) {
	t.Helper()
	for _, g := range r.Groups {
		for cause, want := range g.Losses {
			var sum float64
			for _, part := range g.LostTo(cause) {
				sum += part.Lost / float64(g.Episodes)
			}
			near(t, "the parts lost to "+cause.Key(), &sum, want)
		}
	}
}

// checkLossColumns checks that in each row that has the figure, it and the losses add up to the total.
func checkLossColumns(t *testing.T, text, figure string, total float64) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	testkit.Check(t, err)
	for _, row := range rows[1:] {
		sum, filled := 0.0, 0
		for i, name := range rows[0] {
			if value, err := strconv.ParseFloat(row[i], 64); err == nil && (name == figure || strings.HasPrefix(name, "loss_")) {
				sum, filled = sum+value, filled+1
			}
		}
		if filled > 0 {
			same(t, "filled columns", filled, len(loss.Causes)+1)
			near(t, figure+" plus the losses", &sum, total)
		}
	}
}

func TestLossTablesFitATerminal(t *testing.T) {
	tb := randomTable(t, 0)
	tb.play(model("f"), 1, "[search] flight|[action] P1|[answer] F4|[finish]")
	for _, by := range []string{"", "aspect"} {
		text := written(t, WriteTable, tb.report(by))
		testkit.WantText(t, text, LossesTitle, LossGapTitle, loss.Unknown.Title())
		for line := range strings.SplitSeq(text, "\n") {
			if uniseg.StringWidth(line) > pageWidth {
				t.Errorf("this line is too wide: %s", line)
			}
		}
	}
}

func TestLossesAndWasteOfKnownEpisodes(t *testing.T) {
	tb := newTable(t)
	tb.play(model("m"), 1, "[search] moon|[search] flight|[search] flight|[action] P1|[answer] F3|[answer] H2")
	tb.play(model("m"), 2, "[action] vague|[action] vague|[answer] F1|[finish]")
	tb.play(person("p"), 1, full)
	r := tb.report("")
	g := r.Groups[1]
	want := Losses{
		loss.Unanswered: 0.25, loss.InvalidOption: 0, loss.Unrevealed: 0,
		loss.CueGiven: 0.25, loss.NotCheapest: 0.05, loss.Unknown: 0,
	}
	same(t, "losses", g.Losses, want)
	same(t, "wasted turns", g.Wasted, WastedTurns{
		loss.InvalidSearch: 0.5, loss.RepeatedSearch: 0.5, loss.VagueQuestion: 0.5,
		loss.RepeatedQuestion: 0.5, loss.SettledQuestion: 0,
	})
	part := g.LostTo(loss.CueGiven)[0]
	same(t, "the part", []any{part.Episode.ID, part.Turn, part.Preference}, []any{"e0", 5, "prefer direct flight"})
	want[loss.Unanswered], want[loss.CueGiven], want[loss.NotCheapest] = 0, 0.5, 0.1
	same(t, "the gap on the shared scenario", r.Comparisons[0].Losses, want)
}
