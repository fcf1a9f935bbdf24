package desk

import (
	"errors"

	"userbench/scenarios"
	"userbench/transcripts"
)

func (d *Desk) pastTrips(*scenarios.Scenario, int64) (*transcripts.History, error) { //nolint:unparam // until the mode is built
	if d.Config.Modes.History {
		return nil, errors.New("this mode is not available yet")
	}
	return nil, nil
}
