// Package desk turns a Config into episodes: it opens the suite, picks the scenario and seats the players.
package desk

import (
	"cmp"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"

	"userbench/internal/config"
	"userbench/internal/runner"
	"userbench/scenarios"
	"userbench/transcripts"
)

const watchedFolder = "watched"

// Desk is safe for concurrent use.
type Desk struct {
	Config *config.Config
	// Suite opens the configured scenarios on first use, since resuming and replaying need none.
	Suite func() (*scenarios.Suite, error)
	// Script says that a program has the person's seat, so that its episodes stay out of human baselines.
	Script bool

	diverted atomic.Pointer[func(string)]
	// Warn hears what a model's client had to change or put up with. It may be nil, and is called
	// from any goroutine, so replace it only while no step is under way.
	Warn func(string)

	// users holds a func() (runner.User, error) for each name, so that episodes share a client.
	users sync.Map
}

// New returns a desk for a config.
func New(c *config.Config) *Desk {
	return &Desk{Config: c, Suite: sync.OnceValues(func() (*scenarios.Suite, error) {
		if c.Scenarios.Data != "" {
			return scenarios.Open(c.Scenarios.Data)
		}
		return scenarios.Builtin(c.Scenarios.Catalog...)
	})}
}

// Selection is the configured choice of envs and split.
func (d *Desk) Selection() scenarios.Selection {
	return scenarios.Selection{Envs: d.Config.Scenarios.Envs, Split: d.Config.Scenarios.Split}
}

// Play starts an episode for the configured person. With no id, it takes the next scenario that they have not met.
func (d *Desk) Play(id, via string) (*runner.Episode, error) {
	suite, err := d.Suite()
	if err != nil {
		return nil, err
	}
	if id == "" {
		if id, err = d.leastPlayed(suite); err != nil {
			return nil, err
		}
	}
	player := transcripts.Actor{Kind: d.kind(), Name: d.Config.Play.Player}
	return d.start(d.Config.Out, id, transcripts.Header{Player: player, Via: via, View: d.Config.Play.View})
}

// Watch starts an episode for an agent. It lies below the out folder, apart from people's own.
// With no id, it takes the selection's first scenario.
func (d *Desk) Watch(id string, agent runner.Agent) (*runner.Episode, error) {
	if id == "" {
		var err error
		if id, err = d.After(""); err != nil {
			return nil, err
		}
	}
	header := transcripts.Header{Player: agent.Actor(), Via: "watch", View: agent.Audience().View}
	return d.start(filepath.Join(d.Config.Out, watchedFolder), id, header)
}

// After returns the selection's scenario that follows id: the first if id is empty, the last or not among them.
func (d *Desk) After(id string) (string, error) {
	suite, err := d.Suite()
	if err != nil {
		return "", err
	}
	first, previous := "", ""
	for entry, err := range suite.Deal(d.Selection()) {
		if err != nil || previous == id {
			return entry.ID, err
		}
		first, previous = cmp.Or(first, entry.ID), entry.ID
	}
	return first, nil
}

// start completes a header from the config, and records the episode in dir.
func (d *Desk) start(dir, scenarioID string, header transcripts.Header) (*runner.Episode, error) {
	suite, err := d.Suite()
	if err != nil {
		return nil, err
	}
	if header.Scenario, err = suite.Load(scenarioID); err != nil {
		return nil, err
	}
	user, err := d.User(d.Config.User.Name)
	if err != nil {
		return nil, err
	}
	header.ID, header.Seed, header.Settings = runner.NewID(), d.Config.Seed, d.Config.Rules
	return runner.Start(filepath.Join(dir, header.ID+".jsonl"), header, user)
}

func (d *Desk) leastPlayed(suite *scenarios.Suite) (string, error) {
	played := map[string]int{}
	for _, saved := range d.Saved() {
		if saved.Player == d.Config.Play.Player {
			played[saved.scenario]++
		}
	}
	least := ""
	for entry, err := range suite.Deal(d.Selection()) {
		if err != nil {
			return "", err
		}
		if played[entry.ID] == 0 {
			return entry.ID, nil
		}
		if least == "" || played[entry.ID] < played[least] {
			least = entry.ID
		}
	}
	return least, nil
}

// Resume continues a person's episode with its own settings and simulated user, whatever the config says now.
func (d *Desk) Resume(path string) (*runner.Episode, error) {
	return runner.Resume(path, func(header transcripts.Header) (runner.User, error) {
		if reason := d.notOurs(header); reason != "" {
			return runner.User{}, errors.New(path + " is " + reason)
		}
		return d.userAgain(header.User)
	})
}

func (d *Desk) kind() transcripts.Kind {
	if d.Script {
		return transcripts.Script
	}
	return transcripts.Human
}

// notOurs says why whoever has the seat may not continue an episode, or is empty if they may.
func (d *Desk) notOurs(header transcripts.Header) string {
	// Scripted agents are scripts too, but they do not come in through the seat.
	seatedScript := header.Player.Kind == transcripts.Script && (header.Via == "json" || header.Via == "plain")
	switch {
	case header.Player.Kind == transcripts.Human && d.Script:
		return "a person's episode, so a script cannot continue it; leave out --script"
	case seatedScript && !d.Script:
		return "a script's episode; add --script to continue it"
	case header.Player.Kind != transcripts.Human && !seatedScript:
		return "an agent's episode, so nobody else can continue it"
	}
	return ""
}
