package runner_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

var literal = runner.User{User: testkit.LiteralUser{}, Actor: transcripts.Actor{Kind: transcripts.Script, Name: "literal", Version: "1"}}

func start(t *testing.T, user runner.User) *runner.Episode {
	header := transcripts.Header{Scenario: testkit.Trip(t), Settings: env.DefaultSettings(), Player: transcripts.Actor{Kind: transcripts.Human, Name: "ana"}}
	e, err := runner.Start(filepath.Join(t.TempDir(), "e.jsonl"), header, user)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func resume(t *testing.T, path string, user runner.User) *runner.Episode {
	e, err := runner.Resume(path, func(transcripts.Header) (runner.User, error) { return user, nil })
	testkit.Check(t, err)
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func move(choice env.Choice, content string) runner.Move {
	return runner.Move{Action: env.Action{Choice: choice, Content: content}}
}

// onDisk reads and verifies the episode's file, which must agree with its memory.
func onDisk(t *testing.T, e *runner.Episode, turns int, status transcripts.Status) *transcripts.Transcript {
	t.Helper()
	log, err := transcripts.Read(e.Path())
	testkit.Check(t, err)
	testkit.Check(t, log.Verify())
	if len(log.Turns) != turns || len(e.Transcript().Turns) != turns || log.Status() != status || log.Torn {
		t.Fatalf("%d turns on disk, %d in memory, %s, torn %v; want %d, %s", len(log.Turns), len(e.Transcript().Turns), log.Status(), log.Torn, turns, status)
	}
	return log
}

func TestUnsavedStepUsesNoTurn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot move an open file")
	}
	e := start(t, literal)
	testkit.Check(t, os.Rename(e.Path(), e.Path()+".away"))
	for _, err := range []error{e.Step(t.Context(), move(env.Answer, "F1")), e.Note("", "lost")} {
		if !errors.Is(err, transcripts.ErrNotSaved) {
			t.Fatalf("got %v", err)
		}
	}
	testkit.Check(t, os.Rename(e.Path()+".away", e.Path()))
	onDisk(t, e, 0, transcripts.Unfinished)
	testkit.Check(t, e.Step(t.Context(), move(env.Answer, "F1")))
	if got := onDisk(t, e, 1, transcripts.Unfinished).Turns[0].Outcome; got != env.Best || len(e.Transcript().Notes) > 0 {
		t.Errorf("the retry was %s, with notes %v", got, e.Transcript().Notes)
	}
}

func TestOnlyTheSimulatedUsersFailuresAreRecorded(t *testing.T) {
	e := start(t, literal)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	testkit.WantError(t, e.Step(cancelled, move(env.Ask, "fail")), "unreachable")
	testkit.WantError(t, e.Step(t.Context(), move("dance", "")), "no choice")
	onDisk(t, e, 0, transcripts.Unfinished)

	late, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	testkit.WantError(t, e.Step(late, move(env.Search, "fail")), "unreachable")
	testkit.WantError(t, e.Step(t.Context(), move(env.Ask, "fail")), "unreachable")
	if failures := onDisk(t, e, 0, transcripts.Errored).Failures; len(failures) != 2 || !strings.Contains(failures[1].Message, "unreachable") {
		t.Errorf("failures = %v", failures)
	}
	testkit.Check(t, e.Step(t.Context(), move(env.Ask, "not UTF-8: \xff\xe6\x9c")))
	onDisk(t, e, 1, transcripts.Unfinished)
}

func TestResumeKeepsThePlayersWork(t *testing.T) {
	e := start(t, literal)
	testkit.Check(t, errors.Join(e.Step(t.Context(), move(env.Search, "hotel")), e.Note("hotel", "gym"),
		e.ToggleMark("H1", "cross"), e.ToggleMark("H1", "star"), e.ToggleMark("H2", "star"), e.Close()))
	before := e.Snapshot(e.PlayerAudience())
	testkit.WantError(t, e.Step(t.Context(), move(env.Finish, "")), "closed")

	upgraded := literal
	upgraded.Actor.Version = "2"
	e = resume(t, e.Path(), upgraded)
	if after := e.Snapshot(e.PlayerAudience()); !reflect.DeepEqual(before, after) || len(after.Notes) != 1 {
		t.Errorf("resumed to %+v\nwant %+v", after, before)
	}
	testkit.Check(t, e.ToggleMark("H2", "star"))
	for _, option := range e.Snapshot(e.PlayerAudience()).Part("hotel").Options {
		if want := map[string]string{"H1": "star"}[option.ID]; option.Mark != want {
			t.Errorf("%s is marked %q, want %q", option.ID, option.Mark, want)
		}
	}
	if resumes := onDisk(t, e, 1, transcripts.Unfinished).Resumes; len(resumes) != 1 || resumes[0].User != upgraded.Actor {
		t.Errorf("resumes = %v", resumes)
	}
}

func TestResumeAddsAMissingEndAndRefusesAnEdit(t *testing.T) {
	e := start(t, literal)
	testkit.Check(t, errors.Join(e.Step(t.Context(), move(env.Answer, "F1")), e.Step(t.Context(), move(env.Finish, "")), e.Close()))
	text, err := os.ReadFile(e.Path())
	testkit.Check(t, err)
	e = resume(t, testkit.Write(t, t.TempDir(), "cut.jsonl", string(text[:len(text)-5])), runner.User{})
	if end := onDisk(t, e, 2, transcripts.Finished).End; end == nil || end.Score != 0.5 {
		t.Errorf("end = %v", end)
	}
	if err := e.Step(t.Context(), move(env.Answer, "H1")); !errors.Is(err, env.ErrDone) {
		t.Errorf("a step after the end: %v", err)
	}
	edited := testkit.Write(t, t.TempDir(), "edited.jsonl", strings.Replace(string(text), `"picked":"F1"`, `"picked":"F2"`, 1))
	for range 2 { // a refusal must release the lock
		_, err = runner.Resume(edited, nil)
		testkit.WantError(t, err, edited, "turn 1 differs")
	}
}

// slowUser calls wait while it judges a message.
type slowUser struct {
	testkit.LiteralUser
	wait func()
}

func (u slowUser) JudgeMessage(ctx context.Context, r env.MessageRequest) (env.Verdict, error) {
	u.wait()
	return u.LiteralUser.JudgeMessage(ctx, r)
}

func TestConcurrentUse(t *testing.T) {
	const workers = 8
	var e *runner.Episode
	// This would deadlock if a step in progress held up a snapshot.
	e = start(t, runner.User{User: slowUser{wait: func() { e.Snapshot(e.PlayerAudience()) }}})
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			if err := errors.Join(e.Step(t.Context(), move(env.Ask, "miss")), e.Note("", "n"), e.ToggleMark("F1", "star")); err != nil {
				t.Error(err)
			}
		})
		group.Go(func() { e.Snapshot(e.PlayerAudience()); e.Transcript().Score() })
	}
	group.Wait()
	if log := onDisk(t, e, workers, transcripts.Unfinished); len(log.Notes) != workers || log.Marks[workers-1].Mark != "" {
		t.Errorf("notes %v, marks %v", log.Notes, log.Marks)
	}
}
