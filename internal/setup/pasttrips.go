package setup

import (
	"errors"

	"userbench/internal/domain"
	"userbench/internal/modes"
	"userbench/scenarios"
	"userbench/transcripts"
)

// CheckHistory refuses a history that cannot be written, before any episode starts.
func (d *Setup) CheckHistory() error {
	if d.Config.Modes.History && d.Config.Scenarios.Data != "" {
		return errors.New("--history needs the built-in scenarios, which have several cues for each preference; drop --history, or drop --data (or data in your config)")
	}
	return nil
}

func (d *Setup) pastTrips(scenario *scenarios.Scenario, seed int64) (*transcripts.History, error) {
	if err := d.CheckHistory(); err != nil || !d.Config.Modes.History {
		return nil, err
	}
	c, err := domain.Load(d.Config.Scenarios.Catalog...)
	if err != nil {
		return nil, err
	}
	return modes.WriteHistory(c, scenario, seed)
}
