package study

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"userbench/internal/batch"
	"userbench/internal/report"
	"userbench/internal/setup"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

func TestAnAgentRunBeforeTheFreezeIsPairedWithThePeople(t *testing.T) {
	s := newStudy(t, "seed = 5\n"+quick+"episodes = 2\n[scenarios]\ncount = 2\nenvs = ['travel22']")
	c, runs := must(s.Conditions()), t.TempDir()
	s.Setup.Config.Out, s.Setup.Config.Agent = runs, setup.AgentConfig{Name: "oracle"}
	plan := batch.Plan{Points: []batch.Point{{Setup: s.Setup}}, Suite: c, Scenarios: c.Entries, Study: c.ID, Attempts: 2, Concurrency: 1, Warn: func(string) {}}
	check(must(batch.New(plan)).Play(t.Context()))
	session, _ := enrol(s)
	finish(t, session, true, true)
	finish(t, session, true, false)
	check(session.Close())

	for _, path := range must(transcripts.Find(s.Dir, runs)) {
		if got := must(transcripts.Read(path)); got.Seed != 5 || got.Study != c.ID {
			t.Errorf("%s has seed %d and study %q", path, got.Seed, got.Study)
		}
	}
	r, _ := reportOn(t, s.Dir, runs)
	if len(r.Comparisons) != 1 || r.Comparisons[0].Kind != report.HumanGap || r.Comparisons[0].Scenarios != 2 || r.Comparisons[0].Difference != 0.5 {
		t.Errorf("got %+v", r.Comparisons)
	}
}

func TestAFrozenStudyNeedsNoData(t *testing.T) {
	data := filepath.Join(t.TempDir(), "trip.json")
	check(os.WriteFile(data, []byte(testkit.TripJSON), privateFile))
	s := newStudy(t, quick+"episodes = 1\n[scenarios]\ncount = 1\ndata = '"+data+"'")
	drawn := must(s.plan()).Scenarios[0]
	session, code := enrol(s)
	check(session.Close())
	check(os.Remove(data))
	session = must(must(Open(s.Dir, &setup.Config{})).SignIn(code))
	defer func() { check(session.Close()) }()
	if got := open(session).Transcript().Scenario; !reflect.DeepEqual(got, drawn) {
		t.Errorf("got %+v; want %+v", got, drawn)
	}
}
