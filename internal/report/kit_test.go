package report

import (
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"userbench/env"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

func model(name string) transcripts.Actor {
	return transcripts.Actor{Kind: transcripts.Model, Name: name}
}
func person(name string) transcripts.Actor {
	return transcripts.Actor{Kind: transcripts.Human, Name: name}
}

// table plays episodes of testkit's trip through the real rules, each starting after the one before.
type table struct {
	t        *testing.T
	header   transcripts.Header
	episodes []Episode
}

func newTable(t *testing.T) *table {
	return &table{t: t, header: transcripts.Header{
		View: transcripts.Blind, Settings: env.DefaultSettings(), Scenario: testkit.Trip(t),
		User: transcripts.Actor{Kind: transcripts.Script, Name: "offline", Version: "1"},
	}}
}

// These play the trip to a known score.
const (
	full   = "[answer] F1|[answer] H1"
	half   = "[answer] F1|[answer] H3"
	zero   = "[answer] F3|[answer] H3"
	midway = "[answer] F1"
)

type edit = func(*transcripts.Transcript)

// play makes each edit twice: before play for the header's sake, and after it for the records'.
func (tb *table) play(player transcripts.Actor, scenario int, steps string, edits ...edit) {
	tb.t.Helper()
	log := &transcripts.Transcript{Header: tb.header}
	trip := *log.Scenario
	trip.ID = fmt.Sprint("trip-", scenario)
	log.Scenario, log.Player, log.ID, log.Started = &trip, player, fmt.Sprint("e", len(tb.episodes)), time.Unix(int64(len(tb.episodes)), 0)
	for _, change := range edits {
		change(log)
	}
	if log.Instructions == "" {
		log.Instructions = env.Instructions(log.Scenario, log.Settings)
	}
	game, err := env.New(log.Scenario, log.Settings, testkit.LiteralUser{})
	testkit.Check(tb.t, err)
	for step := range strings.FieldsFuncSeq(steps, func(r rune) bool { return r == '|' }) {
		action, err := env.ParseAction(step)
		testkit.Check(tb.t, err)
		event, err := game.Step(tb.t.Context(), action)
		testkit.Check(tb.t, err)
		log.Turns = append(log.Turns, transcripts.Turn{Event: event, By: log.Player, ThinkMS: 400, ReplyMS: 100})
	}
	for _, change := range edits {
		change(log)
	}
	tb.episodes = append(tb.episodes, Summarize(log.ID+".jsonl", log))
}

func (tb *table) report(by string) *Report {
	tb.t.Helper()
	r, err := Build(tb.episodes, nil, Options{By: by, Resamples: 400})
	testkit.Check(tb.t, err)
	return r
}

func attempt(n int) edit { return func(t *transcripts.Transcript) { t.Attempt = n } }
func seed(n int64) edit  { return func(t *transcripts.Transcript) { t.Seed = n } }
func turns(n int) edit   { return func(t *transcripts.Transcript) { t.Settings.MaxSteps = n } }
func id(id string) edit  { return func(t *transcripts.Transcript) { t.ID = id } }

func tracked(t *transcripts.Transcript) { t.View = transcripts.Tracked }
func errored(t *transcripts.Transcript) { t.Failures = []transcripts.Failure{{After: len(t.Turns)}} }

func lastTurn(change func(*transcripts.Turn)) edit {
	return func(t *transcripts.Transcript) {
		if len(t.Turns) > 0 {
			change(&t.Turns[len(t.Turns)-1])
		}
	}
}

func near(t *testing.T, name string, got *float64, want float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is absent; want %v", name, want)
	} else if math.Abs(*got-want) > 1e-9 {
		t.Errorf("%s is %v; want %v", name, *got, want)
	}
}

func same(t *testing.T, name string, got, want any) {
	t.Helper()
	if fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
	}
}

func written(t testing.TB, write func(io.Writer, *Report) error, r *Report) string {
	t.Helper()
	var out strings.Builder
	testkit.Check(t, write(&out, r))
	return out.String()
}

func labels(groups []*Group) []string {
	var all []string
	for _, g := range groups {
		all = append(all, g.Label)
	}
	return all
}
