package serve

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"userbench/internal/seeded"
	"userbench/internal/setup"
	"userbench/scenarios"
)

const (
	keptDecks     = 64
	keptScenarios = 512
	maxEnvs       = 64
	maxID         = 1000
	defaultPage   = 1000
	maxPage       = 10000
)

// scenarioSource chooses and loads scenarios. Episodes share them, since nothing changes a scenario.
type scenarioSource struct {
	suite *scenarios.Suite
	own   scenarios.Selection
	// published is set for data whose errors name files.
	published bool
	decks     cache[*deck]
	loaded    cache[*scenarios.Scenario]
}

// deck is a selection in the order that it is dealt.
type deck struct {
	entries []scenarios.Entry
	dealt   atomic.Uint64
}

func newDealer(d *setup.Setup) (*scenarioSource, error) {
	suite, err := d.Suite()
	return &scenarioSource{
		suite: suite, own: d.Selection(), published: d.Config.Scenarios.Data != "",
		decks: cache[*deck]{limit: keptDecks}, loaded: cache[*scenarios.Scenario]{limit: keptScenarios},
	}, err
}

func (d *scenarioSource) deal(request startRequest) (*scenarios.Scenario, error) {
	if id := strings.TrimSpace(request.Scenario); id != "" {
		return d.named(id)
	}
	deck, err := d.deck(request.Envs, request.Split)
	if err != nil {
		return nil, err
	}
	if request.Seed != nil {
		return d.load(seeded.Pick(seeded.New(*request.Seed, "scenario"), deck.entries).ID)
	}
	return d.load(deck.entries[(deck.dealt.Add(1)-1)%uint64(len(deck.entries))].ID)
}

func (d *scenarioSource) load(id string) (*scenarios.Scenario, error) {
	return d.loaded.get(id, func() (*scenarios.Scenario, error) { return d.suite.Load(id) })
}

func (d *scenarioSource) named(id string) (*scenarios.Scenario, error) {
	unknown := func() error {
		return refuse(http.StatusBadRequest, "no_scenario", "the server has no scenario %.200q; list its scenarios, and use one of their ids", id)
	}
	if len(id) > maxID {
		return nil, unknown()
	}
	scenario, err := d.load(id)
	if err == nil {
		return scenario, nil
	}
	// A scenario that is listed but does not load is the server's fault.
	if all, _ := d.deckOf(scenarios.Selection{Split: "all"}); all != nil && slices.ContainsFunc(all.entries, func(e scenarios.Entry) bool { return e.ID == id }) {
		return nil, err
	}
	return nil, unknown()
}

// deck fills in what a client left out from the server's own selection.
func (d *scenarioSource) deck(envs []string, split string) (*deck, error) {
	if len(envs) == 0 {
		envs = d.own.Envs
	}
	selection := scenarios.Selection{Split: strings.ToLower(cmp.Or(strings.TrimSpace(split), d.own.Split))}
	if !slices.Contains([]string{"test", "train", "all"}, selection.Split) {
		return nil, badRequest("there is no split %.40q; use test, train or all", split)
	}
	if len(envs) > maxEnvs {
		return nil, badRequest("envs has %d names; give at most %d", len(envs), maxEnvs)
	}
	for _, name := range envs {
		selection.Envs = append(selection.Envs, strings.ToLower(strings.TrimSpace(name)))
	}
	// The order in which envs are named must not change what a seed draws.
	slices.Sort(selection.Envs)
	selection.Envs = slices.Compact(selection.Envs)
	found, err := d.deckOf(selection)
	if err == nil {
		return found, nil
	}
	if !d.published {
		return nil, refuse(http.StatusBadRequest, "no_scenario", "%.300s", err.Error())
	}
	all, err := d.deckOf(scenarios.Selection{Split: "all"})
	if err != nil {
		return nil, err
	}
	return nil, refuse(http.StatusBadRequest, "no_scenario", "the server's data lacks scenarios for envs %.40q in split %s; try another split, or the envs %s",
		selection.Envs, selection.Split, strings.Join(all.envs(), ", "))
}

func (d *scenarioSource) deckOf(selection scenarios.Selection) (*deck, error) {
	return d.decks.get(strings.Join(append([]string{selection.Split}, selection.Envs...), "\x00"), func() (*deck, error) {
		made := &deck{}
		for entry, err := range d.suite.Deal(selection) {
			if err != nil {
				return nil, err
			}
			made.entries = append(made.entries, entry)
		}
		return made, nil
	})
}

func (d *deck) envs() []string {
	var envs []string
	for _, entry := range d.entries {
		envs = append(envs, entry.Env)
	}
	slices.Sort(envs)
	return slices.Compact(envs)
}

type listRequest struct {
	Envs   []string `json:"envs"`
	Split  string   `json:"split"`
	Offset int      `json:"offset"`
	Limit  int      `json:"limit"`
}

type listReply struct {
	Scenarios []scenarios.Entry `json:"scenarios"`
	Total     int               `json:"total"`
	// NextOffset is nil on the last page.
	NextOffset *int `json:"next_offset"`
}

func (d *scenarioSource) list(request listRequest) (*listReply, error) {
	if request.Offset < 0 {
		return nil, badRequest("offset is %d; it counts from 0", request.Offset)
	}
	if request.Limit < 1 || request.Limit > maxPage {
		return nil, badRequest("limit is %d; set it between 1 and %d", request.Limit, maxPage)
	}
	deck, err := d.deck(request.Envs, request.Split)
	if err != nil {
		return nil, err
	}
	total := len(deck.entries)
	from := min(request.Offset, total)
	to := min(from+request.Limit, total)
	reply := &listReply{Scenarios: deck.entries[from:to], Total: total}
	if to < total {
		reply.NextOffset = &to
	}
	return reply, nil
}

// cache keeps a bounded number of values. It drops one at random, since dealing in turn would defeat dropping the oldest.
type cache[V any] struct {
	limit  int
	mu     sync.Mutex
	values map[string]V
}

func (c *cache[V]) get(key string, build func() (V, error)) (V, error) {
	c.mu.Lock()
	value, ok := c.values[key]
	c.mu.Unlock()
	if ok {
		return value, nil
	}
	value, err := build()
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if first, ok := c.values[key]; ok {
		return first, nil
	}
	if c.values == nil {
		c.values = map[string]V{}
	}
	for other := range c.values {
		if len(c.values) < c.limit {
			break
		}
		delete(c.values, other)
	}
	c.values[key] = value
	return value, nil
}
