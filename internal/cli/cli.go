// Package cli is the command line. Each command has a file of its own, and root.go lists them.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"userbench/internal/setup"
	"userbench/transcripts"
)

const (
	exitDone     = 0
	exitFailed   = 1
	exitBadInput = 2
)

// app is what the commands of one run share.
type app struct {
	defaults, paper []byte
	stdin           io.Reader
	stdout, stderr  io.Writer
	// unsaid is set if say could not write a result.
	unsaid error

	// The flags fill these in.
	configFile string
	preset     format
	overrides  []setup.Override
}

// Main runs the command in os.Args and returns the exit status.
// defaults is the text of config.toml, and paper that of docs/paper.toml.
func Main(defaults, paper []byte) int {
	ctx, stop := untilSignalled()
	defer stop()
	a := &app{defaults: defaults, paper: paper, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	err := a.root().ExecuteContext(ctx)
	if !errors.Is(err, a.unsaid) {
		err = errors.Join(err, failed(a.unsaid))
	}
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, context.Canceled):
		a.warn("interrupted")
		return exitFailed
	}
	a.warn(err.Error())
	if errors.As(err, new(failure)) || errors.Is(err, transcripts.ErrNotSaved) || errors.Is(err, transcripts.ErrInUse) {
		return exitFailed
	}
	return exitBadInput
}

// untilSignalled is cancelled by the first signal. A second one ends the program at once.
func untilSignalled() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Listening for a hang-up would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed marks work that failed or a check that found a fault. Any other error is taken as bad usage or input.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}
