package batch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"userbench/env"
	"userbench/internal/report"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/transcripts"
)

const lockName = ".lock"

// survey learns what earlier sittings did, before anything is paid for.
func (b *Batch) survey(ctx context.Context) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			defer b.stopOnPanic()
			for i := next.Add(1); i <= int64(len(b.jobs)) && ctx.Err() == nil; i = next.Add(1) {
				b.surveyJob(b.jobs[i-1])
			}
		})
	}
	workers.Wait()
	if b.plan.TokenBudget > 0 {
		for _, run := range b.Runs {
			b.spent.Add(run.spentOutsideSelection(ctx))
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.began = time.Now()
}

func (b *Batch) surveyJob(j *job) {
	t, err := b.recorded(j)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, errStub):
	case err != nil:
		b.settle(j, faulty, err)
	case t.End != nil && t.End.Forfeit != "" && (b.plan.ReplayForfeits || exists(j.pathOfPlay(len(j.forfeits)+1))):
		j.forfeits = append(j.forfeits, j.summarize(t))
		b.surveyJob(j)
	default:
		b.account(j, t)
		b.keep(j, t)
		// One that was killed just before its last record is reopened to get it.
		if t.End != nil {
			b.settle(j, finished, nil)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (r *Run) spentOutsideSelection(ctx context.Context) (spent int64) {
	selected := map[string]bool{}
	for _, j := range r.jobs {
		selected[j.path()] = true
	}
	paths, _ := transcripts.Find(r.Dir)
	for _, path := range paths {
		if selected[path] || ctx.Err() != nil {
			continue
		}
		if t, err := transcripts.Read(path); err == nil {
			spent += tokens(usageOf(t))
		}
	}
	return spent
}

// errStub marks a file whose writer had not got to the end of the header.
var errStub = errors.New("the transcript has no header yet")

// recorded reads a job's transcript, and checks that it is the episode that the job would play.
func (b *Batch) recorded(j *job) (*transcripts.Transcript, error) {
	t, err := b.inspect(j)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errStub) {
		// Another process may have been replacing a stub. It cannot while the lock is held.
		err = j.run.locked((*flock.Flock).RLock, func() (err error) {
			t, err = b.inspect(j)
			return err
		})
	}
	return t, err
}

func (b *Batch) inspect(j *job) (*transcripts.Transcript, error) {
	path := j.path()
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	t, err := transcripts.Read(path)
	if errors.Is(err, transcripts.ErrNotTranscript) {
		if isStub(path) {
			return nil, errStub
		}
		// Another process may have completed the header in between.
		t, err = transcripts.Read(path)
	}
	if err == nil {
		err = b.check(j, t)
	}
	if err != nil {
		// Not wrapped, so that a dangling link is not taken for a missing file.
		return nil, errors.New(err.Error() + ". It is left as it is: move it away to play the episode afresh, or start another run with --out")
	}
	return t, nil
}

func isStub(path string) bool {
	const start = `{"type":"header","format":"userbench-transcript"`
	const largest = 16 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return false
	}
	raw, err := os.ReadFile(path)
	// A power cut leaves zeros where the last write should be.
	text := string(bytes.TrimRight(raw, "\x00"))
	unfinished := !strings.Contains(text, "\n") && !json.Valid([]byte(text))
	return err == nil && unfinished && (strings.HasPrefix(text, start) || strings.HasPrefix(start, text))
}

func (b *Batch) check(j *job, t *transcripts.Transcript) error {
	type identity struct {
		Identity
		Attempt int `json:"attempt"`
	}
	found := identity{Attempt: t.Attempt, Identity: Identity{
		Agent: t.Player, User: t.User, Rules: t.Settings, Seed: t.Seed,
		Suite: t.Scenario.Suite, Modes: j.run.Modes, Study: t.Study,
	}}
	wanted := identity{Attempt: j.attempt, Identity: j.run.at(j.run.recorded)}
	scenario, err := b.plan.Suite.Load(j.scenario.ID)
	var modes transcripts.Modes
	if err == nil {
		modes, err = j.run.setup.Modes(scenario, j.seed())
	}
	if err != nil {
		return fmt.Errorf("%s cannot be checked: %w", j.path(), err)
	}
	wanted.Seed, wanted.Suite = j.seed(), scenario.Suite
	switch {
	case found != wanted:
		return fmt.Errorf("%s belongs to another run: %s", j.path(), strings.Join(differences(found, wanted), "; "))
	case !t.Scenario.Same(scenario):
		return fmt.Errorf("%s holds a scenario that differs from %s in today's data", j.path(), scenario.ID)
	case !reflect.DeepEqual(t.Modes, modes):
		return fmt.Errorf("%s was played with another persona or history", j.path())
	case t.Instructions != env.Instructions(scenario, t.Settings) || t.Opening != scenario.Opening():
		return fmt.Errorf("%s began with other instructions than today's data gives", j.path())
	case t.Mixed() || t.Excluded != "":
		return fmt.Errorf("%s was not played by the agent alone", j.path())
	}
	if err := t.Verify(); err != nil {
		return fmt.Errorf("%s is damaged: %w", j.path(), err)
	}
	return nil
}

// open starts a job's episode, or takes it up where it stopped.
func (b *Batch) open(j *job) (*runner.Episode, error) {
	_, err := b.recorded(j)
	if errors.Is(err, errStub) {
		if err = j.run.locked((*flock.Flock).Lock, func() error { return removeStub(j.path()) }); err == nil {
			_, err = b.recorded(j)
		}
	}
	switch {
	case err == nil:
		return runner.Resume(j.path(), func(transcripts.Header) (runner.User, error) { return j.run.user, nil })
	case errors.Is(err, errStub):
		return nil, transcripts.ErrInUse
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	scenario, err := b.plan.Suite.Load(j.scenario.ID)
	if err != nil {
		return nil, err
	}
	start := setup.NewEpisode{
		Scenario: scenario, Traveller: j.run.user, Seed: new(j.seed()), Path: j.path(),
		Player: j.run.at(j.run.recorded).Agent, View: j.run.agent.Audience().View,
		Via: "eval", Study: j.run.Study, Attempt: j.attempt,
	}
	if len(j.forfeits) > 0 {
		start.Via = report.ViaReplay
	}
	var episode *runner.Episode
	err = j.run.locked((*flock.Flock).RLock, func() (err error) {
		episode, err = j.run.setup.Start(start)
		return err
	})
	if errors.Is(err, fs.ErrExist) {
		return nil, transcripts.ErrInUse
	}
	return episode, err
}

func removeStub(path string) error {
	if !isStub(path) {
		return nil
	}
	if err := os.Remove(path); err != nil {
		return fmt.Errorf("%w: %w", transcripts.ErrNotSaved, err)
	}
	return nil
}

// locked holds the folder's lock: shared to create a transcript, and exclusive to remove a stub.
// Without it, a file that another process has only just created would pass for the leftover of a kill.
func (r *Run) locked(take func(*flock.Flock) error, do func() error) error {
	lock := flock.New(filepath.Join(r.Dir, lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if err := take(lock); err != nil {
		return fmt.Errorf("%w: %s cannot be locked (%w); choose another folder with --out", transcripts.ErrNotSaved, r.Dir, err)
	}
	defer func() { _ = lock.Close() }()
	return do()
}
