//go:build unix

package cli

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"userbench/env"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

// crowd is a web study, served by the real program, that workers all join at once by its link.
type crowd struct {
	*hostedStudy
	base    string
	workers []*crowdWorker
	// thinking is the mean wait before each form.
	thinking time.Duration
	// killPoints are counts of the forms sent by everyone, after which the server gets SIGKILL and is started again.
	killPoints map[int]bool
	sent       atomic.Int64
	kills      chan chan struct{}
	// beforeStop, if set, runs while the process that is about to end can still be measured.
	beforeStop func(pid int)
}

func newCrowd(t testing.TB, people int, thinking time.Duration, killPoints ...int) *crowd {
	c := &crowd{
		hostedStudy: &hostedStudy{TB: t, dir: t.TempDir()},
		workers:     make([]*crowdWorker, people), thinking: thinking,
		killPoints: map[int]bool{}, kills: make(chan chan struct{}, len(killPoints)),
	}
	for _, point := range killPoints {
		c.killPoints[point] = true
	}
	c.output("study", "init", "s")
	testkit.Write(t, c.dir, "s/study.toml", fmt.Sprintf(crowdStudy, people))
	return c
}

func (c *crowd) output(args ...string) string {
	cmd, complaint := c.command(binary, args...), &strings.Builder{}
	cmd.Stderr = complaint
	out, err := cmd.Output()
	if err != nil {
		c.Fatalf("%v: %v\n%s%s", args[:2], err, out, complaint)
	}
	return strings.TrimSpace(string(out))
}

func (c *crowd) serve(address string) (base string) {
	server := c.command(binary, "study", "serve", "s", "--web", "--listen", address)
	c.server, server.Stderr = server, &c.log
	out, err := server.StdoutPipe()
	testkit.Check(c, err)
	testkit.Check(c, server.Start())
	c.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		_ = server.Wait()
		c.Fatalf("the server did not start:\n%s", &c.log)
	}
	return strings.TrimRight(line, "/\n")
}

func (c *crowd) end(signal syscall.Signal) {
	if c.beforeStop != nil {
		c.beforeStop(c.server.Process.Pid)
	}
	c.stop(signal)
}

// run has everyone take part, and checks that nothing was lost.
func (c *crowd) run() {
	c.base = c.serve("127.0.0.1:0")
	link := c.output("study", "link", "s", "--url", c.base)
	// The limit only turns a hang into a failure.
	ctx, cancel := context.WithTimeout(c.Context(), 3*time.Minute)
	defer cancel()
	var all sync.WaitGroup
	for i := range c.workers {
		jar, err := cookiejar.New(nil)
		testkit.Check(c, err)
		client := &http.Client{Jar: jar, Transport: &http.Transport{}}
		w := &crowdWorker{crowd: c, ctx: ctx, id: workerID(i), number: i, client: client}
		c.workers[i] = w
		all.Go(func() {
			defer client.CloseIdleConnections()
			w.takePart(link)
		})
	}
	go func() { all.Wait(); close(c.kills) }()
	restarts := 0
	for killed := range c.kills {
		c.end(syscall.SIGKILL)
		close(killed)
		c.serve(strings.TrimPrefix(c.base, "http://"))
		restarts++
	}
	c.end(syscall.SIGTERM)
	for _, w := range c.workers {
		if w.err != nil {
			c.Fatalf("%s: %v", w.id, w.err)
		}
	}
	if restarts != len(c.killPoints) {
		c.Errorf("the server was killed %d times, want %d", restarts, len(c.killPoints))
	}
	testkit.WantNoText(c, c.log.String(), "DATA RACE", "panic")
	c.checkBooks()
}

func (c *crowd) checkBooks() {
	books, err := os.ReadFile(filepath.Join(c.dir, "s", "people.json"))
	testkit.Check(c, err)
	people := gjson.GetBytes(books, "people")
	approved := gjson.Get(c.output("study", "payments", "s", "--format", "json"), "approve")
	if places, paid := len(people.Array()), len(approved.Array()); places != len(c.workers) || paid != len(c.workers) {
		c.Fatalf("%d workers have %d places, and %d are to be paid", len(c.workers), places, paid)
	}
	conditions, codes := map[string]int{}, map[string]bool{}
	var paths []string
	for _, w := range c.workers {
		person, payment := people.Get(`#(worker.id=="`+w.id+`")`), approved.Get(`#(worker=="`+w.id+`")`)
		if payment.Get("completion_code").Str != w.completion || codes[w.completion] || payment.Get("flags.#").Int() > 0 {
			c.Errorf("%s was shown %s, and has the payment %s", w.id, w.completion, payment)
		}
		codes[w.completion] = true
		conditions[person.Get("condition").Str]++
		paths = append(paths, w.checkRecords(person)...)
	}
	if each := len(c.workers) / 3; conditions["a"] < each || conditions["b"] < each || conditions["c"] < each {
		c.Errorf("the conditions have %v", conditions)
	}
	if stored, _ := filepath.Glob(filepath.Join(c.dir, "s", "episodes", "*", "*.jsonl")); len(stored) != len(paths) {
		c.Errorf("there are %d transcripts, want %d", len(stored), len(paths))
	}
	if verified := c.output(append([]string{"verify"}, paths...)...); strings.Count(verified, "8 turns, finished") != len(paths) {
		c.Errorf("verify says\n%s", verified)
	}
}

// checkRecords compares what a worker sent with what the study kept, and returns their transcripts' paths.
func (w *crowdWorker) checkRecords(person gjson.Result) (paths []string) {
	if person.Get("answers.first").Str != "first "+w.id || person.Get("answers.last").Str != "last "+w.id {
		w.Errorf("%s has the record %s", w.id, person)
	}
	for i, sent := range w.steps {
		path := filepath.Join(w.dir, "s", "episodes", person.Get("pseudonym").Str, fmt.Sprintf("episode-%d.jsonl", i+1))
		t, err := transcripts.Read(path)
		testkit.Check(w, err)
		var kept []env.Action
		for _, turn := range t.Turns {
			kept = append(kept, turn.Action)
		}
		if !slices.Equal(kept, sent) {
			w.Errorf("%s sent %v, and %s has %v", w.id, sent, path, kept)
		}
		reason := person.Get(fmt.Sprintf("assigned.%d.reason", i)).Str
		if reason != fmt.Sprint(w.id, i) || t.Condition != person.Get("condition").Str {
			w.Errorf("%s is in the condition %q, and %s has the record %s", path, t.Condition, w.id, person)
		}
		paths = append(paths, path)
	}
	return paths
}

func TestACrowdInTheBrowserLosesNothingThroughKills(t *testing.T) {
	const people = 9
	// The first comes while others are still arriving, and the last is the very last form.
	killPoints := []int{1, people * crowdForms}
	for point := people; point < people*crowdForms; point += 2*people + 1 {
		killPoints = append(killPoints, point)
	}
	newCrowd(t, people, 0, killPoints...).run()
}
