package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"userbench/internal/txt"
	"userbench/transcripts"
)

const seenFile = "seen.jsonl"

// seenList is what a Setup knows to be in seenFile, which holds a sighting a line, across out folders.
type seenList struct {
	mu     sync.Mutex
	listed map[sighting]bool
}

func (s *Setup) seenPath() string { return filepath.Join(s.StateDir, seenFile) }

// recordSightings adds the sightings that the list lacks, in one write.
func (s *Setup) recordSightings(sightings ...sighting) {
	if s.StateDir == "" || len(sightings) == 0 {
		return
	}
	s.list.mu.Lock()
	defer s.list.mu.Unlock()
	if s.list.listed == nil {
		s.list.listed = map[sighting]bool{}
		earlier, _ := s.readSightings() // at worst, a line is repeated
		for _, met := range earlier {
			s.list.listed[met] = true
		}
	}
	var lines []byte
	for _, met := range sightings {
		if !s.list.listed[met] {
			s.list.listed[met] = true
			line, _ := json.Marshal(met) // it holds only strings
			// The break comes first, so that a line torn by a crash cannot swallow this one.
			lines = append(append(lines, '\n'), line...)
		}
	}
	if len(lines) == 0 {
		return
	}
	if err := s.appendSeen(lines); err != nil {
		s.warn(err.Error())
	}
}

// appendSeen with no lines only checks that the list can be written.
func (s *Setup) appendSeen(lines []byte) error {
	if s.StateDir == "" {
		return nil
	}
	if err := os.MkdirAll(s.StateDir, 0o755); err != nil {
		return s.unusableList(err)
	}
	if err := txt.AppendFile(s.seenPath(), lines, 0o600); err != nil {
		return s.unusableList(err)
	}
	return nil
}

// readSightings reads the list afresh, since other processes add to it. It passes over torn lines.
func (s *Setup) readSightings() ([]sighting, error) {
	if s.StateDir == "" {
		return nil, nil
	}
	text, err := os.ReadFile(s.seenPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, s.unusableList(err)
	}
	var all []sighting
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		var met sighting
		if json.Unmarshal(line, &met) == nil {
			all = append(all, met)
		}
	}
	return all, nil
}

// listError is a failure to save, as far as the exit status goes.
type listError struct{ error }

func (listError) Is(target error) bool { return target == transcripts.ErrNotSaved }

func (s *Setup) unusableList(cause error) error {
	const format = "cannot keep the list of seen scenarios, which a person needs in order to play: %w"
	return listError{fmt.Errorf(format, txt.Explain(s.seenPath(), cause))}
}
