package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"userbench/env"
	"userbench/internal/seeded"
	"userbench/internal/setup"
	"userbench/scenarios"
)

const quick = "[people]\npractice = 0\nask_reason = false\n"

func spread(p *plan, coverage map[string]int) int {
	var counts []int
	for _, scenario := range p.Scenarios {
		counts = append(counts, coverage[scenario.ID])
	}
	return slices.Max(counts) - slices.Min(counts)
}

// People take turns in a random order, and some drop out, which frees what they held.
func TestEachAssignmentIsTheLeastCoveredThatThePersonCanTake(t *testing.T) {
	s := newStudy(t, "")
	whole := must(s.plan())
	for seed := range 200 {
		r := seeded.New(seed)
		p := &plan{Scenarios: whole.Scenarios[:1+r.IntN(24)]}
		s.Settings.People.Episodes = 1 + r.IntN(len(p.Scenarios))
		var active []*person
		for i := range 1 + r.IntN(12) {
			active = append(active, &person{Pseudonym: fmt.Sprint(seed, "-", i)})
		}
		coverage := map[string]int{}
		for len(active) > 0 {
			i := r.IntN(len(active))
			who := active[i]
			had := func(id string) bool { return slices.Contains(who.Assigned, assignment{Scenario: id}) }
			id := s.next(p, who, coverage)
			if had(id) || slices.ContainsFunc(p.Scenarios, func(other *scenarios.Scenario) bool { return !had(other.ID) && coverage[other.ID] < coverage[id] }) {
				t.Fatalf("seed %d: %s after %v, with coverage %v", seed, id, who.Assigned, coverage)
			}
			who.Assigned = append(who.Assigned, assignment{Scenario: id})
			dropsOut := r.IntN(10) == 0
			if !dropsOut {
				coverage[id]++
			}
			if dropsOut || len(who.Assigned) == s.Settings.People.Episodes {
				active = slices.Delete(active, i, i+1)
			}
		}
	}
}

func TestTiersAreBalancedInARandomOrder(t *testing.T) {
	s := newStudy(t, "")
	p := must(s.plan())
	first := map[string]int{}
	for i := range 300 {
		who, tiers := &person{Pseudonym: fmt.Sprint(i)}, map[string]int{}
		for range 4 {
			who.Assigned = append(who.Assigned, assignment{Scenario: s.next(p, who, nil)})
			tiers[scenarios.Tier(p.scenario(who.Assigned[len(who.Assigned)-1].Scenario).Env)]++
		}
		if len(tiers) != 3 || tiers["easy"] != 1 {
			t.Fatalf("person %d got %v", i, tiers)
		}
		first[scenarios.Tier(p.scenario(who.Assigned[0].Scenario).Env)]++
	}
	if len(first) != 3 || slices.Min(slices.Collect(maps.Values(first))) < 50 {
		t.Errorf("first episodes were %v", first)
	}
}

// Each Study value has only the file locks in common with the others, as a process would.
func TestManyPeopleAtOnce(t *testing.T) {
	const people, stayers = 30, 24
	dir := newStudy(t, quick+"episodes = 2\n[scenarios]\ncount = 12\nenvs = ['travel22']").Dir
	var processes []*Study
	for range 3 {
		processes = append(processes, must(Open(dir, &setup.Config{})))
	}
	var group sync.WaitGroup
	for i, code := range must(processes[0].Invite(people)) {
		group.Go(func() {
			session := must(processes[i%3].SignIn(code))
			check(session.Consent(true))
			check(session.Begin())
			step(t, open(session), env.Search, "a hotel")
			if check(session.Close()); i >= stayers {
				return
			}
			session = must(processes[(i+1)%3].SignIn(code))
			finish(t, session, false, true)
			finish(t, session, true, true)
			check(session.Close())
		})
	}
	group.Wait()
	s := processes[0]
	l, st := must(s.read()), must(s.Status(t.Context()))
	for _, who := range l.People {
		if len(who.Assigned) > 2 || len(who.Assigned) == 2 && who.Assigned[0].Scenario == who.Assigned[1].Scenario {
			t.Errorf("%s got %v", who.Pseudonym, who.Assigned)
		}
	}
	// It can reach 2, when the one scenario that lags is one that the person has had.
	if coverage := s.coverage(l); spread(must(s.plan()), coverage) > 2 {
		t.Errorf("coverage is %v", coverage)
	}
	if st.Episodes.Finished != 2*stayers || st.Episodes.InProgress != people-stayers || st.With.Episodes != 2*stayers || len(st.Damaged) > 0 {
		t.Errorf("got %+v, with %d scored and %v", st.Episodes, st.With.Episodes, st.Damaged)
	}
}

func TestOneOfAHundredSignInsGetsTheSession(t *testing.T) {
	s := newStudy(t, "")
	code := must(s.Invite(1))[0]
	var group sync.WaitGroup
	var refused atomic.Int32
	for range 100 {
		group.Go(func() {
			if session, err := s.SignIn(code); errors.Is(err, ErrSignedInElsewhere) {
				refused.Add(1)
			} else {
				t.Cleanup(func() { check(session.Close()) })
			}
		})
	}
	if group.Wait(); refused.Load() != 99 {
		t.Errorf("%d were refused", refused.Load())
	}
}

func TestAnAbandonedEpisodeFreesItsScenarioAndCanBeFinished(t *testing.T) {
	s := newStudy(t, quick+"episodes = 1\n[scenarios]\ncount = 2")
	leaver, _ := enrol(s)
	stayer, _ := enrol(s)
	late, _ := enrol(s)
	defer func() { check(errors.Join(leaver.Close(), stayer.Close(), late.Close())) }()
	left := open(leaver).Transcript().Scenario.ID
	// The ledger is not told that this one is finished, as after a crash.
	finish(t, stayer, true, true)
	s.now = func() time.Time { return time.Now().Add(61 * time.Minute) }
	if got := must(s.Status(t.Context())).Episodes; got.Abandoned != 1 || got.Finished != 1 || got.InProgress != 0 {
		t.Errorf("got %+v", got)
	}
	if got := open(late).Transcript().Scenario.ID; got != left {
		t.Errorf("got %s, with %s uncovered", got, left)
	}
	finish(t, leaver, true, true)
	if coverage := s.coverage(must(s.read())); coverage[left] != 2 || must(leaver.Stage()).Step != Finished {
		t.Errorf("coverage is %v", coverage)
	}
}
