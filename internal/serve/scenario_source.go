package serve

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"userbench/internal/domain"
	"userbench/internal/seeded"
	"userbench/internal/setup"
	"userbench/scenarios"
)

const (
	keptRotations = 64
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
	rotations cache[*rotation]
	loaded    cache[*scenarios.Scenario]
}

// rotation is a selection whose scenarios are handed out in turn.
type rotation struct {
	entries []scenarios.Entry
	served  atomic.Uint64
}

func newScenarioSource(s *setup.Setup) (*scenarioSource, error) {
	suite, err := s.Suite()
	return &scenarioSource{
		suite: suite, own: s.Selection(), published: s.Config.Scenarios.Data != "",
		rotations: cache[*rotation]{limit: keptRotations}, loaded: cache[*scenarios.Scenario]{limit: keptScenarios},
	}, err
}

func (s *scenarioSource) choose(request startRequest) (*scenarios.Scenario, error) {
	if id := strings.TrimSpace(request.Scenario); id != "" {
		return s.named(id)
	}
	chosen, err := s.rotation(request.Envs, request.Split)
	if err != nil {
		return nil, err
	}
	if request.Seed != nil {
		return s.load(seeded.Pick(seeded.New(*request.Seed, "scenario"), chosen.entries).ID)
	}
	return s.load(chosen.entries[(chosen.served.Add(1)-1)%uint64(len(chosen.entries))].ID)
}

func (s *scenarioSource) load(id string) (*scenarios.Scenario, error) {
	return s.loaded.get(id, func() (*scenarios.Scenario, error) { return s.suite.Load(id) })
}

// terms describe the domain, which all of a suite's scenarios share.
func (s *scenarioSource) terms() (*domain.Terms, error) {
	if s.published {
		return domain.DefaultTerms(), nil
	}
	own, err := s.rotation(nil, "")
	if err != nil {
		return nil, err
	}
	first, err := s.load(own.entries[0].ID)
	if err != nil {
		return nil, err
	}
	return first.Terms(), nil
}

func (s *scenarioSource) named(id string) (*scenarios.Scenario, error) {
	unknown := refuse(http.StatusBadRequest, "no_scenario",
		"the server has no scenario %.200q; list its scenarios, and use one of their ids", id)
	if len(id) > maxID {
		return nil, unknown
	}
	scenario, err := s.load(id)
	if err == nil {
		return scenario, nil
	}
	// A scenario that is listed but does not load is the server's fault.
	all, _ := s.rotationOf(scenarios.Selection{Split: "all"})
	if all != nil && slices.ContainsFunc(all.entries, func(e scenarios.Entry) bool { return e.ID == id }) {
		return nil, err
	}
	return nil, unknown
}

// rotation fills in what a client left out from the server's own selection.
func (s *scenarioSource) rotation(envs []string, split string) (*rotation, error) {
	if len(envs) == 0 {
		envs = s.own.Envs
	}
	selection := scenarios.Selection{Split: strings.ToLower(cmp.Or(strings.TrimSpace(split), s.own.Split))}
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
	found, err := s.rotationOf(selection)
	if err == nil {
		return found, nil
	}
	if !s.published {
		return nil, refuse(http.StatusBadRequest, "no_scenario", "%.300s", err.Error())
	}
	all, err := s.rotationOf(scenarios.Selection{Split: "all"})
	if err != nil {
		return nil, err
	}
	var held []string
	for _, entry := range all.entries {
		held = append(held, entry.Env)
	}
	slices.Sort(held)
	return nil, refuse(http.StatusBadRequest, "no_scenario", "the server's data lacks scenarios for envs %.40q in split %s; try another split, or the envs %s",
		selection.Envs, selection.Split, strings.Join(slices.Compact(held), ", "))
}

func (s *scenarioSource) rotationOf(selection scenarios.Selection) (*rotation, error) {
	key := strings.Join(append([]string{selection.Split}, selection.Envs...), "\x00")
	return s.rotations.get(key, func() (*rotation, error) {
		made := &rotation{}
		for entry, err := range s.suite.Deal(selection) {
			if err != nil {
				return nil, err
			}
			made.entries = append(made.entries, entry)
		}
		return made, nil
	})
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

func (s *scenarioSource) list(request listRequest) (*listReply, error) {
	if request.Offset < 0 {
		return nil, badRequest("offset is %d; it counts from 0", request.Offset)
	}
	if request.Limit < 1 || request.Limit > maxPage {
		return nil, badRequest("limit is %d; set it between 1 and %d", request.Limit, maxPage)
	}
	chosen, err := s.rotation(request.Envs, request.Split)
	if err != nil {
		return nil, err
	}
	total := len(chosen.entries)
	from := min(request.Offset, total)
	to := min(from+request.Limit, total)
	reply := &listReply{Scenarios: chosen.entries[from:to], Total: total}
	if to < total {
		reply.NextOffset = &to
	}
	return reply, nil
}

// cache keeps a bounded number of values. It drops one at random, since a rotation would defeat dropping the oldest.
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
