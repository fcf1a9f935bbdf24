//go:build unix

package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

var smallTalk = testkit.ModelReply{Arguments: `{"thought":"t","choice":"action","content":"Hello there"}`}

// savedTurns passes over files that a kill left without a header.
func savedTurns(dir string) (turns, ended int) {
	paths, _ := transcripts.Find(dir)
	for _, path := range paths {
		if log, err := transcripts.Read(path); err == nil {
			turns += len(log.Turns)
			if log.End != nil {
				ended++
			}
		}
	}
	return turns, ended
}

func TestEvalSurvivesKillsAtRandomPoints(t *testing.T) {
	const episodes, turns, concurrency, kills = 40, 5, 4, 12
	w := newWorkplace(t)
	out, random := filepath.Join(w.dir, "runs"), rand.New(rand.NewPCG(1, 2))
	// Each sitting has its own server, so that a dead one's last calls are not counted as the next one's.
	sitting := func(answer func(testkit.ModelRequest) testkit.ModelReply) (*testkit.ModelServer, []string) {
		server := testkit.NewModelFunc(t, answer)
		return server, strings.Fields(fmt.Sprintf("eval --agent mock --base-url %s --server-moved --out runs --limit %d --max_turns %d --concurrency %d", server.URL, episodes, turns, concurrency))
	}
	saved := 0
	for range kills {
		at, due := random.IntN(12), make(chan struct{})
		server, args := sitting(func(r testkit.ModelRequest) testkit.ModelReply {
			if r.N == at {
				close(due)
			}
			return testkit.ModelReply{Arguments: smallTalk.Arguments, Hang: r.N > at+concurrency}
		})
		cmd := w.command(binary, args...)
		testkit.Check(t, cmd.Start())
		<-due
		time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
		testkit.Check(t, cmd.Process.Kill())
		_ = cmd.Wait()
		now, _ := savedTurns(out)
		if lost := len(server.Requests()) - (now - saved); lost < 0 || lost > concurrency {
			t.Fatalf("%d calls gave %d turns; only the %d under way may be lost", len(server.Requests()), now-saved, concurrency)
		}
		saved = now
	}
	server, args := sitting(func(testkit.ModelRequest) testkit.ModelReply { return smallTalk })
	testkit.WantText(t, w.run(0, "", args...), "40/40 finished")
	w.run(0, "", args...)
	w.run(0, "", "verify", "runs")
	total, ended := savedTurns(out)
	if calls := len(server.Requests()); total != episodes*turns || ended != episodes || calls != total-saved {
		t.Errorf("%d turns in %d episodes; the last sitting made %d calls for the %d that were left", total, ended, calls, total-saved)
	}
}

func TestEvalPortIsALoopbackServerAndABadKeyStopsTheRun(t *testing.T) {
	w := newWorkplace(t)
	server := testkit.NewModel(t, testkit.ModelError(401, "Incorrect API key provided"))
	port := strings.TrimSuffix(server.URL[strings.LastIndex(server.URL, ":")+1:], "/v1")
	output := w.run(1, "", "eval", "--model_name", "mock", "--port", port, "--concurrency", "1", "--save_name", "x")
	testkit.WantText(t, output, "stopped with 0 of 471 episodes finished")
	if _, err := os.Stat(filepath.Join(w.dir, legacyFolder)); err == nil || len(server.Requests()) != 1 {
		t.Errorf("%d calls; the reference's files: %v", len(server.Requests()), err)
	}
}

func TestLeavingTheDashboardStopsTheRun(t *testing.T) {
	const mainScreen = "\x1b[?1049l"
	w := newWorkplace(t)
	var mended atomic.Bool
	server := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
		return testkit.ModelReply{Arguments: smallTalk.Arguments, Hang: r.N > 2 && !mended.Load()}
	})
	args := []string{"eval", "--agent", "mock", "--base-url", server.URL, "--limit", "2", "--max_turns", "2", "--concurrency", "1"}
	term := w.terminal(args...)
	term.waitFor("1/2   ")
	fmt.Fprint(term.pty, "q")
	term.waitFor("the same command goes on from here")
	if _ = term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != 1 || !strings.Contains(term.seen, mainScreen) {
		t.Errorf("%v:\n%s", term.cmd.ProcessState, term.seen)
	}
	mended.Store(true)
	_, after, _ := strings.Cut(w.terminal(args...).exit(), mainScreen)
	testkit.WantText(t, after, "2 scored", "Score")
}
