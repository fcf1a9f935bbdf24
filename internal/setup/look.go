package setup

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"userbench/scenarios"
	"userbench/transcripts"
)

// ReadAndMarkSeen reads transcripts to show them to someone, which spoils their scenario. Several must all be on one scenario.
func (d *Setup) ReadAndMarkSeen(paths ...string) ([]*transcripts.Transcript, error) {
	logs := make([]*transcripts.Transcript, len(paths))
	for i, path := range paths {
		var err error
		if logs[i], err = transcripts.Read(path); err != nil {
			return nil, err
		}
		if first := logs[0].Scenario; !sameTrip(first, logs[i].Scenario) {
			return nil, fmt.Errorf("%s is on scenario %s of %s, and %s on %s of %s; compare two episodes on one scenario",
				paths[0], first.ID, first.Suite, path, logs[i].Scenario.ID, logs[i].Scenario.Suite)
		}
	}
	d.MarkSeen(logs[0].Scenario)
	return logs, nil
}

func sameTrip(a, b *scenarios.Scenario) bool {
	return a.ID == b.ID && a.Description == b.Description && slices.Equal(a.Aspects(), b.Aspects()) && slices.Equal(a.Preferences(), b.Preferences())
}

// HasTranscripts reports whether the out folder holds any, without listing them all.
func (d *Setup) HasTranscripts() bool {
	found := false
	_ = fs.WalkDir(os.DirFS(d.Config.Out), ".", func(path string, _ fs.DirEntry, _ error) error {
		if found = filepath.Ext(path) == ".jsonl"; found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
