package serve

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"userbench/internal/report"
	"userbench/internal/testkit"
)

var right, wrong = []string{"F1", "H1"}, []string{"F3", "H3"}

// pick pauses before each answer, since transcripts keep time in milliseconds.
func (r *rig) pick(episode string, options ...string) string {
	r.t.Helper()
	for _, option := range options {
		time.Sleep(5 * time.Millisecond)
		r.step(episode, "[answer] "+option).is(200)
	}
	return episode
}

func (r *rig) drop(episode string) { r.call("DELETE", episode, "").is(204) }

func reportOf(t *testing.T, rigs ...*rig) *report.Report {
	var episodes []report.Episode
	for _, r := range rigs {
		for _, log := range r.recorded() {
			episodes = append(episodes, report.Summarize("", log))
		}
	}
	built, err := report.Build(episodes, nil, report.Options{})
	testkit.Check(t, err)
	return built
}

// tally gives the score of each group that has one, then the scored and repeated episodes.
func tally(r *report.Report) string {
	var scores []string
	for _, g := range r.Groups {
		if g.Score != nil {
			scores = append(scores, fmt.Sprintf("%.2f", *g.Score))
		}
	}
	return fmt.Sprint(scores, r.Totals.Episodes, r.Totals.Repeats)
}

func TestNoRetryRaisesAScore(t *testing.T) {
	const three, easier = `{"attempts":3}`, `{"settings":{"one_choice_per_aspect":false}}`
	for name, c := range map[string]struct {
		want string
		play func(r, restarted, open *rig)
	}{
		"again":            {"[0.00] 1 1", func(r, _, _ *rig) { r.pick(r.start(""), wrong...); r.pick(r.start(""), right...) }},
		"another seed":     {"[0.00] 1 1", func(r, _, _ *rig) { r.pick(r.start(""), wrong...); r.pick(r.start(`{"seed":9}`), right...) }},
		"other rules":      {"[0.50] 1 1", func(r, _, _ *rig) { r.pick(r.start(easier), "F3", "F1"); r.pick(r.start(""), right...) }},
		"another server":   {"[0.00] 1 1", func(r, next, _ *rig) { r.pick(r.start(""), wrong...); next.pick(next.start(""), right...) }},
		"deleted":          {"[0.00] 1 1", func(r, _, _ *rig) { r.drop(r.pick(r.start(""), "F3")); r.pick(r.start(""), right...) }},
		"abandoned":        {"[0.50] 1 0", func(r, _, _ *rig) { r.pick(r.start(""), "F1") }},
		"worse afterwards": {"[1.00] 1 1", func(r, _, _ *rig) { r.pick(r.start(""), right...); r.pick(r.start(easier), wrong...) }},
		"only opened":      {"[1.00] 1 0", func(r, _, _ *rig) { r.drop(r.start("")); r.pick(r.start(""), right...) }},
		"made to fail":     {"[0.00] 1 0", func(r, _, _ *rig) { r.step(r.pick(r.start(""), "F3"), "[action] fail").is(502) }},
		"a real failure":   {"[] 0 0", func(r, _, _ *rig) { r.step(r.pick(r.start(""), "F1"), "[action] fail").is(502) }},
		"probed alongside": {"[0.00] 1 1", func(r, next, _ *rig) {
			first := r.pick(r.start(""), "F1")
			next.pick(next.start(""), "H3")
			r.pick(first, "H1")
		}},
		"probed alongside under other rules": {"[0.00] 1 1", func(r, _, _ *rig) {
			first := r.pick(r.start(""), "F1")
			r.pick(r.start(easier), "H3", "H1", "F1")
			r.pick(first, "H1")
		}},
		"open view first": {"[0.00] 1 1", func(r, _, open *rig) {
			open.drop(open.start(""))
			time.Sleep(5 * time.Millisecond)
			r.pick(r.start(""), right...)
		}},
		"open view alongside": {"[0.00] 1 1", func(r, _, open *rig) {
			first := r.pick(r.start(""), "F1")
			open.drop(open.start(""))
			r.pick(first, "H1")
		}},
		"open view twice": {"[1.00] 1 1", func(_, _, open *rig) { open.drop(open.start("")); open.pick(open.start(""), right...) }},
		"declared late":   {"[0.00] 1 1", func(r, _, _ *rig) { r.pick(r.start(""), wrong...); r.pick(r.start(three), right...) }},
		"declared, with one deleted and one too many": {"[0.33] 3 1", func(r, _, _ *rig) {
			r.drop(r.pick(r.start(three), "F3"))
			for _, picks := range [][]string{wrong, right, right} {
				r.pick(r.start(three), picks...)
			}
		}},
		"declared but for the bad one": {"[0.67] 3 0", func(r, _, _ *rig) {
			r.pick(r.start(three), right...)
			r.pick(r.start(""), wrong...)
			r.pick(r.start(three), right...)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			const named = "serve.player=mine"
			r, restarted, open := tripRig(t, named), tripRig(t, named), tripRig(t, named, "serve.view=open")
			c.play(r, restarted, open)
			if got := tally(reportOf(t, r, restarted, open)); got != c.want {
				t.Errorf("scores, scored and repeats are %s; want %s", got, c.want)
			}
		})
	}
}

func TestUnnamedAgentsAreKeptApartAndTheLaterIsFlagged(t *testing.T) {
	r, restarted := tripRig(t), tripRig(t)
	r.pick(r.start(""), wrong...)
	r.pick(r.start(""), right...)
	restarted.pick(restarted.start(""), right...)
	r.pick("/v1/episodes/"+r.call("POST", "/v1/episodes", "", "User-Agent", "another").Get("id").String(), right...)
	r.pick(r.start(`{"player":"renamed"}`), right...)
	built := reportOf(t, r, restarted)
	if len(built.Groups) != 4 || built.Totals.Episodes != 4 || built.Totals.Repeats != 1 {
		t.Fatalf("%d groups: %s", len(built.Groups), tally(built))
	}
	notes := strings.Join(built.TryNotes(), "\n")
	for _, g := range built.Groups {
		if flagged := strings.Contains(notes, g.Label+" played 1 scenario that another"); flagged != (*g.Score == 1) {
			t.Errorf("%s scored %v, and the notes are:\n%s", g.Label, *g.Score, notes)
		}
	}
}
