// Package desk turns a Config into episodes: it opens the suite, picks the scenario and seats the players.
package desk

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"userbench/env/offline"
	"userbench/internal/config"
	"userbench/internal/runner"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Desk is safe for concurrent use.
type Desk struct {
	Config *config.Config
	// Suite opens the configured scenarios on first use, since resuming and replaying need none.
	Suite func() (*scenarios.Suite, error)
	// Script says that a program has the person's seat, so that its episodes stay out of human baselines.
	Script bool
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

// User returns the simulated user with this name.
func (d *Desk) User(name string) (runner.User, error) {
	if name != "offline" {
		return runner.User{}, fmt.Errorf("there is no simulated user %q; use offline", name)
	}
	actor := transcripts.Actor{Kind: transcripts.Script, Name: name, Version: fmt.Sprint(offline.Version)}
	return runner.User{User: offline.New(), Actor: actor}, nil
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
	scenario, err := suite.Load(id)
	if err != nil {
		return nil, err
	}
	user, err := d.User(d.Config.User.Name)
	if err != nil {
		return nil, err
	}
	header := transcripts.Header{
		ID:       runner.NewID(),
		Player:   transcripts.Actor{Kind: d.kind(), Name: d.Config.Play.Player},
		Via:      via,
		View:     d.Config.Play.View,
		Seed:     d.Config.Seed,
		Settings: d.Config.Rules,
		Scenario: scenario,
	}
	return runner.Start(filepath.Join(d.Config.Out, header.ID+".jsonl"), header, user)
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
		return d.User(header.User.Name)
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
