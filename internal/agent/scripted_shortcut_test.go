package agent

import (
	"context"
	"math"
	"slices"
	"testing"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// silent is buddy with no questions. It answers for the simulated travellers that it keeps.
type silent struct {
	*subjects
	keeps func(*crowd, traveller) bool
}

func (silent) ask(runner.Prompt) (runner.Move, bool) { return runner.Move{}, false }

func (s silent) answer(p runner.Prompt, part *view.Part) (runner.Move, bool) {
	k := s.recall(p)
	c := simulate(k, p, part, true)
	c.travellers = slices.DeleteFunc(c.travellers, func(t traveller) bool { return !s.keeps(c, t) })
	return (&plan{knowledge: k, crowds: []*crowd{c}}).answer(p, part)
}

// meetsGuarantees applies two promises of docs/scenarios.md: nothing is borderline,
// and each preference has a cheaper option that breaks only that one.
func meetsGuarantees(c *crowd, t traveller) bool {
	var wants []*domain.Want
	for _, i := range t.choices {
		wants = append(wants, c.choices[i].want)
	}
	best, _ := c.options[t.pick].Price(wants)
	for i, want := range wants {
		others := slices.Delete(slices.Clone(wants), i, i+1)
		borderline := func(o *domain.Option) bool { return want.Judge(o) == domain.Unclear }
		nearMiss := func(o *domain.Option) bool {
			price, _ := o.Price(wants)
			return (price < best || want.Key == "restaurant.cheap") && o.Fits(others) == domain.Meets && o.Fits(wants) == domain.Breaks
		}
		if !slices.ContainsFunc(c.options, nearMiss) || slices.ContainsFunc(c.options, borderline) {
			return false
		}
	}
	return true
}

// silentScore is what the listings alone give away on the test split, with a 95% margin.
func silentScore(tb testing.TB, keeps func(*crowd, traveller) bool) (mean, margin float64) {
	tb.Helper()
	c, err := domain.Open("")
	testkit.Check(tb, err)
	suite, err := scenarios.Builtin()
	testkit.Check(tb, err)
	entries, err := suite.List(scenarios.Selection{})
	testkit.Check(tb, err)
	user := runner.User{User: offline.New(), Actor: transcripts.Actor{Kind: transcripts.Script, Name: "offline"}}
	player := script{"silent", view.Audience{View: transcripts.Blind}, silent{newSubjects(c), keeps}}
	var sum, squares float64
	for _, entry := range entries {
		scenario, err := suite.Load(entry.ID)
		testkit.Check(tb, err)
		episode, err := runner.Start("", transcripts.Header{Scenario: scenario, Settings: env.DefaultSettings(), Player: player.Actor()}, user)
		testkit.Check(tb, err)
		testkit.Check(tb, episode.Run(context.Background(), player, nil))
		score := episode.Transcript().Score()
		sum, squares = sum+score, squares+score*score
	}
	n := float64(len(entries))
	return sum / n, 1.96 * math.Sqrt((squares-sum*sum/n)/(n-1)/n)
}

func TestGuaranteesAreNoShortcut(t *testing.T) {
	const limit = 0.30
	t.Parallel()
	if score, _ := silentScore(t, meetsGuarantees); score > limit {
		t.Errorf("working back from the guarantees scores %.3f without asking anything; the limit is %.2f", score, limit)
	}
}

func BenchmarkNoQuestions(b *testing.B) {
	for name, keeps := range map[string]func(*crowd, traveller) bool{"buddy": func(*crowd, traveller) bool { return true }, "guarantees": meetsGuarantees} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				score, margin := silentScore(b, keeps)
				b.ReportMetric(score, "score")
				b.ReportMetric(margin, "margin")
			}
		})
	}
}
