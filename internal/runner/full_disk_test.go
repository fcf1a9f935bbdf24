//go:build linux || darwin

package runner_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"userbench/env"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

// A limit on file size stands in for a disk that fills in the middle of a line.
func TestHalfWrittenStepIsTakenBack(t *testing.T) {
	e := start(t, literal)
	info, err := os.Stat(e.Path())
	testkit.Check(t, err)
	var usual syscall.Rlimit
	testkit.Check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	testkit.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(info.Size()) + 50, Max: usual.Max}))
	err = e.Step(t.Context(), move(env.Search, "hotel"))
	testkit.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	if !errors.Is(err, transcripts.ErrNotSaved) {
		t.Fatalf("got %v", err)
	}
	onDisk(t, e, 0, transcripts.Unfinished)
	testkit.Check(t, e.Step(t.Context(), move(env.Search, "hotel")))
	if got := onDisk(t, e, 1, transcripts.Unfinished).Turns[0].Outcome; got != env.Results {
		t.Errorf("the retry was %s", got)
	}
}
