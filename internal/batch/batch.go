// Package batch plays many episodes at once. The transcripts on disk are its only state,
// so a batch that is killed at any point is finished by running it again.
package batch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"userbench/internal/report"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/scenarios"
	"userbench/transcripts"
)

// maxEpisodes keeps a mistyped --pass-k or sweep from filling the memory.
const maxEpisodes = 1_000_000

// ErrBudget stops a batch that has used its tokens.
var ErrBudget = errors.New("the token budget is spent")

// Point is one set of settings to play the scenarios under.
type Point struct {
	// Label tells the points of a sweep apart, and is empty without one.
	Label string
	Setup *setup.Setup
}

// Source is a suite, or the scenarios that a study froze.
type Source interface {
	Load(id string) (*scenarios.Scenario, error)
}

// Plan is what a command asks for.
type Plan struct {
	Points    []Point
	Suite     Source
	Scenarios []scenarios.Entry
	Attempts  int
	SaveName  string
	// ServerName is recorded in place of the models' addresses. ServerMoved confirms that new ones serve the same models.
	ServerName  string
	ServerMoved bool
	// ReplayForfeits plays each forfeited episode once more, in a file of its own.
	ReplayForfeits bool
	// Study is the id of the study whose conditions these are, if they are one's.
	Study string
	// Concurrency bounds the turns under way, and so the calls to models.
	Concurrency int
	// Retries is how often one turn is tried again before its episode is left as errored.
	Retries int
	// TokenBudget covers both roles and every run of the plan. Zero means none.
	TokenBudget int
	// Warn is called from any goroutine.
	Warn func(string)
}

// Run is one point's folder of transcripts.
type Run struct {
	Identity
	Label, Dir string

	agent runner.Agent
	setup *setup.Setup
	user  runner.User
	// jobs go attempt by attempt, each in the order of the plan's scenarios.
	jobs []*job
	// called is where the models are called today, and recorded what the run's transcripts say.
	called, recorded endpoints
	// scores has one for each split, and is guarded by Batch.mu.
	scores map[string]*report.Running
}

// Batch is a plan being carried out. Progress may be called while it plays.
type Batch struct {
	Runs []*Run
	plan Plan
	jobs []*job
	// claims are the locks that Claim took.
	claims []*flock.Flock

	// turns holds a token for each turn under way.
	turns chan struct{}
	stop  context.CancelCauseFunc
	spent atomic.Int64

	mu         sync.Mutex
	began      time.Time // zero until the survey is over
	notice     string
	active     []*job
	unreported sync.Once
	// played counts the episodes finished in this sitting, and turnsPlayed their turns and those of the active ones.
	played, turnsPlayed int
}

type state int

const (
	pending state = iota
	finished
	// errored is an episode whose retries ran out.
	errored
	// faulty is an episode that cannot be played until someone mends its file or its scenario.
	faulty
	// elsewhere is an episode that another process holds.
	elsewhere
)

// job is one attempt at one scenario, and all that stays in memory of it. Batch.mu guards what changes.
type job struct {
	run      *Run
	scenario scenarios.Entry
	attempt  int
	// forfeits are the earlier plays that this one follows. Only the survey adds to them.
	forfeits []report.Episode

	state   state
	problem error
	turns   int
	usage   *transcripts.Usage
	// record is the transcript as it was when last read or closed, or nil if there is none.
	record *report.Episode
	// episode is set while it is being played.
	episode *runner.Episode
}

func (j *job) path() string { return j.pathOfPlay(len(j.forfeits)) }

// pathOfPlay counts replays from 1. The first play is 0.
func (j *job) pathOfPlay(replay int) string {
	name := fileName(j.scenario.ID, j.attempt)
	if replay > 0 {
		name = fmt.Sprintf("%s-replay%d.jsonl", strings.TrimSuffix(name, ".jsonl"), replay)
	}
	return filepath.Join(j.run.Dir, name)
}

// seed moves on with each attempt, except in a study, where all players get one option order.
func (j *job) seed() int64 {
	if j.run.Study != "" {
		return j.run.Seed
	}
	// With a stride of 1, a run under the next seed would play most of the same games.
	const stride = 1_000_000
	return j.run.Seed + int64(j.attempt-1)*stride
}

// New sets up the agents and travellers, and names the folders. It writes nothing and calls no model.
func New(plan Plan) (*Batch, error) {
	if total := len(plan.Points) * len(plan.Scenarios) * plan.Attempts; total > maxEpisodes {
		return nil, fmt.Errorf("that is %d episodes, and one command takes up to %d; split it with --shard", total, maxEpisodes)
	}
	first, err := plan.Suite.Load(plan.Scenarios[0].ID)
	if err != nil {
		return nil, err
	}
	b := &Batch{plan: plan, turns: make(chan struct{}, plan.Concurrency)}
	labels := map[string]string{}
	for _, point := range plan.Points {
		run, err := b.newRun(point, first.Suite)
		if err != nil {
			return nil, err
		}
		if other, twice := labels[run.Dir]; twice {
			return nil, fmt.Errorf("--sweep: %s and %s are the same run; sweep over distinct values of a rule, the seed, or a setting of a model", other, run.Label)
		}
		labels[run.Dir] = run.Label
		b.Runs = append(b.Runs, run)
	}
	// In this order, a batch that stops early has played every point on the same scenarios.
	for attempt := 1; attempt <= plan.Attempts; attempt++ {
		for _, scenario := range plan.Scenarios {
			for _, run := range b.Runs {
				j := &job{run: run, scenario: scenario, attempt: attempt}
				b.jobs = append(b.jobs, j)
				run.jobs = append(run.jobs, j)
			}
		}
	}
	return b, nil
}

func (b *Batch) newRun(point Point, suite string) (run *Run, err error) {
	s := point.Setup
	s.Warn = b.warn
	run = &Run{Label: point.Label, setup: s, scores: map[string]*report.Running{}}
	if err = s.CheckHistory(); err != nil {
		return nil, err
	}
	if run.agent, err = s.Agent(); err != nil {
		return nil, err
	}
	if run.user, err = s.User(s.Config.User.Name); err != nil {
		return nil, err
	}
	run.Identity = Identity{Agent: run.agent.Actor(), Rules: s.Config.Rules, Seed: s.Config.Seed, Suite: suite, Study: b.plan.Study}
	// Two checkpoints may be served under one name, and a report must not take them for one player.
	if run.Agent.Kind == transcripts.Model && b.plan.SaveName != "" {
		run.Agent.Setup = strings.TrimSpace(run.Agent.Setup + " save_name=" + b.plan.SaveName)
	}
	if run.User, run.Modes, err = s.Identify(run.user); err != nil {
		return nil, err
	}
	run.called = endpoints{Agent: run.Agent.Endpoint, User: run.User.Endpoint}.named(b.plan.ServerName)
	run.Identity = run.at(endpoints{})
	run.Dir = filepath.Join(s.Config.Out, run.folderName(b.plan.SaveName))
	return run, nil
}

func (b *Batch) warn(text string) {
	b.mu.Lock()
	b.notice = text
	b.mu.Unlock()
	b.plan.Warn(text)
}

// Play carries out what is left of the plan, once. It returns why it stopped early, if it did.
// Episodes that failed on their own are in Problems.
func (b *Batch) Play(ctx context.Context) error {
	ctx, b.stop = context.WithCancelCause(ctx)
	defer b.stop(nil)
	if err := b.Claim(ctx); err != nil {
		return err
	}
	defer b.release()
	b.survey(ctx)
	b.dispatch(ctx, b.in(pending))
	b.awaitOthers(ctx)
	switch left := len(b.in(pending)) + len(b.in(elsewhere)); {
	case left == 0 && errors.Is(context.Cause(ctx), context.Canceled):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case left > 0:
		return fmt.Errorf("%w: %d of %d are used; to go on, run the command again with a higher --token-budget", ErrBudget, b.spent.Load(), b.plan.TokenBudget)
	}
	return nil
}

func (b *Batch) in(wanted state) []*job {
	b.mu.Lock()
	defer b.mu.Unlock()
	var jobs []*job
	for _, j := range b.jobs {
		if j.state == wanted {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// Report covers the plan's episodes that have been begun, and no others in the folders. Call it after Play.
func (b *Batch) Report(ctx context.Context) (*report.Report, error) {
	var episodes []report.Episode
	var damaged []report.Damaged
	for _, j := range b.jobs {
		episodes = append(episodes, j.forfeits...)
		switch {
		case j.state == faulty:
			damaged = append(damaged, report.Damaged{Path: j.path(), Problem: j.problem.Error()})
		case j.record != nil:
			episodes = append(episodes, *j.record)
		}
	}
	return report.Build(episodes, damaged, report.Options{Context: ctx})
}

// Problems says what is wrong with the episodes that were given up on. Those that failed alike share an entry.
func (b *Batch) Problems() []error {
	var problems []error
	for _, j := range b.in(faulty) {
		problems = append(problems, j.problem)
	}
	failed, alike := b.in(errored), map[string]int{}
	for _, j := range failed {
		alike[j.problem.Error()]++
	}
	for _, j := range failed {
		switch count := alike[j.problem.Error()]; {
		case count == 1:
			problems = append(problems, fmt.Errorf("%s: %w", j.path(), j.problem))
		case count > 1:
			problems = append(problems, fmt.Errorf("%s and %d more: %w", j.path(), count-1, j.problem))
		}
		delete(alike, j.problem.Error())
	}
	return problems
}
