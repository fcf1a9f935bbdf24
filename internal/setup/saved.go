package setup

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"userbench/internal/report"
	"userbench/internal/txt"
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

// Saved lists people's episodes, or scripts' under Script, at the top of the out folder, latest first.
// Agents' runs lie in folders below it.
// A file that cannot be read is passed over; `verify` says what is wrong with it.
func (s *Setup) Saved() []Saved {
	entries, _ := os.ReadDir(s.Config.Out)
	var all []Saved
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".jsonl" {
			continue
		}
		path := filepath.Join(s.Config.Out, entry.Name())
		t, err := transcripts.Read(path)
		if err != nil || t.Player.Kind != s.playerKind() || s.checkResumable(t.Header) != nil {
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

// OwnScore words the configured player's running score, under the conditions of their latest
// counted episode. It is empty until they have one.
func (s *Setup) OwnScore(saved []Saved) string {
	var episodes []report.Episode
	for _, one := range saved {
		if one.Player == s.Config.Play.Player {
			episodes = append(episodes, one.summary)
		}
	}
	r, err := report.Build(episodes, nil, report.Options{})
	if err != nil {
		return ""
	}
	for _, latest := range episodes {
		i := slices.IndexFunc(r.Groups, func(g *report.Group) bool { return g.Score != nil && maps.Equal(g.Conditions, latest.Conditions) })
		if i < 0 {
			continue
		}
		group := r.Groups[i]
		text := fmt.Sprintf("Your score: %.2f over %s in the %s view", *group.Score, txt.Count(group.Episodes, "episode"), group.Conditions["view"])
		if aids := group.Conditions["aids"]; aids != string(transcripts.FullAids) {
			text += " with aids set to " + aids
		}
		if ci := group.ScoreCI; ci != nil {
			text += fmt.Sprintf(" (95%% interval %.2f to %.2f)", ci[0], ci[1])
		}
		return text + "."
	}
	return ""
}

// HasTranscripts reports whether the out folder holds any, without listing them all.
func (s *Setup) HasTranscripts() bool {
	found := false
	_ = fs.WalkDir(os.DirFS(s.Config.Out), ".", func(path string, _ fs.DirEntry, _ error) error {
		if found = filepath.Ext(path) == ".jsonl"; found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
