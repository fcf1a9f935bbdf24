//go:build unix

package cli

import (
	"fmt"
	"os/exec"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"userbench/internal/testkit"
)

const (
	mouseOn, mouseOff = "\x1b[?1002h", "\x1b[?1002l"
	autowrapOn        = "\x1b[?7h"
)

func TestFatalSignalsRestoreTheTerminal(t *testing.T) {
	for _, sent := range []syscall.Signal{syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGSEGV, syscall.SIGTERM} {
		t.Run(sent.String(), func(t *testing.T) {
			term := newWorkplace(t).terminal("play", "--data", "trip.json")
			term.waitFor(mouseOn)
			testkit.Check(t, term.cmd.Process.Signal(sent))
			testkit.WantText(t, term.exit(), "\x1b[?1049l", mouseOff, autowrapOn, "Saved.")
		})
	}
}

func TestSuspendWithNoShellComesBack(t *testing.T) {
	term := newWorkplace(t).terminal("play", "--data", "trip.json")
	term.waitFor(mouseOn)
	fmt.Fprint(term.pty, "\x1a")
	term.waitFor(mouseOn)
	testkit.WantText(t, term.seen, mouseOff, autowrapOn)
	fmt.Fprint(term.pty, "\x03")
	term.exit()
}

func TestPlayExitsWhenItsTerminalClosesUnderNohup(t *testing.T) {
	w := newWorkplace(t)
	shell, err := exec.LookPath("sh")
	testkit.Check(t, err)
	cmd := w.command(shell, "-c", `trap "" HUP; exec "$0" play --data trip.json`, binary)
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	testkit.Check(t, err)
	term := &terminal{workplace: w, pty: file, cmd: cmd}
	term.waitFor(mouseOn)
	testkit.Check(t, file.Close())
	testkit.Check(t, cmd.Wait())
}
