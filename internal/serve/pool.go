// Package serve lets others play over a connection: agents over HTTP and MCP, and participants over SSH.
package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/scenarios"
	"userbench/transcripts"
)

const (
	servedFolder = "served"
	// A finished episode's replies are kept for retries, but not for long, and not without limit.
	keepFinished = time.Minute
	maxFinished  = 8192
)

// Pool holds the open episodes. It is safe for concurrent use.
type Pool struct {
	setup  *setup.Setup
	source *scenarioSource
	user   runner.User
	via    string
	view   transcripts.View
	// session names this run of the server.
	session string
	// folder is empty when nothing is recorded.
	folder string
	idle   time.Duration

	mu       sync.Mutex
	episodes map[string]*hosted
	// open counts the unfinished episodes, and those that are being set up.
	open int
	// finished holds ids, oldest first.
	finished []string
	closed   bool

	// starts holds a *keyedStart for each startKey.
	starts sync.Map

	starting     sync.WaitGroup
	stopSweeping context.CancelFunc
}

// NewPool checks all that it can before the first client comes. via is "http" or "mcp".
func NewPool(s *setup.Setup, via string) (*Pool, error) {
	c := s.Config
	if c.Modes.Spec {
		return nil, errors.New("serve has no way to hand in a specification; turn it off with --set modes.spec=false")
	}
	if err := s.CheckHistory(); err != nil {
		return nil, err
	}
	p := &Pool{
		setup: s, via: via, view: c.Serve.View, session: runner.NewID(),
		idle:     time.Duration(c.Serve.IdleSeconds * float64(time.Second)),
		episodes: map[string]*hosted{},
	}
	if via == "mcp" {
		p.view = c.Serve.MCPView
	}
	var err error
	if p.user, err = s.User(c.User.Name); err != nil {
		return nil, err
	}
	if p.source, err = newScenarioSource(s); err != nil {
		return nil, err
	}
	if c.Serve.Record {
		// An MCP client chooses the working folder, so a relative path would be of no use to whoever watches.
		if p.folder, err = filepath.Abs(filepath.Join(c.Out, servedFolder, p.session)); err != nil {
			return nil, err
		}
	}
	if err := p.rehearse(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	p.stopSweeping = stop
	go p.sweep(ctx)
	return p, nil
}

// rehearse starts an episode and drops it, so that bad data, modes or an unwritable folder stop the server at once.
func (p *Pool) rehearse() error {
	id, err := p.setup.ScenarioAfter("")
	if err != nil {
		return err
	}
	scenario, err := p.source.suite.Load(id)
	if err != nil {
		return err
	}
	player := transcripts.Actor{Kind: transcripts.Agent, Name: p.setup.Config.Serve.Player}
	episode, err := p.begin(player, scenario, p.newStartRequest())
	if err != nil {
		return err
	}
	return discard(episode)
}

// Folder is where the transcripts go, or empty for nowhere.
func (p *Pool) Folder() string { return p.folder }

// startRequest is all that a client may choose about an episode.
type startRequest struct {
	Scenario string       `json:"scenario"`
	Seed     *int64       `json:"seed"`
	Settings env.Settings `json:"settings"`
	Player   string       `json:"player"`
	Attempts int          `json:"attempts"`
	Envs     []string     `json:"envs"`
	Split    string       `json:"split"`
}

// newStartRequest has the server's own rules, for a client's to be read over.
func (p *Pool) newStartRequest() startRequest {
	return startRequest{Settings: p.setup.Config.Rules, Attempts: 1}
}

func (p *Pool) start(request startRequest, client string, key startKey) (*hosted, error) {
	player, err := p.player(request, client)
	if err != nil {
		return nil, err
	}
	if err := request.Settings.Validate(); err != nil {
		return nil, badRequest("settings.%v", err)
	}
	if err := p.reserve(); err != nil {
		return nil, err
	}
	defer p.starting.Done()
	var h *hosted
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if h == nil {
			p.open--
			return
		}
		p.episodes[h.id] = h
	}()

	scenario, err := p.source.choose(request)
	if err != nil {
		return nil, err
	}
	episode, err := p.begin(player, scenario, request)
	if err != nil {
		return nil, err
	}
	if p.view == transcripts.Open {
		p.setup.MarkSeen(scenario)
	}
	if p.folder != "" {
		// Transcripts keep time in milliseconds, and a report must see that whatever the client does next came later.
		time.Sleep(min(time.Until(episode.Transcript().Started.Add(time.Millisecond)), time.Millisecond))
	}
	h = newHosted(rand.Text(), key, episode)
	return h, nil
}

func (p *Pool) reserve() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return refuse(http.StatusServiceUnavailable, "shutting_down", "the server is shutting down; use another, or start it again")
	}
	if p.open >= p.setup.Config.Serve.MaxOpen {
		return refuse(http.StatusTooManyRequests, "too_many_episodes", "%d episodes are open, which is the limit; finish or delete one, or raise serve.max_open", p.open)
	}
	p.open++
	p.starting.Add(1)
	return nil
}

func (p *Pool) begin(player transcripts.Actor, scenario *scenarios.Scenario, request startRequest) (*runner.Episode, error) {
	episode, err := p.setup.Start(setup.NewEpisode{
		Scenario: scenario, Traveller: p.user, Seed: request.Seed, Rules: &request.Settings, Folder: p.folder,
		Player: player, View: p.view, Via: p.via,
	})
	if err == nil {
		episode.SkipSync()
	}
	return episode, err
}

func (p *Pool) find(id string) (*hosted, error) {
	p.mu.Lock()
	h := p.episodes[id]
	p.mu.Unlock()
	if h == nil {
		return nil, errNoEpisode
	}
	h.touch()
	return h, nil
}

func (p *Pool) openCount() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.open
}

func (p *Pool) warn(text string) {
	if p.setup.Warn != nil {
		p.setup.Warn(text)
	}
}

const (
	// unnamed is the config's default player, which tells no agent from another.
	unnamed     = "agent"
	maxName     = 100
	maxAttempts = 100
)

// player says who is starting an episode. client is what their software says of itself.
func (p *Pool) player(request startRequest, client string) (transcripts.Actor, error) {
	name := cmp.Or(strings.TrimSpace(request.Player), p.setup.Config.Serve.Player, unnamed)
	if utf8.RuneCountInString(name) > maxName || txt.Line(name) != name {
		return transcripts.Actor{}, badRequest("player must be one line of plain text, of at most %d characters", maxName)
	}
	if request.Attempts < 1 || request.Attempts > maxAttempts {
		return transcripts.Actor{}, badRequest("attempts is %d; set it between 1 and %d", request.Attempts, maxAttempts)
	}
	origin := ""
	if name == unnamed {
		// A digest keeps whatever the client put in its header out of transcripts.
		origin = fmt.Sprintf("session=%.4x", sha256.Sum256([]byte(p.session+client)))
	}
	return transcripts.OutsideAgent(name, origin, request.Attempts), nil
}

// startKey is an idempotency key within one client's own, since two agents may well both count from 1.
type startKey struct{ client, player, key string }

type keyedStart struct {
	request startRequest
	episode func() (*hosted, error)
}

// startOnce opens one episode for a key however often it is asked, for as long as the pool keeps that episode.
func (p *Pool) startOnce(request startRequest, client, key string) (*hosted, error) {
	if key == "" {
		return p.start(request, client, startKey{})
	}
	if err := checkKey(key); err != nil {
		return nil, err
	}
	scoped := startKey{client: client, player: request.Player, key: key}
	fresh := &keyedStart{request: request, episode: sync.OnceValues(func() (*hosted, error) {
		h, err := p.start(request, client, scoped)
		if err != nil {
			p.starts.Delete(scoped)
		}
		return h, err
	})}
	stored, _ := p.starts.LoadOrStore(scoped, fresh)
	first := stored.(*keyedStart)
	if !reflect.DeepEqual(first.request, request) {
		return nil, refuse(http.StatusUnprocessableEntity, "key_reused",
			"that idempotency key started another episode; give each start a key of its own")
	}
	return first.episode()
}

func checkKey(key string) error {
	if len(key) > maxKey {
		return badRequest("the idempotency key has %d bytes; shorten it to %d", len(key), maxKey)
	}
	return nil
}
