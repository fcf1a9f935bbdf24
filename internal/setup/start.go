package setup

import (
	"cmp"
	"path/filepath"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/scenarios"
	"userbench/transcripts"
)

const watchedFolder = "watched"

const allSeen = "every scenario of this selection has been played or shown on this computer, so this episode will not count; " +
	"for a fresh one, choose other --envs, another --split or other --data"

// NewEpisode is what a caller decides about an episode. The config gives the rest.
type NewEpisode struct {
	Scenario  *scenarios.Scenario
	Traveller runner.User
	// Seed and Rules are the config's if nil.
	Seed  *int64
	Rules *env.Settings
	// The transcript goes to Path, or into Folder under the episode's id. With neither, nothing is recorded.
	Path, Folder string

	// These go into the header as they are.
	Player               transcripts.Actor
	View                 transcripts.View
	Via, Study, Excluded string
	Condition            string
	Attempt              int

	// Aids is what a person's seat offers, and is empty for an agent. The header has what this way in can give of it.
	Aids transcripts.Aids

	// A branch takes its scenario, rules, seed, modes and first sharedTurns from parent.
	parent      *transcripts.Transcript
	sharedTurns int
}

// Start is the one place that builds an episode's header and begins its transcript.
func (s *Setup) Start(e NewEpisode) (_ *runner.Episode, err error) {
	header := transcripts.Header{
		ID:        runner.NewID(),
		Scenario:  e.Scenario,
		Seed:      *cmp.Or(e.Seed, &s.Config.Seed),
		Settings:  *cmp.Or(e.Rules, &s.Config.Rules),
		Player:    e.Player,
		View:      e.View,
		Via:       e.Via,
		Study:     e.Study,
		Condition: e.Condition,
		Excluded:  e.Excluded,
		Attempt:   e.Attempt,
	}
	if header.Aids = e.Aids; e.Via == "json" {
		header.Aids = transcripts.NoAids
	}
	if e.Folder != "" {
		e.Path = filepath.Join(e.Folder, header.ID+".jsonl")
	}
	if e.parent != nil {
		return runner.Branch(e.Path, header, e.Traveller, e.parent, e.sharedTurns)
	}
	if header.Modes, err = s.Modes(header.Scenario, header.Seed); err != nil {
		return nil, err
	}
	return runner.Start(e.Path, header, e.Traveller)
}

// Play starts an episode for the configured person. With no id, it takes the next scenario that they have not met.
// An episode on one that they have met is excluded.
func (s *Setup) Play(id, via string) (*runner.Episode, error) {
	suite, err := s.Suite()
	if err != nil {
		return nil, err
	}
	met, err := s.historyOf(s.Config.Play.Player)
	if err == nil && !s.Script {
		// A list that cannot be written has missed whatever was shown, so nobody's score could be trusted.
		err = s.appendSeen(nil)
	}
	if err != nil {
		return nil, err
	}
	named := id != ""
	if !named {
		if id, err = s.leastMet(suite, met); err != nil {
			return nil, err
		}
	}
	e := s.forPerson()
	e.Via = via
	if err := s.loadScenarioAndTraveller(&e, id); err != nil {
		return nil, err
	}
	if !s.Script && met.spoils(e.Scenario, "") {
		e.Excluded = seen
	}
	episode, err := s.Start(e)
	if err != nil {
		return nil, err
	}
	if e.Excluded == seen && !named {
		s.warn(allSeen)
	}
	s.recordSightings(sightingOf(episode.Transcript().Header, episode.Path()))
	return episode, nil
}

// Watch starts an episode for an agent, and marks its scenario as seen. With no id, it takes the selection's first.
func (s *Setup) Watch(id string, agent runner.Agent) (episode *runner.Episode, err error) {
	if id == "" {
		if id, err = s.ScenarioAfter(""); err != nil {
			return nil, err
		}
	}
	e := s.forAgent(agent)
	if err := s.loadScenarioAndTraveller(&e, id); err != nil {
		return nil, err
	}
	if episode, err = s.Start(e); err == nil {
		s.MarkSeen(e.Scenario)
	}
	return episode, err
}

// Branch starts an episode from the first turns of another, and marks its scenario as seen.
// It is for the configured person if agent is nil.
func (s *Setup) Branch(parent *transcripts.Transcript, turns int, agent runner.Agent) (_ *runner.Episode, err error) {
	e := s.forPerson()
	if agent != nil {
		e = s.forAgent(agent)
	}
	e.parent, e.sharedTurns = parent, turns
	if e.Traveller, err = s.originalUser(parent.User, parent.Modes); err != nil {
		return nil, err
	}
	s.MarkSeen(parent.Scenario)
	return s.Start(e)
}

func (s *Setup) forPerson() NewEpisode {
	player := transcripts.Actor{Kind: s.playerKind(), Name: s.Config.Play.Player}
	return NewEpisode{Player: player, View: s.Config.Play.View, Aids: s.Config.Play.Aids, Folder: s.NewEpisodesDir()}
}

// forAgent records in a subfolder, apart from people's own episodes.
func (s *Setup) forAgent(agent runner.Agent) NewEpisode {
	folder := filepath.Join(s.NewEpisodesDir(), watchedFolder)
	return NewEpisode{Player: agent.Actor(), View: agent.Audience().View, Via: "watch", Folder: folder}
}

func (s *Setup) loadScenarioAndTraveller(e *NewEpisode, scenarioID string) error {
	suite, err := s.Suite()
	if err != nil {
		return err
	}
	if e.Scenario, err = suite.Load(scenarioID); err != nil {
		return err
	}
	e.Traveller, err = s.User(s.Config.User.Name)
	return err
}
