package desk

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"userbench/internal/textfile"
	"userbench/scenarios"
	"userbench/transcripts"
)

// seen is why an episode is excluded when its player could already know the answers.
const seen = "seen"

const (
	seenFile  = "seen.jsonl"
	seenLimit = 64 << 20
)

// sighting is a line of the file that remembers, across out folders, which scenarios were met on this computer.
type sighting struct {
	Scenario string `json:"scenario"`
	// Digest tells the scenario from one with the same id in other data.
	Digest string `json:"digest"`
	// The rest is set for an episode that was started. Spoilers count for everyone here.
	Player     string `json:"player,omitempty"`
	Episode    string `json:"episode,omitempty"`
	Transcript string `json:"transcript,omitempty"`
}

func digest(s *scenarios.Scenario) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, s.Description, s.Preferences())))
}

// Spoil remembers that a scenario's hidden state was shown on this computer.
func (d *Desk) Spoil(s *scenarios.Scenario) {
	spoiler := sighting{Scenario: s.ID, Digest: digest(s)}
	if !slices.Contains(d.ledger(), spoiler) {
		d.remember(spoiler)
	}
}

func (d *Desk) remember(s sighting) {
	if d.StateDir == "" {
		return
	}
	path := filepath.Join(d.StateDir, seenFile)
	if err := appendLine(path, s); err != nil {
		d.warn(fmt.Sprintf("cannot note the scenario as met (%v), so a later episode on it may count when it should not", textfile.Explain(path, err)))
	}
}

func appendLine(path string, value any) error {
	line, err := json.Marshal(value)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// The break comes first, so that a line torn by a crash cannot swallow this one.
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Close())
}

func (d *Desk) ledger() []sighting {
	if d.StateDir == "" {
		return nil
	}
	text, _ := textfile.Read(filepath.Join(d.StateDir, seenFile), seenLimit)
	var all []sighting
	for line := range bytes.Lines(text) {
		var s sighting
		if json.Unmarshal(line, &s) == nil {
			all = append(all, s)
		}
	}
	return all
}

// history is what one player may have met, by scenario id.
type history map[string][]sighting

// historyOf joins the ledger to the out folder, which may have come from another computer.
func (d *Desk) historyOf(player string) history {
	var all []sighting
	if !d.Script {
		all = d.ledger()
	}
	for _, saved := range d.Saved() {
		all = append(all, saved.sighting)
	}
	h, listed := history{}, map[string]bool{}
	for _, s := range slices.Backward(all) {
		if s.Player == "" || s.Player == player && !listed[s.Episode] {
			h[s.Scenario], listed[s.Episode] = append(h[s.Scenario], s), true
		}
	}
	return h
}

// times counts how often a scenario was met.
func (h history) times(id string) int {
	count := 0
	for _, s := range h[id] {
		if s.happened() {
			count++
		}
	}
	return count
}

// spoils reports whether an episode's scenario was met anywhere but in that episode.
func (h history) spoils(header transcripts.Header) bool {
	return slices.ContainsFunc(h[header.Scenario.ID], func(s sighting) bool {
		return s.Digest == digest(header.Scenario) && s.Episode != header.ID && s.happened()
	})
}

// happened is false for an episode that was left before its first turn. Deleting a transcript does not undo it.
func (s sighting) happened() bool {
	if s.Transcript == "" {
		return true
	}
	t, err := transcripts.Read(s.Transcript)
	return err != nil || len(t.Turns) > 0 || t.View == transcripts.Open
}

func sightingOf(header transcripts.Header, path string) sighting {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return sighting{header.Scenario.ID, digest(header.Scenario), header.Player.Name, header.ID, path}
}
