package setup

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

// realServer returns the URL and model that the environment names. With USERBENCH_TEST_RECORD set to
// a folder, the URL is that of a proxy, which saves each response there.
func realServer(t *testing.T) (baseURL, model string) {
	baseURL, model = os.Getenv("USERBENCH_TEST_URL"), os.Getenv("USERBENCH_TEST_MODEL")
	if baseURL == "" || model == "" {
		t.Skip("set USERBENCH_TEST_URL and USERBENCH_TEST_MODEL to test against a real server")
	}
	dir := os.Getenv("USERBENCH_TEST_RECORD")
	if dir == "" {
		return baseURL, model
	}
	target, err := url.Parse(baseURL)
	testkit.Check(t, err)
	var count atomic.Int32
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Transport: &http.Transport{DisableKeepAlives: true},
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: target.Scheme, Host: target.Host}) },
		ModifyResponse: func(response *http.Response) error {
			file, err := os.Create(filepath.Join(dir, fmt.Sprintf("%s-%02d-%d.txt", t.Name(), count.Add(1), response.StatusCode)))
			t.Cleanup(func() { _ = file.Close() })
			response.Body = struct {
				io.Reader
				io.Closer
			}{io.TeeReader(response.Body, file), response.Body}
			return err
		},
	})
	t.Cleanup(proxy.Close)
	return proxy.URL + target.Path, model
}

// These check the plumbing, which must work however badly the model plays.

func TestRealAgent(t *testing.T) {
	baseURL, model := realServer(t)
	episode, agent := watching(t, baseURL, "agent.name="+model, "max_steps=2", "agent.max_tokens=150")
	drafts := 0
	for !episode.Done() {
		testkit.Check(t, episode.Advance(t.Context(), agent, func(move runner.Move) {
			if move.Thought != "" {
				drafts++
			}
		}))
	}
	log, err := transcripts.Read(episode.Path())
	testkit.Check(t, err)
	testkit.Check(t, log.Verify())
	for _, turn := range log.Turns {
		t.Logf("%s: %s (%d re-prompts, salvaged: %v)", turn.Action, turn.Outcome, turn.Reprompts, turn.Salvaged)
	}
	if usage, _ := log.Usage(); drafts == 0 || usage.Output == 0 || usage.Unreported > 0 || len(log.Turns) == 0 {
		t.Errorf("%d turns and %d drafts, using %+v and ending %+v", len(log.Turns), drafts, usage, log.End)
	}
}

func TestRealTraveller(t *testing.T) {
	baseURL, model := realServer(t)
	episode := playing(t, setupWith(t, "user.name="+model, "user.base_url="+baseURL, "user.max_tokens=300", "elicitation_interval=1"))
	testkit.Check(t, episode.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Search, Content: "hotel in Lisbon, May 3 to 9"}}))
	testkit.Check(t, episode.Step(t.Context(), ask("Do you need a gym at the hotel?")))
	log := episode.Transcript()
	testkit.Check(t, log.Verify())
	for _, turn := range log.Turns {
		t.Logf("%s: %+v %.100q", turn.Action, *turn.Verdict, turn.Feedback)
	}
	if _, usage := log.Usage(); log.Turns[1].Revealed == "" || usage.Output == 0 || usage.Unreported > 0 {
		t.Errorf("revealed %q, using %+v", log.Turns[1].Revealed, usage)
	}
}

func TestRealOverflow(t *testing.T) {
	baseURL, model := realServer(t)
	if os.Getenv("USERBENCH_TEST_SMALL_CONTEXT") == "" {
		t.Skip("set USERBENCH_TEST_SMALL_CONTEXT if the server refuses a prompt of 20,000 tokens")
	}
	episode, agent := watching(t, baseURL, "agent.name="+model)
	for range 2 {
		testkit.Check(t, episode.Step(t.Context(), ask(strings.Repeat("7 ", env.MaxContent/2))))
	}
	if err := episode.Advance(t.Context(), agent, nil); !errors.Is(err, llm.ErrContextOverflow) || episode.Done() {
		t.Errorf("got %v; want an overflow that leaves the episode open", err)
	}
}
