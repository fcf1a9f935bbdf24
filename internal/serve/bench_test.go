package serve

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

// script is one whole episode, as request bodies.
type script struct {
	start []byte
	steps [][]byte
}

// askerScripts has the asker play a split, for a real mix of searches, questions and answers.
func askerScripts(b *testing.B, split string) []script {
	d := builtinSetup(b, "scenarios.split="+split)
	suite, err := d.Suite()
	testkit.Check(b, err)
	agent, err := d.AgentNamed("asker")
	testkit.Check(b, err)
	user, err := d.User("offline")
	testkit.Check(b, err)
	var scripts []script
	for entry, err := range suite.Deal(d.Selection()) {
		testkit.Check(b, err)
		scenario, err := suite.Load(entry.ID)
		testkit.Check(b, err)
		episode, err := runner.Start("", transcripts.Header{Scenario: scenario, Settings: d.Config.Rules}, user)
		testkit.Check(b, err)
		testkit.Check(b, episode.Run(b.Context(), agent, nil))
		s := script{start: fmt.Appendf(nil, `{"scenario":%q}`, entry.ID)}
		for _, turn := range episode.Transcript().Turns {
			body, err := json.Marshal(turn.Action)
			testkit.Check(b, err)
			s.steps = append(s.steps, body)
		}
		scripts = append(scripts, s)
	}
	return scripts
}

// crowd is a number of clients, each with a connection and an episode of its own.
type crowd struct {
	url     string
	scripts []script
	players []player
	dealt   atomic.Int64
	took    time.Duration
}

type player struct {
	client *http.Client
	url    string
	left   [][]byte
	reply  bytes.Buffer
}

func newCrowd(b *testing.B, url string, size int, scripts []script) *crowd {
	c := &crowd{url: url + "/v1/episodes", scripts: scripts, players: make([]player, size)}
	for i := range c.players {
		c.players[i].client = &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
		b.Cleanup(c.players[i].client.CloseIdleConnections)
	}
	return c
}

func (p *player) post(url string, body []byte) error {
	response, err := p.client.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	p.reply.Reset()
	if _, err := p.reply.ReadFrom(response.Body); err != nil || response.StatusCode == http.StatusOK {
		return err
	}
	return fmt.Errorf("%s: %s", response.Status, &p.reply)
}

// play has each player take some steps. Starting episodes counts in the time, but not as steps.
func (c *crowd) play(b *testing.B, steps int) {
	began := time.Now()
	var players sync.WaitGroup
	for i := range c.players {
		players.Go(func() {
			for range steps {
				if err := c.step(&c.players[i]); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	players.Wait()
	c.took += time.Since(began)
	if b.Failed() {
		b.FailNow()
	}
}

func (c *crowd) step(p *player) error {
	if len(p.left) == 0 {
		s := c.scripts[int(c.dealt.Add(1))%len(c.scripts)]
		if err := p.post(c.url, s.start); err != nil {
			return err
		}
		p.url, p.left = c.url+"/"+gjson.GetBytes(p.reply.Bytes(), "id").String()+"/step", s.steps
	}
	body := p.left[0]
	p.left = p.left[1:]
	return p.post(p.url, body)
}

// BenchmarkSteps sends the same requests to the server and to a handler that does nothing, in alternating rounds.
func BenchmarkSteps(b *testing.B) {
	const round = 4096
	for _, split := range []string{"test", "train"} {
		b.Run(split, func(b *testing.B) {
			scripts := askerScripts(b, split)
			for _, open := range []int{1, 64, 1024} {
				b.Run(fmt.Sprint("open=", open), func(b *testing.B) {
					idle := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"id":"none"}`) }))
					b.Cleanup(idle.Close)
					served := newCrowd(b, newRig(b, "serve.record=false").serve("").front.URL(), open, scripts)
					nothing := newCrowd(b, idle.URL, open, scripts)
					for _, c := range []*crowd{served, nothing} {
						c.play(b, 2*round/open)
						c.took = 0
					}
					for b.Loop() {
						served.play(b, round/open)
						nothing.play(b, round/open)
					}
					b.ReportMetric(float64(b.N*round)/served.took.Seconds(), "steps/s")
					b.ReportMetric(float64(b.N*round)/nothing.took.Seconds(), "nothing/s")
					b.ReportMetric(nothing.took.Seconds()/served.took.Seconds(), "ratio")
				})
			}
		})
	}
}

// BenchmarkMemory compares the live heap after 20,000 episodes and after 100,000. Each has a search, a question and an end.
func BenchmarkMemory(b *testing.B) {
	const clients = 16
	scripts := askerScripts(b, "train")
	for i, s := range scripts {
		scripts[i].steps = [][]byte{s.steps[0], s.steps[1], []byte(`{"choice":"finish","idempotency_key":"last"}`)}
	}
	for b.Loop() {
		c := newCrowd(b, newRig(b, "serve.record=false").serve("").front.URL(), clients, scripts)
		heapAfter := func(episodes int) float64 {
			c.play(b, 3*episodes/clients)
			runtime.GC()
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			return float64(stats.HeapAlloc) / 1e6
		}
		early, late := heapAfter(20_000), heapAfter(80_000)
		b.ReportMetric(early, "MB@20k")
		b.ReportMetric(late, "MB@100k")
		b.ReportMetric(late/early, "growth")
	}
}
