package setup

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"userbench/internal/runner"
	"userbench/scenarios"
	"userbench/transcripts"
)

// seen is why an episode is excluded when its player could already know the answers.
const seen = "seen"

// sighting says that a scenario was met on this computer.
type sighting struct {
	Scenario string `json:"scenario"`
	// Digest tells the scenario from one with the same id in other data.
	Digest string `json:"digest"`
	// The rest is set for an episode that was played here, whose transcript says how much it gave away.
	Player     string `json:"player,omitempty"`
	Episode    string `json:"episode,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	// Script is set if a program played it, in which case anyone here may have read along.
	Script bool `json:"script,omitempty"`
}

// digest is stored in people's lists, so its value for a scenario must never change.
func digest(s *scenarios.Scenario) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, s.Description, s.Preferences())))
}

func sightingOf(header transcripts.Header, path string) sighting {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return sighting{
		Scenario: header.Scenario.ID, Digest: digest(header.Scenario),
		Player: header.Player.Name, Episode: header.ID, Transcript: path,
		Script: header.Player.Kind != transcripts.Human,
	}
}

// MarkSeen marks scenarios as seen by everyone at this computer. Call it before showing their answers.
// It touches no file for scenarios that the desk has marked already.
func (d *Setup) MarkSeen(shown ...*scenarios.Scenario) {
	spoilers := make([]sighting, len(shown))
	for i, s := range shown {
		spoilers[i] = sighting{Scenario: s.ID, Digest: digest(s)}
	}
	d.remember(spoilers...)
}

// Recheck excludes a person's unfinished episode if its answers have been shown since it began.
// Call it before each of their steps, since another window can show them at any time.
func (d *Setup) Recheck(episode *runner.Episode) error {
	header := episode.Transcript().Header
	if d.Script || episode.Done() || header.Excluded != "" {
		return nil
	}
	all, err := d.sightings()
	if err != nil || !historyFrom(header.Player.Name, all).spoils(header) {
		return err
	}
	return episode.Exclude(seen)
}

// history is what one player may have met.
type history struct {
	player     string
	byScenario map[string][]sighting
}

// historyOf joins the list to the player's episodes in the out folder, which may have come from another computer.
// A script goes by the out folder alone, so that it is dealt the same scenarios on any computer.
func (d *Setup) historyOf(player string) (_ history, err error) {
	var all []sighting
	if !d.Script {
		all, err = d.sightings()
	}
	for _, saved := range d.Saved() {
		if saved.Player == player {
			all = append(all, saved.sighting)
		}
	}
	return historyFrom(player, all), err
}

// historyFrom keeps the last sighting of each episode, which knows where its transcript now lies.
func historyFrom(player string, all []sighting) history {
	h, listed := history{player: player, byScenario: map[string][]sighting{}}, map[string]bool{}
	for _, s := range slices.Backward(all) {
		if s.Episode == "" || !listed[s.Episode] {
			h.byScenario[s.Scenario] = append(h.byScenario[s.Scenario], s)
		}
		listed[s.Episode] = true
	}
	return h
}

// times counts the player's own episodes on a scenario, and one more if it was shown in any other way.
func (h history) times(id string) int {
	own, other := 0, 0
	for _, s := range h.byScenario[id] {
		if s.Player == h.player && h.counts(s) {
			own++
		} else if s.Player != h.player && other == 0 && h.counts(s) {
			other = 1
		}
	}
	return own + other
}

// spoils reports whether an episode's scenario was met anywhere but in that episode.
func (h history) spoils(header transcripts.Header) bool {
	return slices.ContainsFunc(h.byScenario[header.Scenario.ID], func(s sighting) bool {
		return s.Digest == digest(header.Scenario) && s.Episode != header.ID && h.counts(s)
	})
}

// counts is true of the player's own episode from its first turn, and of a script's once it has shown a cue,
// the reply to a pick or the debrief. Deleting a transcript does not undo it. Another person's is theirs, unless open.
func (h history) counts(s sighting) bool {
	if s.Transcript == "" {
		return true
	}
	t, err := transcripts.Read(s.Transcript)
	if s.Player != h.player && !s.Script {
		return err == nil && t.View == transcripts.Open
	}
	if err != nil || t.ID != s.Episode || t.View == transcripts.Open || t.Status() == transcripts.Finished {
		return true
	}
	return slices.ContainsFunc(t.Turns, func(turn transcripts.Turn) bool {
		return s.Player == h.player || turn.Revealed != "" || turn.Picked != ""
	})
}
