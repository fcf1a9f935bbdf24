package batch

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"userbench/internal/report"
	"userbench/internal/setup"
	"userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

const turnsEach = 3

var question = testkit.ModelReply{Arguments: `{"thought":"t","choice":"action","content":"Hello"}`, Input: 90, Output: 10}

// bench is a model on a mock server, and a folder for its runs.
type bench struct {
	*testing.T
	out    string
	server *testkit.ModelServer
}

func newBench(t *testing.T, answer func(testkit.ModelRequest) testkit.ModelReply) bench {
	t.Parallel()
	if answer == nil {
		answer = func(testkit.ModelRequest) testkit.ModelReply { return question }
	}
	return bench{t, t.TempDir(), testkit.NewModelFunc(t, answer)}
}

// batch takes settings as KEY=VALUE.
func (b bench) batch(count int, settings ...string) *Batch {
	defaults, err := os.ReadFile("../../config.toml")
	testkit.Check(b, err)
	c, err := setup.LoadConfig(setup.Sources{Defaults: defaults})
	testkit.Check(b, err)
	c.Out, c.Agent.Name, c.Agent.BaseURL, c.Rules.MaxSteps, c.LLM.Retries = b.out, "mock", b.server.URL, turnsEach, 0
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		testkit.Check(b, c.Set(key, value))
	}
	d := setup.New(c)
	suite, err := d.Suite()
	testkit.Check(b, err)
	entries, err := suite.List(scenarios.Selection{})
	testkit.Check(b, err)
	made, err := New(Plan{
		Points: []Point{{Setup: d}}, Suite: suite, Scenarios: entries[:count], Attempts: c.Eval.PassK[0],
		Concurrency: c.Eval.Concurrency, Retries: c.Eval.Retries, TokenBudget: c.Eval.TokenBudget, Warn: func(string) {},
	})
	testkit.Check(b, err)
	return made
}

func (b bench) play(count int, settings ...string) *Batch {
	b.Helper()
	made := b.batch(count, settings...)
	testkit.Check(b, made.Play(b.Context()))
	return made
}

func (b bench) want(made *Batch, finished, failed, calls int) {
	b.Helper()
	p := made.Progress()
	if got, want := [3]int{p.Finished, p.Errors, len(b.server.Requests())}, [3]int{finished, failed, calls}; got != want {
		b.Errorf("finished, failed, calls = %v; want %v: %v", got, want, made.Problems())
	}
}

func read(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	testkit.Check(t, err)
	return string(content)
}

func TestEachAttemptHasItsOwnSeed(t *testing.T) {
	b := newBench(t, nil)
	made := b.play(1, "eval.pass_k=2", "seed=7")
	for i, j := range made.jobs {
		log, err := transcripts.Read(j.path())
		testkit.Check(t, err)
		if log.Attempt != i+1 || log.Seed != int64(7+i*1_000_000) || log.Via != "eval" {
			t.Errorf("attempt %d, seed %d, via %s", log.Attempt, log.Seed, log.Via)
		}
	}
	testkit.WantNoText(t, read(t, filepath.Join(made.Runs[0].Dir, manifestName)), "127.0.0.1")
}

func TestCheckpointsUnderOneNameAreToldApartByTheirSaveName(t *testing.T) {
	b := newBench(t, nil)
	for _, name := range []string{"early", "late"} {
		plan := b.batch(1).plan
		plan.SaveName = name
		made, err := New(plan)
		testkit.Check(t, err)
		testkit.Check(t, made.Play(t.Context()))
	}
	episodes, _, err := report.Load(t.Context(), b.out)
	testkit.Check(t, err)
	r, err := report.Build(episodes, nil, report.Options{})
	testkit.Check(t, err)
	if len(r.Groups) != 2 || r.Totals.Duplicates != 0 {
		t.Errorf("%d groups, %+v", len(r.Groups), r.Totals)
	}
}

func TestOnlyWhatChangesAResultChangesTheFolder(t *testing.T) {
	b := newBench(t, nil)
	dir := b.batch(1).Runs[0].Dir
	for setting, differs := range map[string]bool{
		"seed=1": true, "step_penalty=0.1": true, "agent.temperature=1": true, "agent.max_tokens=9": true, "agent.name=Mock": true,
		"eval.concurrency=1": false, "eval.pass_k=3": false, "eval.token_budget=5": false, "llm.retries=3": false,
	} {
		if got := b.batch(2, setting).Runs[0].Dir; (got != dir) != differs {
			t.Errorf("%s gives %s, beside %s", setting, got, dir)
		}
	}
}

func TestFileNamesAreSafeAndDistinct(t *testing.T) {
	safe, seen := regexp.MustCompile(`^[a-z0-9_][a-z0-9_-]{0,90}-a1\.jsonl$`), map[string]bool{}
	long := strings.Repeat("x", 300)
	for _, id := range []string{"a:1|b:2", "a|1:b|2", "a-1-b-2", "A-1-B-2", "../x", "x", "", "nul.txt", "旅", "行", long, long + "y"} {
		name := fileName(id, 1)
		if !safe.MatchString(name) || seen[name] {
			t.Errorf("%q gives %q", id, name)
		}
		seen[name] = true
	}
}

// A kill leaves some prefix of the file.
func TestEveryPrefixOfATranscriptIsFinished(t *testing.T) {
	b := newBench(t, nil)
	path := b.play(1).jobs[0].path()
	whole := read(t, path)
	cuts, end := []int{0, 1, 30}, 0
	for line := range strings.Lines(whole) {
		end += len(line)
		cuts = append(cuts, end-len(line)/2, end-2, end-1, end)
	}
	for _, cut := range cuts {
		testkit.Check(t, os.WriteFile(path, []byte(whole[:cut]), 0o644))
		calls := len(b.server.Requests()) + turnsEach
		if kept, err := transcripts.Read(path); err == nil {
			calls -= len(kept.Turns)
		}
		b.want(b.play(1), 1, 0, calls)
		log, err := transcripts.Read(path)
		testkit.Check(t, err)
		if log.End == nil || log.Verify() != nil {
			t.Errorf("cut at %d: end %v, %v", cut, log.End, log.Verify())
		}
	}
}

func TestADamagedTranscriptIsNamedAndKept(t *testing.T) {
	b := newBench(t, nil)
	first := b.play(2)
	path := first.jobs[0].path()
	whole := read(t, path)
	for name, content := range map[string]string{
		"other text":       "my notes",
		"a broken line":    strings.Replace(whole, `{"type":"turn"`, `"type":"turn"`, 1),
		"a broken header":  whole[:200] + whole[strings.Index(whole, "\n"):],
		"an edited turn":   strings.Replace(whole, `"content":"Hello"`, `"content":"Hi"`, 1),
		"other wording":    strings.Replace(whole, "You are a travel agent", "You are a pirate", 1),
		"another label":    strings.Replace(whole, `"label":"noise"`, `"label":"wrong"`, 1),
		"another seed":     strings.Replace(whole, `"seed":0`, `"seed":5`, 1),
		"another scenario": read(t, first.jobs[1].path()),
	} {
		testkit.Check(t, os.WriteFile(path, []byte(content), 0o644))
		made := b.play(2)
		b.want(made, 1, 1, 2*turnsEach)
		testkit.WantError(t, errors.Join(made.Problems()...), path, "left as it is")
		if read(t, path) != content {
			t.Errorf("%s: the file was changed", name)
		}
	}
}

func TestATranscriptWithSortedKeysStillCounts(t *testing.T) {
	b := newBench(t, nil)
	path := b.play(1).jobs[0].path()
	var sorted []byte
	for line := range strings.Lines(read(t, path)) {
		var record any
		testkit.Check(t, json.Unmarshal([]byte(line), &record))
		text, err := json.Marshal(record)
		testkit.Check(t, err)
		sorted = append(append(sorted, text...), '\r', '\n')
	}
	testkit.Check(t, os.WriteFile(path, sorted, 0o644))
	b.want(b.play(1), 1, 0, turnsEach)
}

func TestAFailedTurnIsRetriedABoundedNumberOfTimes(t *testing.T) {
	var mended atomic.Bool
	b := newBench(t, func(r testkit.ModelRequest) testkit.ModelReply {
		if r.N == 0 || r.N == 2 || mended.Load() {
			return question
		}
		return testkit.ModelError(500, "overloaded")
	})
	made := b.play(1)
	b.want(made, 0, 1, 3+3)
	testkit.WantError(t, made.Problems()[0], "overloaded")
	mended.Store(true)
	b.want(b.play(1), 1, 0, 7)
}

func TestEpisodesThatFailAlikeAreNamedOnce(t *testing.T) {
	b := newBench(t, func(testkit.ModelRequest) testkit.ModelReply { return testkit.ModelError(500, "overloaded") })
	made := b.play(3, "eval.retries=0")
	b.want(made, 0, 3, 3)
	if problems := made.Problems(); len(problems) != 1 || !strings.Contains(problems[0].Error(), "travel22-1-a1.jsonl and 2 more: ") {
		t.Errorf("got %v", problems)
	}
}

func TestTheReportCoversTheSelectionAlone(t *testing.T) {
	b := newBench(t, nil)
	b.play(4, "eval.pass_k=2")
	r, err := b.play(3).Report(t.Context())
	testkit.Check(t, err)
	if r.Totals.Episodes != 3 || len(r.Records) != 3 {
		t.Errorf("got %+v", r.Totals)
	}
}

func TestAFatalErrorStopsEverything(t *testing.T) {
	b := newBench(t, func(r testkit.ModelRequest) testkit.ModelReply {
		if r.N < 3 {
			return testkit.ModelReply{Hang: true}
		}
		return testkit.ModelError(401, "Incorrect API key provided")
	})
	made := b.batch(40, "eval.concurrency=4")
	testkit.WantError(t, made.Play(t.Context()), "key")
	b.want(made, 0, 0, 4)
}

func TestAFailureToSaveStopsEverything(t *testing.T) {
	var made *Batch
	b := newBench(t, func(testkit.ModelRequest) testkit.ModelReply {
		_ = os.RemoveAll(made.Runs[0].Dir)
		return question
	})
	made = b.batch(5, "eval.concurrency=1")
	if err := made.Play(t.Context()); !errors.Is(err, transcripts.ErrNotSaved) {
		t.Errorf("got %v", err)
	}
	b.want(made, 0, 0, 1)
}

func TestTheBudgetCountsEarlierSittings(t *testing.T) {
	b := newBench(t, nil)
	for _, sitting := range []struct {
		count           int
		budget          string
		finished, calls int
	}{{3, "450", 1, 5}, {3, "450", 1, 5}, {3, "700", 2, 7}} {
		made := b.batch(sitting.count, "eval.concurrency=1", "eval.token_budget="+sitting.budget)
		if err := made.Play(t.Context()); !errors.Is(err, ErrBudget) {
			t.Errorf("got %v", err)
		}
		b.want(made, sitting.finished, 0, sitting.calls)
	}
	// The third scenario's tokens count though it is no longer selected.
	narrower := b.batch(1, "eval.pass_k=2", "eval.token_budget=700")
	testkit.WantError(t, narrower.Play(t.Context()), "700 of 700")
	b.want(b.play(3, "eval.token_budget=900"), 3, 0, 9)
}

func TestConcurrencyIsReachedAndNeverPassed(t *testing.T) {
	const workers = 4
	var active, most atomic.Int64
	full := make(chan struct{})
	b := newBench(t, func(r testkit.ModelRequest) testkit.ModelReply {
		defer active.Add(-1)
		if active.Add(1) > workers {
			most.Add(1)
		}
		if r.N == workers-1 {
			close(full)
		}
		<-full
		return question
	})
	b.want(b.play(11, "eval.concurrency=4"), 11, 0, 11*turnsEach)
	if most.Load() > 0 {
		t.Errorf("%d calls went past the limit", most.Load())
	}
}

func TestBatchesOnOneFolderDoubleNothing(t *testing.T) {
	b := newBench(t, nil)
	batches := []*Batch{b.batch(20), b.batch(20), b.batch(20)}
	testkit.Write(t, batches[0].Runs[0].Dir, fileName("travel22-1", 1), "")
	var all sync.WaitGroup
	for _, made := range batches {
		all.Go(func() {
			if err := made.Play(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	for _, made := range batches {
		b.want(made, 20, 0, 20*turnsEach)
	}
}

func TestAnInterruptIsNoError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b := newBench(t, func(r testkit.ModelRequest) testkit.ModelReply {
		if r.N == 4 {
			cancel()
			return testkit.ModelReply{Hang: true}
		}
		return question
	})
	made := b.batch(3, "eval.concurrency=1")
	if err := made.Play(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	b.want(made, 1, 0, 5)
	b.want(b.play(3), 3, 0, 3*turnsEach+1)
}

func TestLegacyMeans(t *testing.T) {
	var got legacyMeans
	got.add([]float64{0.2, 0.8, 1, 0})
	got.add(nil)
	got.add([]float64{1, 1})
	if want := (legacyMeans{Mean: 1.5, Highest: 2, Correct: 1, Best: 3, tasks: 3}); got != want {
		t.Errorf("got %+v; want %+v", got, want)
	}
}

func TestLegacyFilesTakeTheKthAttemptAndLeaveOutFailures(t *testing.T) {
	answer := testkit.ModelReply{Arguments: `{"thought":"t","choice":"answer","content":"F1"}`}
	b := newBench(t, func(r testkit.ModelRequest) testkit.ModelReply {
		return []testkit.ModelReply{question, question, answer, testkit.ModelError(500, "overloaded")}[r.N]
	})
	data := testkit.Write(t, t.TempDir(), "trip.json", testkit.TripJSON)
	made := b.play(1, "scenarios.data="+data, "max_steps=1", "eval.pass_k=3", "eval.concurrency=1")
	paths, omitted, err := made.WriteLegacy(t.Context(), made.Runs[0], b.out, "x", []int{1, 3})
	testkit.Check(t, err)
	var results map[string]map[string]map[string]float64
	testkit.Check(t, json.Unmarshal([]byte(read(t, paths[0])), &results))
	envName := testkit.Trip(t).Env
	if diff := cmp.Diff(map[string]map[string]float64{
		"1": {"micro_avg": 0, "micro_max": 0, "avg_number_of_08": 0, "avg_number_of_1": 0},
		"3": {"micro_avg": 1, "micro_max": 1, "avg_number_of_08": 0, "avg_number_of_1": 1},
	}, results[envName]); diff != "" || omitted != 0 {
		t.Errorf("%d omitted\n%s", omitted, diff)
	}
	var cache map[string]map[string]legacyTask
	testkit.Check(t, json.Unmarshal([]byte(read(t, paths[1])), &cache))
	if diff := cmp.Diff([][]float64{{0}, {0}, {1}}, cache[envName]["trip"].Reward); diff != "" {
		t.Error(diff)
	}

	made = b.play(1, "scenarios.data="+data, "max_steps=1", "eval.pass_k=4", "eval.retries=0")
	_, omitted, err = made.WriteLegacy(t.Context(), made.Runs[0], b.out, "x", []int{4})
	testkit.Check(t, err)
	if omitted != 1 || read(t, paths[1]) != "{}\n" {
		t.Errorf("%d omitted, and the cache is %s", omitted, read(t, paths[1]))
	}
}
