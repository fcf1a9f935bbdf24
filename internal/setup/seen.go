package setup

import (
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

func sightingOf(header transcripts.Header, path string) sighting {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return sighting{
		Scenario: header.Scenario.ID, Digest: header.Scenario.SecretsDigest(),
		Player: header.Player.Name, Episode: header.ID, Transcript: path,
		Script: header.Player.Kind != transcripts.Human,
	}
}

// ExcludeIfSeen excludes a person's unfinished episode if its answers have been shown since it began.
// Call it before each of their steps, since another window can show them at any time.
func (s *Setup) ExcludeIfSeen(episode *runner.Episode) error {
	header := episode.Transcript().Header
	if s.Script || episode.Done() || header.Excluded != "" {
		return nil
	}
	all, err := s.readSightings()
	if err != nil || !historyFrom(header.Player.Name, all).spoils(header.Scenario, header.ID) {
		return err
	}
	return episode.Exclude(seen)
}

// history is what one player may have met.
type history struct {
	player     string
	byScenario map[string][]sighting
}

// historyOf joins the list to the player's saved episodes, which may have come from another computer.
// A script goes by the out folder alone, so that it gets the same scenarios on any computer.
func (s *Setup) historyOf(player string) (_ history, err error) {
	var all []sighting
	if !s.Script {
		all, err = s.readSightings()
	}
	for _, saved := range s.Saved() {
		if saved.Player == player {
			all = append(all, saved.sighting)
		}
	}
	return historyFrom(player, all), err
}

// historyFrom keeps the last sighting of each episode, which knows where its transcript now lies.
func historyFrom(player string, all []sighting) history {
	h := history{player: player, byScenario: map[string][]sighting{}}
	listed := map[string]bool{}
	for _, met := range slices.Backward(all) {
		if met.Episode == "" || !listed[met.Episode] {
			h.byScenario[met.Scenario] = append(h.byScenario[met.Scenario], met)
		}
		listed[met.Episode] = true
	}
	return h
}

// times counts the player's own episodes on a scenario, and one more if it was shown in any other way.
func (h history) times(id string) int {
	own, other := 0, 0
	for _, met := range h.byScenario[id] {
		if met.Player == h.player && h.counts(met) {
			own++
		} else if met.Player != h.player && other == 0 && h.counts(met) {
			other = 1
		}
	}
	return own + other
}

// spoils reports whether a scenario was met anywhere but in one episode. For an episode yet to start, the id is empty.
func (h history) spoils(scenario *scenarios.Scenario, episodeID string) bool {
	return slices.ContainsFunc(h.byScenario[scenario.ID], func(met sighting) bool {
		elsewhere := episodeID == "" || met.Episode != episodeID
		return elsewhere && met.Digest == scenario.SecretsDigest() && h.counts(met)
	})
}

// counts is true of the player's own episode from its first turn, and of a script's once it has shown a cue,
// the reply to a pick or the debrief. Deleting a transcript does not undo it. Another person's is theirs, unless open.
func (h history) counts(met sighting) bool {
	if met.Transcript == "" {
		return true
	}
	t, err := transcripts.Read(met.Transcript)
	if met.Player != h.player && !met.Script {
		return err == nil && t.View == transcripts.Open
	}
	if err != nil || t.ID != met.Episode || t.View == transcripts.Open || t.Status() == transcripts.Finished {
		return true
	}
	return slices.ContainsFunc(t.Turns, func(turn transcripts.Turn) bool {
		return met.Player == h.player || turn.Revealed != "" || turn.Picked != ""
	})
}
