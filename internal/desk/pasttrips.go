package desk

import (
	"errors"

	"userbench/internal/catalog"
	earlier "userbench/internal/history"
	"userbench/scenarios"
	"userbench/transcripts"
)

// CheckHistory refuses a history that cannot be written, before any episode starts.
func (d *Desk) CheckHistory() error {
	if d.Config.Modes.History && d.Config.Scenarios.Data != "" {
		return errors.New("--history needs the built-in scenarios, which have several cues for each preference; drop --history, or drop --data (or data in your config)")
	}
	return nil
}

func (d *Desk) pastTrips(scenario *scenarios.Scenario, seed int64) (*transcripts.History, error) {
	if err := d.CheckHistory(); err != nil || !d.Config.Modes.History {
		return nil, err
	}
	c, err := catalog.Load(d.Config.Scenarios.Catalog...)
	if err != nil {
		return nil, err
	}
	return earlier.Write(c, scenario, seed)
}
