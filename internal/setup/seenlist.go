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

// seenList is what a desk knows to be in seenFile, which holds a sighting a line, across out folders.
type seenList struct {
	mu     sync.Mutex
	listed map[sighting]bool
}

func (d *Setup) seenPath() string { return filepath.Join(d.StateDir, seenFile) }

// remember adds the sightings that the list lacks, in one write.
func (d *Setup) remember(sightings ...sighting) {
	if d.StateDir == "" || len(sightings) == 0 {
		return
	}
	d.list.mu.Lock()
	defer d.list.mu.Unlock()
	if d.list.listed == nil {
		d.list.listed = map[sighting]bool{}
		earlier, _ := d.sightings() // at worst, a line is repeated
		for _, s := range earlier {
			d.list.listed[s] = true
		}
	}
	var lines []byte
	for _, s := range sightings {
		if !d.list.listed[s] {
			d.list.listed[s] = true
			line, _ := json.Marshal(s) // it holds only strings
			// The break comes first, so that a line torn by a crash cannot swallow this one.
			lines = append(append(lines, '\n'), line...)
		}
	}
	if len(lines) == 0 {
		return
	}
	if err := d.appendSeen(lines); err != nil {
		d.warn(err.Error())
	}
}

// appendSeen with no lines only checks that the list can be written.
func (d *Setup) appendSeen(lines []byte) error {
	if d.StateDir == "" {
		return nil
	}
	if err := os.MkdirAll(d.StateDir, 0o755); err != nil {
		return d.unusableList(err)
	}
	file, err := os.OpenFile(d.seenPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return d.unusableList(err)
	}
	_, err = file.Write(lines)
	if err := errors.Join(err, file.Close()); err != nil {
		return d.unusableList(err)
	}
	return nil
}

// sightings reads the list afresh, since other processes add to it. It passes over torn lines.
func (d *Setup) sightings() ([]sighting, error) {
	if d.StateDir == "" {
		return nil, nil
	}
	text, err := os.ReadFile(d.seenPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, d.unusableList(err)
	}
	var all []sighting
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		var s sighting
		if json.Unmarshal(line, &s) == nil {
			all = append(all, s)
		}
	}
	return all, nil
}

// listError is a failure to save, as far as the exit status goes.
type listError struct{ error }

func (listError) Is(target error) bool { return target == transcripts.ErrNotSaved }

func (d *Setup) unusableList(cause error) error {
	const format = "cannot keep the list of seen scenarios, which a person needs in order to play: %w"
	return listError{fmt.Errorf(format, txt.Explain(d.seenPath(), cause))}
}
