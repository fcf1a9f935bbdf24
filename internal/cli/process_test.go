//go:build unix

package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"userbench/internal/testkit"
)

const flightSearch = "[search] flight from Boston to Lisbon on May 3"

// workplace is a folder with trip.json in it, to run programs in.
type workplace struct {
	*testing.T
	dir string
}

func newWorkplace(t *testing.T) workplace {
	t.Parallel()
	return workplace{t, filepath.Dir(testkit.Write(t, t.TempDir(), "trip.json", testkit.TripJSON))}
}

func (w workplace) command(program string, args ...string) *exec.Cmd {
	// The limit only turns a hang into a failure.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = w.dir, append(isolated(w, w.dir), "TERM=xterm-256color")
	w.Cleanup(cancel)
	return cmd
}

// run checks userbench's exit status, and returns all that it printed.
func (w workplace) run(status int, input string, args ...string) string {
	w.Helper()
	return w.finish(status, input, w.command(binary, args...))
}

func (w workplace) finish(status int, input string, cmd *exec.Cmd) string {
	w.Helper()
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		w.Fatalf("%v; want exit status %d:\n%s", err, status, output)
	}
	return string(output)
}

// midEpisode leaves a game waiting for input, with a note and a search behind it.
func (w workplace) midEpisode() (game *exec.Cmd, transcript string) {
	game = w.command(binary, "play", "--json", "--data", "trip.json")
	in, err := game.StdinPipe()
	testkit.Check(w, err)
	out, err := game.StdoutPipe()
	testkit.Check(w, err)
	testkit.Check(w, game.Start())
	lines := bufio.NewReader(out)
	first, err := lines.ReadString('\n')
	testkit.Check(w, err)
	fmt.Fprintf(in, "/note remember Oslo\n%s\n", flightSearch)
	_, err = lines.ReadString('\n')
	testkit.Check(w, err)
	return game, gjson.Get(first, "transcript").Str
}

func TestResumeAfterASignal(t *testing.T) {
	for sent, status := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: 0, syscall.SIGTERM: 0, syscall.SIGHUP: 0} {
		t.Run(sent.String(), func(t *testing.T) {
			if sent == syscall.SIGHUP && signal.Ignored(sent) {
				t.Skip("the tests run under nohup")
			}
			w := newWorkplace(t)
			game, transcript := w.midEpisode()
			testkit.Check(t, game.Process.Signal(sent))
			if err := game.Wait(); game.ProcessState.ExitCode() != status {
				t.Errorf("%v; want exit status %d", err, status)
			}
			testkit.WantText(t, w.run(0, "/answer F1\n/answer H2\n", "play", "--resume", transcript), "after turn 1", "remember Oslo", "Score: 0.90")
			testkit.WantText(t, w.run(0, "", "verify", transcript), "3 turns, finished")
		})
	}
}

func TestASecondWriterIsRefused(t *testing.T) {
	w := newWorkplace(t)
	game, transcript := w.midEpisode()
	testkit.WantText(t, w.run(1, "[finish]\n", "play", "--json", "--resume", transcript), "another userbench is writing")
	testkit.WantText(t, w.run(0, "", "verify", transcript), "1 turn, unfinished")
	testkit.Check(t, game.Process.Kill())
	_ = game.Wait()
}

// A limit on file size stands in for a full disk, and binds root too.
func TestAFullDiskLosesNoTurn(t *testing.T) {
	w := newWorkplace(t)
	limited := func(blocks int64, args ...string) *exec.Cmd {
		return w.command("sh", append([]string{"-c", fmt.Sprintf(`ulimit -f %d && exec "$0" "$@"`, blocks), binary}, args...)...)
	}
	output := w.finish(1, "", limited(1, "play", "--json", "--data", "trip.json", "--out", "full"))
	testkit.WantText(t, output, "cannot save the transcript", "--out")
	if left, _ := os.ReadDir(filepath.Join(w.dir, "full")); len(left) > 0 {
		t.Errorf("a broken transcript was left behind: %v", left)
	}

	transcript := gjson.Get(w.run(0, flightSearch, "play", "--json", "--data", "trip.json"), "transcript").Str
	info, err := os.Stat(filepath.Join(w.dir, transcript))
	testkit.Check(t, err)
	// A block is 512 or 1024 bytes, by shell; the long question fits under neither.
	long := strings.Repeat("hello ", 3000)
	output = w.finish(1, long+"\n[finish]\n", limited(info.Size()/512+2, "play", "--json", "--resume", transcript))
	testkit.WantText(t, output, `{"error":"cannot save the transcript`)
	testkit.WantNoText(t, output, `"turn":2`)
	testkit.WantText(t, w.run(0, "[answer] F1\n", "play", "--json", "--resume", transcript), `{"turn":2,"choice":"answer"`)
	testkit.WantText(t, w.run(0, "", "verify", transcript), "2 turns, unfinished\n")
}

func TestOutputThatCannotBeWrittenIsAFailure(t *testing.T) {
	w := newWorkplace(t)
	readOnly, err := os.Open(filepath.Join(w.dir, "trip.json"))
	testkit.Check(t, err)
	defer readOnly.Close()
	for _, args := range [][]string{{"scenarios", "list"}, {"scenarios", "show", "trip"}, {"play", "--json"}} {
		cmd := w.command(binary, append(args, "--data", "trip.json")...)
		cmd.Stdout = readOnly
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("%v: %v; want exit status 1", args, err)
		}
	}
}

// terminal is a pty that answers no query.
type terminal struct {
	workplace
	pty  *os.File
	cmd  *exec.Cmd
	seen string
}

func (w workplace) terminal(args ...string) *terminal {
	cmd := w.command(binary, args...)
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	testkit.Check(w, err)
	w.Cleanup(func() { _ = file.Close() })
	return &terminal{workplace: w, pty: file, cmd: cmd}
}

func (t *terminal) waitFor(text string) {
	t.Helper()
	from := len(t.seen)
	for chunk := make([]byte, 4096); !strings.Contains(t.seen[from:], text); {
		n, err := t.pty.Read(chunk)
		if t.seen += string(chunk[:n]); err != nil {
			t.Fatalf("%q never came:\n%s", text, t.seen)
		}
	}
}

// exit waits for the program to succeed, and returns all that it wrote.
func (t *terminal) exit() string {
	t.Helper()
	// Linux ends a pty's output with an error.
	rest, _ := io.ReadAll(t.pty)
	testkit.Check(t, t.cmd.Wait())
	return t.seen + string(rest)
}

func TestNoQueryOnASilentTerminal(t *testing.T) {
	output := newWorkplace(t).terminal("--version").exit()
	testkit.WantText(t, output, "userbench 0.")
	testkit.WantNoText(t, output, "\x1b")
}

func TestPlainPlayOnATerminal(t *testing.T) {
	term := newWorkplace(t).terminal("play", "--plain", "--data", "trip.json")
	term.waitFor("Turn 1 of 20: ")
	fmt.Fprintln(term.pty, "/answer F1")
	term.waitFor("send the same line again")
	fmt.Fprintln(term.pty, "/answer F1")
	term.waitFor("Turn 2 of 20: ")
	fmt.Fprint(term.pty, "\x04")
	output := term.exit()
	testkit.WantText(t, output, "F1 is the best", "userbench play --plain --resume ", "/userbench/episodes/")
	testkit.WantNoText(t, output, "\x1b")
}

func TestScreensOpenWithNoQueryAndRestoreTheTerminal(t *testing.T) {
	const altScreen, mainScreen = "\x1b[?1049h", "\x1b[?1049l"
	for name, args := range map[string][]string{"home": {}, "play": {"play"}} {
		t.Run(name, func(t *testing.T) {
			term := newWorkplace(t).terminal(append(args, "--data", "trip.json")...)
			term.waitFor(altScreen)
			testkit.Check(t, term.cmd.Process.Signal(syscall.SIGTERM))
			output := term.exit()
			testkit.WantText(t, output, mainScreen)
			testkit.WantNoText(t, output, "\x1b]11;?", "\x1b[6n")
		})
	}
}
