package serve

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"userbench/env"
	"userbench/internal/setup"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

// builtinSetup has no providers, so no test can reach a real one.
func builtinSetup(t testing.TB, settings ...string) *setup.Setup {
	defaults, err := os.ReadFile("../../config.toml")
	testkit.Check(t, err)
	c, err := setup.LoadConfig(setup.Sources{Defaults: defaults})
	testkit.Check(t, err)
	c.Providers, c.Out = nil, t.TempDir()
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		testkit.Check(t, c.Set(key, value))
	}
	return setup.New(c)
}

// rig is a server on loopback. Every reply that passes through it is checked against the OpenAPI description.
type rig struct {
	t     testing.TB
	pool  *Pool
	front *HTTP
	user  *gatedUser
	// stop shuts the server down as a signal does.
	stop func()

	mu  sync.Mutex
	log []string
}

// gatedUser takes the text as the verdict. It holds the message "slow" until it is let go, and panics on "panic".
type gatedUser struct {
	testkit.LiteralUser
	entered, proceed chan struct{}
}

func (u *gatedUser) JudgeMessage(ctx context.Context, request env.MessageRequest) (env.Verdict, error) {
	switch request.Text {
	case "slow":
		u.entered <- struct{}{}
		<-u.proceed
	case "panic":
		panic("a fault in the judge")
	}
	if err := ctx.Err(); err != nil {
		return env.Verdict{}, err
	}
	return u.LiteralUser.JudgeMessage(ctx, request)
}

// tripRig serves the test trip, with a gatedUser.
func tripRig(t testing.TB, settings ...string) *rig {
	data := testkit.Write(t, t.TempDir(), "trip.json", testkit.TripJSON)
	r := newRig(t, append([]string{"scenarios.data=" + data}, settings...)...)
	r.user = &gatedUser{entered: make(chan struct{}, 1), proceed: make(chan struct{})}
	r.pool.user.User = r.user
	return r.serve("")
}

func newRig(t testing.TB, settings ...string) *rig {
	r := &rig{t: t}
	d := builtinSetup(t, settings...)
	d.Warn = func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.log = append(r.log, text)
	}
	var err error
	r.pool, err = NewPool(d, "http")
	testkit.Check(t, err)
	t.Cleanup(r.pool.Close)
	return r
}

func (r *rig) serve(token string) *rig {
	var err error
	r.front, err = Listen(r.pool, token)
	testkit.Check(r.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- r.front.Serve(ctx) }()
	r.stop = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		if err := <-done; err != nil {
			r.t.Error(err)
		}
		r.pool.Close()
	})
	r.t.Cleanup(r.stop)
	return r
}

func (r *rig) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.log, "\n")
}

type answer struct {
	gjson.Result
	t      testing.TB
	status int
	header http.Header
}

// call takes headers as names and values in turn.
func (r *rig) call(method, path, body string, headers ...string) answer {
	r.t.Helper()
	request, err := http.NewRequest(method, r.front.URL()+path, strings.NewReader(body))
	testkit.Check(r.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	testkit.Check(r.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	testkit.Check(r.t, err)
	checkDescribed(r.t, request, body, response, text)
	testkit.WantNoText(r.t, string(text), os.TempDir()+string(os.PathSeparator), "trip.json")
	return answer{gjson.ParseBytes(text), r.t, response.StatusCode, response.Header}
}

func (r *rig) start(body string) string {
	r.t.Helper()
	return "/v1/episodes/" + r.call("POST", "/v1/episodes", body).is(200).Get("id").String()
}

func (r *rig) step(episode, action string, headers ...string) answer {
	r.t.Helper()
	return r.call("POST", episode+"/step", `{"action":"`+action+`"}`, headers...)
}

func (r *rig) recorded() []*transcripts.Transcript {
	r.t.Helper()
	paths, _ := transcripts.Find(r.pool.setup.Config.Out)
	var all []*transcripts.Transcript
	for _, path := range paths {
		log, err := transcripts.Read(path)
		testkit.Check(r.t, err)
		testkit.Check(r.t, log.Verify())
		all = append(all, log)
	}
	return all
}

func (a answer) is(status int, parts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("status %d; want %d: %s", a.status, status, a.Raw)
	}
	testkit.WantText(a.t, a.Get("code").String()+" "+a.Get("error").String(), parts...)
	return a
}

// has takes paths and their JSON in turn. Empty JSON stands for a missing field.
func (a answer) has(pairs ...string) answer {
	a.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := a.Get(pairs[i]).Raw; got != pairs[i+1] {
			a.t.Errorf("%s is %q; want %q in %s", pairs[i], got, pairs[i+1], a.Raw)
		}
	}
	return a
}
