package serve

import (
	"context"
	"crypto/rand"
	"errors"
	"log"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"userbench/internal/study"
)

// WebConfig is the study that a web server offers, and how.
type WebConfig struct {
	Study *study.Study
	// Log gets pseudonyms, and never a code, a worker's id, a secret or an address.
	Log    *log.Logger
	Limits WebLimits
	// Loopback says that only this machine can connect, so that any name but its own or the study's is a trick.
	Loopback bool
	// Preview says that Study is a scratch copy, in which every visitor is given a code.
	Preview bool
}

// WebLimits bound what browsers can take.
type WebLimits struct {
	// Idle is how long an open episode is kept without a request, and Linger how long any other session is.
	Idle, Linger time.Duration
	// Client is the longest that sending a request, or reading a reply, may take.
	Client time.Duration
	// Body caps a request's bytes.
	Body int64
	// PerAddress and Overall pace the replies to wrong codes, and PerPerson the requests of someone signed in.
	PerAddress, Overall, PerPerson Pace
	// Patience is the longest that a paced request waits.
	Patience time.Duration
}

// DefaultWebLimits suit a study. docs/studies.md lists them.
func DefaultWebLimits() WebLimits {
	ssh := DefaultSSHLimits()
	return WebLimits{
		Idle: ssh.Idle, Linger: 30 * time.Second, Client: 30 * time.Second, Body: 1 << 20,
		PerAddress: ssh.PerAddress, Overall: ssh.Overall, Patience: ssh.Patience,
		PerPerson: Pace{Burst: 300, Every: 20 * time.Millisecond},
	}
}

// Web is a study's front end for browsers. All that it must remember is in the study's folder or in a cookie.
type Web struct {
	WebConfig
	mux     http.ServeMux
	origins http.CrossOriginProtection
	// public is the address that participants are given, which may be empty.
	public  atomic.Pointer[url.URL]
	cookie  string
	guesses *throttle
	// checking bounds the codes being looked up at once, so that a flood leaves the books to those who are playing.
	checking chan struct{}
	people   roster

	// running ends at Close, and with it the work that steps counts.
	running context.Context
	stop    context.CancelFunc
	steps   group
}

// NewWeb returns the handler of a study's pages. The caller closes it.
func NewWeb(c WebConfig) (*Web, error) {
	tag, err := c.Study.Tag()
	if err != nil {
		return nil, err
	}
	s := &Web{
		WebConfig: c,
		cookie:    "userbench-" + tag,
		guesses:   newThrottle(c.Limits.PerAddress, c.Limits.Overall),
		checking:  make(chan struct{}, 2),
		people:    roster{present: map[string]*attendee{}},
	}
	if c.Preview {
		// The cookie of an earlier preview holds a code that was erased with it.
		s.cookie = "userbench-preview-" + rand.Text()[:8]
	}
	if err := s.learnAddress(); err != nil {
		return nil, err
	}
	s.running, s.stop = context.WithCancel(context.Background())
	s.routeEntry()
	s.routeStages()
	s.routeEpisode()
	s.mux.HandleFunc("GET /static/{name}", s.serveAsset)
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.tell(w, r, notFound) })
	return s, nil
}

// Serve answers until ctx ends, and then finishes the requests that are under way.
func (s *Web) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s, ReadTimeout: s.Limits.Client, IdleTimeout: keepAlive, MaxHeaderBytes: maxHeader,
		ErrorLog: log.New(addressless{s.Log}, "", 0),
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	// A browser opens spare connections, which Shutdown would wait for.
	grace, cancel := context.WithTimeout(context.Background(), webGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

const webGrace = 2 * time.Second

// Close gives up on replies that a model has yet to make, which uses no turn, and signs everyone out.
func (s *Web) Close() {
	s.stop()
	s.steps.wait()
	s.signOutAll()
}

func (s *Web) signOutAll() {
	for _, a := range s.people.all() {
		a.mu.Lock()
		s.dismiss(a)
		a.mu.Unlock()
	}
}
