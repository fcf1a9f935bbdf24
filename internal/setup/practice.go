package setup

import (
	"cmp"
	"slices"

	"userbench/internal/runner"
	"userbench/scenarios"
)

// practice is why a practice episode is excluded.
const practice = "practice"

// Sitting is an episode with the occasion on which a person plays it. The caller closes the episode.
type Sitting struct {
	Episode *runner.Episode
	// Practice is set for a practice episode, and Coached too until the player has finished one.
	Practice, Coached bool
	// Number is the episode's place in a score run, from 1, or 0 outside one.
	Number int
	// Result stands in for the episode once a score run is over.
	Result *RunResult
}

// Place names the occasion for a header, or is empty for an ordinary episode.
func (s Sitting) Place() string {
	switch {
	case s.Practice:
		return "Practice"
	case s.Number > 0:
		return runPlace(s.Number)
	}
	return ""
}

// SittingOf finds an episode's occasion, however it was opened.
func (s *Setup) SittingOf(episode *runner.Episode) Sitting {
	header := episode.Transcript().Header
	if header.Excluded != practice {
		return Sitting{Episode: episode, Number: s.numberInRun(header)}
	}
	practised := slices.ContainsFunc(s.Saved(), func(saved Saved) bool {
		return saved.Player == header.Player.Name && saved.Finished && saved.IsPractice()
	})
	return Sitting{Episode: episode, Practice: true, Coached: !practised}
}

// IsPractice reports whether the episode was started as practice.
func (s Saved) IsPractice() bool { return s.summary.Excluded == practice }

// Practice starts an episode that no baseline counts, on an easy scenario that is in no test split.
func (s *Setup) Practice(via string) (Sitting, error) {
	suite, entries, err := s.trainingScenarios()
	if err != nil {
		return Sitting{}, err
	}
	met, err := s.historyOf(s.Config.Play.Player)
	if err != nil {
		return Sitting{}, err
	}
	// Env names have a digit for each part's preferences, so the shortest and lowest is the easiest.
	easiest := slices.MinFunc(entries, func(a, b scenarios.Entry) int {
		return cmp.Or(cmp.Compare(len(a.Env), len(b.Env)), cmp.Compare(a.Env, b.Env))
	})
	entries = slices.DeleteFunc(entries, func(entry scenarios.Entry) bool { return entry.Env != easiest.Env })
	chosen := slices.MinFunc(entries, func(a, b scenarios.Entry) int { return met.times(a.ID) - met.times(b.ID) })

	e := s.forPerson()
	e.Via, e.Excluded = via, practice
	if e.Scenario, err = suite.Load(chosen.ID); err != nil {
		return Sitting{}, err
	}
	if e.Traveller, err = s.User(s.Config.User.Name); err != nil {
		return Sitting{}, err
	}
	episode, err := s.Start(e)
	if err != nil {
		return Sitting{}, err
	}
	s.recordSightings(sightingOf(episode.Transcript().Header, episode.Path()))
	return s.SittingOf(episode), nil
}

// trainingScenarios lists the train split of the configured suite, or of the built-in one if it has none.
func (s *Setup) trainingScenarios() (*scenarios.Suite, []scenarios.Entry, error) {
	suite, err := s.Suite()
	if err != nil {
		return nil, nil, err
	}
	train := scenarios.Selection{Split: "train"}
	// Listing an empty split is an error, and data without splits is listed whole.
	entries, _ := suite.List(train)
	entries = slices.DeleteFunc(entries, func(entry scenarios.Entry) bool { return entry.Split != train.Split })
	if len(entries) > 0 {
		return suite, entries, nil
	}
	if suite, err = scenarios.Builtin(); err != nil {
		return nil, nil, err
	}
	entries, err = suite.List(train)
	return suite, entries, err
}
