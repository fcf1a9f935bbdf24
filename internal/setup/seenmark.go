package setup

import (
	"fmt"

	"userbench/internal/report"
	"userbench/scenarios"
	"userbench/transcripts"
)

// MarkSeen marks scenarios as seen by everyone at this computer. Call it before showing their answers.
// It touches no file for scenarios that it has marked already.
func (s *Setup) MarkSeen(shown ...*scenarios.Scenario) {
	spoilers := make([]sighting, len(shown))
	for i, scenario := range shown {
		spoilers[i] = sighting{Scenario: scenario.ID, Digest: scenario.SecretsDigest()}
	}
	s.recordSightings(spoilers...)
}

// ReadAndMarkSeen reads transcripts to show them to someone, which spoils their scenario.
// Several must all be on the same one.
func (s *Setup) ReadAndMarkSeen(paths ...string) ([]*transcripts.Transcript, error) {
	logs := make([]*transcripts.Transcript, len(paths))
	for i, path := range paths {
		var err error
		if logs[i], err = transcripts.Read(path); err != nil {
			return nil, err
		}
		if first := logs[0].Scenario; !first.Same(logs[i].Scenario) {
			return nil, fmt.Errorf("%s is on scenario %s of %s, and %s on %s of %s; compare two episodes on one scenario",
				paths[0], first.ID, first.Suite, path, logs[i].Scenario.ID, logs[i].Scenario.Suite)
		}
	}
	s.MarkSeen(logs[0].Scenario)
	return logs, nil
}

// fewScenarios is the most for which a table of preferences is taken to say what one traveller wants.
const fewScenarios = 20

// MarkReportSeen marks the scenarios that a report's tables give away. Only a breakdown by preference names any
// hidden state, and only a player with few scenarios lets a reader tie it to one.
func (s *Setup) MarkReportSeen(r *report.Report) {
	if r.By != "preference" {
		return
	}
	pathsOf := map[string]map[string]string{}
	for _, g := range r.Groups {
		if pathsOf[g.Label] == nil {
			pathsOf[g.Label] = map[string]string{}
		}
		for _, e := range g.Records {
			if len(e.Preferences) > 0 {
				pathsOf[g.Label][e.Content] = e.Path
			}
		}
	}
	var named []string
	for _, paths := range pathsOf {
		if len(paths) <= fewScenarios {
			for _, path := range paths {
				named = append(named, path)
			}
		}
	}
	s.MarkFilesSeen(named...)
}

// MarkFilesSeen is MarkSeen for the scenarios of transcripts. A file that cannot be read shows nothing.
func (s *Setup) MarkFilesSeen(paths ...string) {
	var shown []*scenarios.Scenario
	for _, path := range paths {
		if t, err := transcripts.Read(path); err == nil {
			shown = append(shown, t.Scenario)
		}
	}
	s.MarkSeen(shown...)
}

// MarkShown notes that an episode is shown as its player sees it. That spoils it for others, but its player can go on.
func (s *Setup) MarkShown(path string, t *transcripts.Transcript) {
	if t.Status() == transcripts.Finished {
		s.MarkSeen(t.Scenario)
		return
	}
	s.recordSightings(sightingOf(t.Header, path))
}
