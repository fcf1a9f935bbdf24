package batch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"userbench/internal/report"
	"userbench/internal/testkit"
)

// changed is a batch whose plan has been edited.
func (b bench) changed(edit func(*Plan), count int, settings ...string) *Batch {
	plan := b.batch(count, settings...).plan
	edit(&plan)
	made, err := New(plan)
	testkit.Check(b, err)
	return made
}

func (b bench) onlyGroup() *report.Group {
	b.Helper()
	episodes, _, err := report.Load(b.Context(), b.out)
	testkit.Check(b, err)
	r, err := report.Build(episodes, nil, report.Options{})
	testkit.Check(b, err)
	if len(r.Groups) != 1 {
		b.Fatalf("%d groups", len(r.Groups))
	}
	return r.Groups[0]
}

func (b bench) otherServer() *testkit.ModelServer {
	return testkit.NewModelFunc(b.T, func(testkit.ModelRequest) testkit.ModelReply { return question })
}

func TestAnotherAddressStopsTheRunUntilItIsConfirmed(t *testing.T) {
	for _, key := range []string{"agent.base_url=", "user.base_url="} {
		t.Run(key, func(t *testing.T) {
			search := testkit.ModelReply{Arguments: `{"thought":"t","choice":"answer","content":"F1"}`}
			answer := func(testkit.ModelRequest) testkit.ModelReply { return search }
			b := newBench(t, answer)
			other := testkit.NewModelFunc(t, answer)
			first := []string{"max_steps=1", "user.name=traveller", "user.base_url=" + b.server.URL}
			second := append(first[:3:3], key+other.URL)
			b.play(1, first...)
			err := b.batch(2, second...).Play(t.Context())
			if calls := len(b.server.Requests()) + len(other.Requests()); !errors.Is(err, ErrOtherServer) || calls != 1 {
				t.Fatalf("%d calls, %v", calls, err)
			}
			testkit.WantText(t, err.Error(), "--save-name", "--server-moved")
			testkit.Check(t, b.changed(func(p *Plan) { p.ServerMoved = true }, 2, second...).Play(t.Context()))
			b.play(3, second...)
			if g := b.onlyGroup(); g.Episodes != 3 {
				t.Errorf("%+v", g.Counts)
			}
		})
	}
}

func TestAnAddressThatGaveNothingBindsNothing(t *testing.T) {
	b := newBench(t, func(testkit.ModelRequest) testkit.ModelReply { return testkit.ModelError(401, "bad key") })
	if b.batch(2).Play(t.Context()) == nil {
		t.Fatal("the first run went through")
	}
	b.play(2, "agent.base_url="+b.otherServer().URL)
	if g := b.onlyGroup(); g.Episodes != 2 || g.Errors+g.Unfinished != 0 {
		t.Errorf("%+v", g.Counts)
	}
}

func TestAShardThatHasOnlyJustStartedBindsTheAddress(t *testing.T) {
	b := newBench(t, nil)
	first := b.batch(1)
	testkit.Check(t, first.Claim(t.Context()))
	defer first.release()
	if err := b.batch(1, "agent.base_url="+b.otherServer().URL).Play(t.Context()); !errors.Is(err, ErrOtherServer) {
		t.Errorf("got %v", err)
	}
}

func TestShardsOnNamedServersAreOneRun(t *testing.T) {
	b := newBench(t, nil)
	for i, host := range []string{"a", "b"} {
		shard := func(p *Plan) { p.ServerName, p.Scenarios = "cluster", p.Scenarios[i:i+1] }
		made := b.changed(shard, 2, "out="+filepath.Join(b.out, host), "agent.base_url="+b.otherServer().URL)
		testkit.Check(t, made.Play(t.Context()))
	}
	if g := b.onlyGroup(); g.Episodes != 2 {
		t.Errorf("%+v", g.Counts)
	}
}

func TestForfeitsAreReplayedOnlyOnRequestAndKept(t *testing.T) {
	var mended atomic.Bool
	b := newBench(t, func(testkit.ModelRequest) testkit.ModelReply {
		if mended.Load() {
			return question
		}
		return testkit.ModelReply{Text: "I would rather chat."}
	})
	path := b.play(2, "agent.reprompts=0").jobs[0].path()
	forfeited := read(t, path)
	mended.Store(true)
	b.want(b.play(3, "agent.reprompts=0"), 3, 0, 2+turnsEach)
	testkit.Check(t, b.changed(func(p *Plan) { p.ReplayForfeits = true }, 3, "agent.reprompts=0").Play(t.Context()))
	again := b.play(3, "agent.reprompts=0")
	b.want(again, 3, 0, 2+3*turnsEach)
	own, err := again.Report(t.Context())
	testkit.Check(t, err)
	for _, g := range []*report.Group{b.onlyGroup(), own.Groups[0]} {
		if g.Episodes != 3 || g.Forfeits != 0 || g.Replayed != 2 || g.Excluded != 2 || read(t, path) != forfeited {
			t.Errorf("%+v, %+v", g.Counts, g.Forfeiture)
		}
	}
}

func TestARunReplacesOnlyWhatItWrote(t *testing.T) {
	b := newBench(t, nil)
	write := func(count int, settings ...string) ([]string, error) {
		made := b.play(count, settings...)
		paths, _, err := made.WriteLegacy(t.Context(), made.Runs[0], b.out, "x", []int{1})
		return paths, err
	}
	_, err := write(1)
	testkit.Check(t, err)
	paths, err := write(2)
	testkit.Check(t, err)
	refused := func(settings ...string) {
		t.Helper()
		before := read(t, paths[0]) + read(t, paths[1])
		beside, err := write(2, settings...)
		if !errors.Is(err, ErrNotOurs) || read(t, paths[0])+read(t, paths[1]) != before || !strings.Contains(read(t, beside[0]), "micro_avg") {
			t.Errorf("%v, %v", beside, err)
		}
	}
	refused("max_steps=2")
	manifest := filepath.Join(b.batch(1).Runs[0].Dir, manifestName)
	for _, path := range []string{paths[0], manifest} {
		testkit.Check(t, os.WriteFile(path, []byte("my notes"), 0o644))
	}
	refused()
	testkit.WantText(t, read(t, manifest), "my notes")
}
