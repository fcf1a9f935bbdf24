package setup

import (
	"fmt"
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

// Saved lists people's episodes, or scripts' under Script, latest first. They lie at the top of their folders,
// and agents' runs below. It adds the out folder's to the seen list, so that they are found from other folders too.
func (s *Setup) Saved() []Saved {
	saved, _ := s.savedAndOutdated()
	return saved
}

// savedAndOutdated keeps the copy of each episode that has got furthest, and gives the paths of the others.
func (s *Setup) savedAndOutdated() (saved []Saved, outdated []string) {
	places := map[string]int{}
	var here []sighting
	for _, folder := range s.episodeFolders() {
		for _, one := range s.savedIn(folder) {
			if s.roams() && folder == s.Config.Out {
				here = append(here, one.sighting)
			}
			switch i, copied := places[one.summary.ID]; {
			case !copied:
				places[one.summary.ID] = len(saved)
				saved = append(saved, one)
			case one.isAheadOf(saved[i]):
				outdated = append(outdated, saved[i].Path)
				saved[i] = one
			default:
				outdated = append(outdated, one.Path)
			}
		}
	}
	s.recordSightings(here...)
	slices.SortStableFunc(saved, func(a, b Saved) int { return b.Touched.Compare(a.Touched) })
	return saved, outdated
}

func (s Saved) isAheadOf(other Saved) bool {
	switch {
	case s.Finished && other.Finished:
		// Playing a copy to a better end must not replace the first result.
		return s.Touched.Before(other.Touched)
	case s.Finished != other.Finished:
		return s.Finished
	}
	return s.Turns > other.Turns
}

// savedIn passes over a folder or a file that cannot be read; `verify` says what is wrong with it.
func (s *Setup) savedIn(folder string) []Saved {
	entries, _ := os.ReadDir(folder)
	var all []Saved
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".jsonl" {
			continue
		}
		path := filepath.Join(folder, entry.Name())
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
