//go:build unix

package tui

import (
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
)

const hasJobControl = true

// fatalSignals are those that Go answers with a stack dump. The command line listens for the others.
func fatalSignals() []os.Signal {
	signals := []os.Signal{
		unix.SIGQUIT, unix.SIGABRT, unix.SIGILL, unix.SIGTRAP, unix.SIGBUS, unix.SIGFPE, unix.SIGSEGV, unix.SIGSYS,
	}
	for _, onSomeSystems := range []string{"SIGSTKFLT", "SIGEMT"} {
		if number := unix.SignalNum(onSomeSystems); number != 0 {
			signals = append(signals, number)
		}
	}
	return signals
}

// stopProcess stops the job as the terminal would have, and returns when it goes on.
func stopProcess() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	if err := unix.Kill(0, unix.SIGTSTP); err != nil {
		return err
	}
	select {
	case <-continued:
	case <-time.After(500 * time.Millisecond):
		// The system drops the signal if no shell could continue the job.
	}
	return nil
}
