package setup

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"userbench/internal/runner"
	"userbench/scenarios"
	"userbench/transcripts"
)

const watchedFolder = "watched"

const allSeen = "every scenario of this selection has been played or shown on this computer, so this episode will not count; " +
	"for a fresh one, choose other --envs, another --split or other --data"

// Setup is safe for concurrent use.
type Setup struct {
	Config *Config
	// Suite opens the configured scenarios on first use, since resuming and replaying need none.
	Suite func() (*scenarios.Suite, error)
	// Script says that a program has the person's seat, so that its episodes stay out of human baselines.
	Script bool
	// StateDir is where the scenarios met on this computer are remembered, or empty for nowhere.
	StateDir string
	// Warn hears what a model's client had to change or put up with. It may be nil, and is called
	// from any goroutine, so use Divert to change it.
	Warn func(string)

	list     seenList
	diverted atomic.Pointer[func(string)]
	// users holds a func() (runner.User, error) for each name, so that episodes share a client.
	users sync.Map
	// personas does the same for each persona file.
	personas sync.Map
}

// New returns a desk for a config.
func New(c *Config) *Setup {
	return &Setup{Config: c, Suite: sync.OnceValues(func() (*scenarios.Suite, error) {
		if c.Scenarios.Data != "" {
			return scenarios.Open(c.Scenarios.Data)
		}
		return scenarios.Builtin(c.Scenarios.Catalog...)
	})}
}

// Selection is the configured choice of envs and split.
func (d *Setup) Selection() scenarios.Selection {
	return scenarios.Selection{Envs: d.Config.Scenarios.Envs, Split: d.Config.Scenarios.Split}
}

// Play starts an episode for the configured person. With no id, it takes the next scenario that they have not met.
// An episode on one that they have met is excluded.
func (d *Setup) Play(id, via string) (*runner.Episode, error) {
	suite, err := d.Suite()
	if err != nil {
		return nil, err
	}
	met, err := d.historyOf(d.Config.Play.Player)
	if err == nil && !d.Script {
		// A list that cannot be written has missed whatever was shown, so nobody's score could be trusted.
		err = d.appendSeen(nil)
	}
	if err != nil {
		return nil, err
	}
	dealt := id == ""
	if dealt {
		if id, err = d.leastMet(suite, met); err != nil {
			return nil, err
		}
	}
	player := transcripts.Actor{Kind: d.kind(), Name: d.Config.Play.Player}
	header, user, err := d.prepare(id, transcripts.Header{Player: player, Via: via, View: d.Config.Play.View})
	if err != nil {
		return nil, err
	}
	if !d.Script && met.spoils(header) {
		header.Excluded = seen
		if dealt {
			d.warn(allSeen)
		}
	}
	episode, err := runner.Start(filepath.Join(d.Config.Out, header.ID+".jsonl"), header, user)
	if err == nil {
		d.remember(sightingOf(header, episode.Path()))
	}
	return episode, err
}

// Watch starts an episode for an agent. It lies below the out folder, apart from people's own.
// With no id, it takes the selection's first scenario.
func (d *Setup) Watch(id string, agent runner.Agent) (*runner.Episode, error) {
	if id == "" {
		var err error
		if id, err = d.After(""); err != nil {
			return nil, err
		}
	}
	header, user, err := d.prepare(id, transcripts.Header{Player: agent.Actor(), Via: "watch", View: agent.Audience().View})
	if err != nil {
		return nil, err
	}
	d.MarkSeen(header.Scenario)
	return runner.Start(filepath.Join(d.Config.Out, watchedFolder, header.ID+".jsonl"), header, user)
}

// After returns the selection's scenario that follows id: the first if id is empty, the last or not among them.
func (d *Setup) After(id string) (string, error) {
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

// prepare completes a header from the config, and seats the traveller.
func (d *Setup) prepare(scenarioID string, header transcripts.Header) (_ transcripts.Header, user runner.User, err error) {
	header.ID, header.Seed, header.Settings = runner.NewID(), d.Config.Seed, d.Config.Rules
	suite, err := d.Suite()
	if err == nil {
		header.Scenario, err = suite.Load(scenarioID)
	}
	if err == nil {
		header.Modes, err = d.Modes(header.Scenario, header.Seed)
	}
	if err == nil {
		user, err = d.User(d.Config.User.Name)
	}
	// Start would refuse too, but only after Watch has marked the scenario as seen.
	if err == nil {
		_, err = user.Under(header.Modes)
	}
	return header, user, err
}

func (d *Setup) leastMet(suite *scenarios.Suite, met history) (string, error) {
	least, fewest := "", 0
	for entry, err := range suite.Deal(d.Selection()) {
		if err != nil {
			return "", err
		}
		times := met.times(entry.ID)
		if times == 0 {
			return entry.ID, nil
		}
		if least == "" || times < fewest {
			least, fewest = entry.ID, times
		}
	}
	return least, nil
}

// Resume continues an episode from the seat with its own settings and simulated user, whatever the config says now.
func (d *Setup) Resume(path string) (*runner.Episode, error) {
	episode, err := runner.Resume(path, func(header transcripts.Header) (runner.User, error) {
		if reason := d.notOurs(header); reason != "" {
			return runner.User{}, errors.New(path + " is " + reason)
		}
		return d.userAgain(header.User, header.Modes)
	})
	if err != nil {
		return nil, err
	}
	d.Recap(path, episode.Transcript())
	if err := d.Recheck(episode); err != nil {
		return nil, errors.Join(err, episode.Close())
	}
	return episode, nil
}

func (d *Setup) kind() transcripts.Kind {
	if d.Script {
		return transcripts.Script
	}
	return transcripts.Human
}

// notOurs says why whoever has the seat may not continue an episode, or is empty if they may.
func (d *Setup) notOurs(header transcripts.Header) string {
	// Scripted agents are scripts too, but they do not come in through the seat. In a branch, their version tells them apart.
	seated := slices.Contains([]string{"json", "plain", "pipe"}, header.Via) || header.Via == "branch" && header.Player.Version == ""
	seatedScript := header.Player.Kind == transcripts.Script && seated
	switch {
	case seatedScript && !d.Script:
		return "a script's episode, so a person cannot continue it; pipe its steps in without --human, or add --script"
	case header.Player.Kind != transcripts.Human && !seatedScript:
		return "an agent's episode, so nobody else can continue it"
	}
	return ""
}
