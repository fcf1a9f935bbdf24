package setup

import (
	"userbench/internal/report"
	"userbench/scenarios"
	"userbench/transcripts"
)

// fewScenarios is the most for which a table of preferences is taken to say what one traveller wants.
const fewScenarios = 20

// MarkReportSeen marks the scenarios that a report's tables give away. Only a breakdown by preference names any
// hidden state, and only a player with few scenarios lets a reader tie it to one.
func (d *Setup) MarkReportSeen(r *report.Report) {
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
	d.SpoilFiles(named...)
}

// SpoilFiles is Spoil for the scenarios of transcripts. A file that cannot be read shows nothing.
func (d *Setup) SpoilFiles(paths ...string) {
	var shown []*scenarios.Scenario
	for _, path := range paths {
		if t, err := transcripts.Read(path); err == nil {
			shown = append(shown, t.Scenario)
		}
	}
	d.MarkSeen(shown...)
}

// Recap notes that an episode is shown as its player sees it. That spoils it for others, but its player can go on.
func (d *Setup) Recap(path string, t *transcripts.Transcript) {
	if t.Status() == transcripts.Finished {
		d.MarkSeen(t.Scenario)
		return
	}
	d.remember(sightingOf(t.Header, path))
}
