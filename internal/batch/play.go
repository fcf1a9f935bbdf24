package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"userbench/internal/llm"
	"userbench/internal/report"
	"userbench/internal/runner"
	"userbench/transcripts"
)

const pollInterval = 250 * time.Millisecond

// dispatch plays jobs in order. The last few start without waiting for a worker, and share the turns
// with the active ones, so that the batch does not end on a wave that leaves most workers idle.
func (b *Batch) dispatch(ctx context.Context, jobs []*job) {
	var workers errgroup.Group
	workers.SetLimit(b.plan.Concurrency)
	var last sync.WaitGroup
	for i, j := range jobs {
		if b.halted(ctx) {
			break
		}
		if len(jobs)-i < b.plan.Concurrency && i >= b.plan.Concurrency {
			last.Go(func() { b.play(ctx, j) })
		} else {
			workers.Go(func() error {
				b.play(ctx, j)
				return nil
			})
		}
	}
	_ = workers.Wait() // each job keeps its own problem
	last.Wait()
}

// awaitOthers waits for the episodes that another process holds, and takes them over if it dies.
func (b *Batch) awaitOthers(ctx context.Context) {
	if len(b.in(elsewhere)) > 0 && !b.halted(ctx) {
		b.warn("another userbench is playing some of this run's episodes; waiting for them")
	}
	for held := b.in(elsewhere); len(held) > 0 && !b.halted(ctx); held = b.in(elsewhere) {
		select {
		case <-ctx.Done():
		case <-time.After(pollInterval):
			b.dispatch(ctx, held)
		}
	}
}

func (b *Batch) halted(ctx context.Context) bool {
	return ctx.Err() != nil || b.plan.TokenBudget > 0 && b.spent.Load() >= int64(b.plan.TokenBudget)
}

// stopOnPanic lets a dashboard restore the terminal.
func (b *Batch) stopOnPanic() {
	if cause := recover(); cause != nil {
		b.stop(fmt.Errorf("internal error: %v; every finished turn is saved", cause))
	}
}

func (b *Batch) play(ctx context.Context, j *job) {
	defer b.stopOnPanic()
	if b.halted(ctx) {
		return
	}
	episode, err := b.open(j)
	switch {
	case errors.Is(err, transcripts.ErrInUse):
		b.settle(j, elsewhere, nil)
		return
	case errors.Is(err, transcripts.ErrNotSaved):
		b.stop(err)
		return
	case err != nil:
		b.settle(j, faulty, err)
		return
	}
	episode.SkipSync()
	b.account(j, episode.Transcript())
	b.mu.Lock()
	j.state, j.episode = pending, episode
	b.active = append(b.active, j)
	b.mu.Unlock()
	defer b.markInactive(j)
	result, problem := b.playOut(ctx, j, episode)
	// On a network disk, a write may fail only now.
	if err := episode.Close(); err != nil {
		b.stop(fmt.Errorf("%w: %w", transcripts.ErrNotSaved, err))
		return
	}
	b.keep(j, episode.Transcript())
	b.settle(j, result, problem)
}

func (b *Batch) playOut(ctx context.Context, j *job, episode *runner.Episode) (state, error) {
	for failures := 0; !episode.Done(); {
		played, err := b.turn(ctx, j, episode)
		switch {
		case played && err == nil:
			failures = 0
		case b.halted(ctx):
			return pending, nil
		case failures == b.plan.Retries:
			return errored, err
		default:
			failures++
		}
	}
	return finished, nil
}

// turn waits for a token and tries one turn, unless the batch halts first.
func (b *Batch) turn(ctx context.Context, j *job, episode *runner.Episode) (played bool, err error) {
	b.turns <- struct{}{}
	defer func() { <-b.turns }()
	if b.halted(ctx) {
		return false, nil
	}
	err = episode.Advance(ctx, j.run.agent, nil)
	if llm.Fatal(err) || errors.Is(err, transcripts.ErrNotSaved) {
		b.stop(err)
	}
	b.account(j, episode.Transcript())
	return true, err
}

// account brings a job and the budget up to date with a transcript.
func (b *Batch) account(j *job, t *transcripts.Transcript) {
	usage := usageOf(t)
	if usage != nil && usage.Unreported > 0 && b.plan.TokenBudget > 0 {
		b.unreported.Do(func() { b.warn("a server did not report its tokens, so the token budget cannot count those calls") })
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent.Add(tokens(usage) - tokens(j.usage))
	if j.episode != nil {
		b.turnsPlayed += len(t.Turns) - j.turns
	}
	j.turns, j.usage = len(t.Turns), usage
}

func usageOf(t *transcripts.Transcript) *transcripts.Usage {
	agent, user := t.Usage()
	return agent.Plus(user)
}

func tokens(u *transcripts.Usage) int64 {
	if u == nil {
		return 0
	}
	return int64(u.Input) + int64(u.Output)
}

func (b *Batch) markInactive(j *job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if j.state == finished {
		b.played++
	}
	j.episode = nil
	b.active = slices.DeleteFunc(b.active, func(other *job) bool { return other == j })
}

// keep saves the report from reading the transcript again.
func (b *Batch) keep(j *job, t *transcripts.Transcript) {
	record := j.summarize(t)
	b.mu.Lock()
	defer b.mu.Unlock()
	j.record = &record
}

// summarize takes the split from today's data, which an older transcript may not have recorded.
func (j *job) summarize(t *transcripts.Transcript) report.Episode {
	known, scenario := *t, *t.Scenario
	scenario.Split = cmp.Or(scenario.Split, j.scenario.Split)
	known.Scenario = &scenario
	return report.Summarize(j.path(), &known)
}

func (b *Batch) settle(j *job, result state, problem error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	j.state, j.problem = result, problem
	if result == finished {
		j.run.addScore(*j.record)
	}
	if problem != nil {
		b.notice = j.scenario.ID + ": " + problem.Error()
	}
}
