package setup

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"userbench/internal/report"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Saved describes a person's episode, without anything that its view hides.
type Saved struct {
	Path   string
	Player string
	// Touched is when the latest turn was played.
	Touched         time.Time
	Aspects         []scenarios.Aspect
	Turns, MaxTurns int
	Finished        bool
	Score           float64

	sighting sighting
	summary  report.Episode
}

// Saved lists the seat's episodes at the top of the out folder, latest first. Agents' runs lie in
// folders below it. A file that cannot be read is passed over; `verify` says what is wrong with it.
func (d *Setup) Saved() []Saved {
	entries, _ := os.ReadDir(d.Config.Out)
	var all []Saved
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".jsonl" {
			continue
		}
		path := filepath.Join(d.Config.Out, entry.Name())
		t, err := transcripts.Read(path)
		if err != nil || t.Player.Kind != d.kind() || d.notOurs(t.Header) != "" {
			continue
		}
		// An episode that was opened and left at once has nothing to continue, and its scenario is still fresh.
		if len(t.Turns)+len(t.Notes) == 0 {
			continue
		}
		touched := t.Started
		if len(t.Turns) > 0 {
			touched = t.Turns[len(t.Turns)-1].At
		}
		all = append(all, Saved{
			Path:     path,
			Player:   t.Player.Name,
			Touched:  touched,
			Aspects:  t.Scenario.Aspects(),
			Turns:    len(t.Turns),
			MaxTurns: t.Settings.MaxSteps,
			Finished: t.Status() == transcripts.Finished,
			Score:    t.Score(),
			sighting: sightingOf(t.Header, path),
			summary:  report.Summarize(path, t),
		})
	}
	slices.SortStableFunc(all, func(a, b Saved) int { return b.Touched.Compare(a.Touched) })
	return all
}
