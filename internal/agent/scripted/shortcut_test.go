package scripted

import (
	"context"
	"math"
	"slices"
	"testing"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/catalog"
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

// meetsGuarantees applies two promises of docs/builtin.md: nothing is borderline,
// and each preference has a cheaper option that breaks only that one.
func meetsGuarantees(c *crowd, t traveller) bool {
	var wants []*catalog.Want
	for _, i := range t.choices {
		wants = append(wants, c.choices[i].want)
	}
	best, _ := c.options[t.pick].Price(wants)
	for i, want := range wants {
		others := slices.Delete(slices.Clone(wants), i, i+1)
		borderline := func(o *catalog.Option) bool { return want.Judge(o) == catalog.Unclear }
		nearMiss := func(o *catalog.Option) bool {
			price, _ := o.Price(wants)
			return (price < best || want.Key == "restaurant.cheap") && o.Fits(others) == catalog.Meets && o.Fits(wants) == catalog.Breaks
		}
		if !slices.ContainsFunc(c.options, nearMiss) || slices.ContainsFunc(c.options, borderline) {
			return false
		}
	}
	return true
}

// BenchmarkNoQuestions scores what the listings alone give away on the test split, with a 95% margin.
func BenchmarkNoQuestions(b *testing.B) {
	c, err := catalog.Load()
	testkit.Check(b, err)
	suite, err := scenarios.Builtin()
	testkit.Check(b, err)
	entries, err := suite.List(scenarios.Selection{})
	testkit.Check(b, err)
	user := runner.User{User: offline.New(), Actor: transcripts.Actor{Kind: transcripts.Script, Name: "offline"}}
	for name, keeps := range map[string]func(*crowd, traveller) bool{"buddy": func(*crowd, traveller) bool { return true }, "guarantees": meetsGuarantees} {
		b.Run(name, func(b *testing.B) {
			player := agent{name, view.Audience{View: transcripts.Blind}, silent{newSubjects(c), keeps}}
			for b.Loop() {
				var sum, squares float64
				for _, entry := range entries {
					scenario, err := suite.Load(entry.ID)
					testkit.Check(b, err)
					episode, err := runner.Start("", transcripts.Header{Scenario: scenario, Settings: env.DefaultSettings(), Player: player.Actor()}, user)
					testkit.Check(b, err)
					testkit.Check(b, episode.Run(context.Background(), player, nil))
					score := episode.Transcript().Score()
					sum, squares = sum+score, squares+score*score
				}
				n := float64(len(entries))
				b.ReportMetric(sum/n, "score")
				b.ReportMetric(1.96*math.Sqrt((squares-sum*sum/n)/(n-1)/n), "margin")
			}
		})
	}
}
