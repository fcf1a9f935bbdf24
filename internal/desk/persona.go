package desk

import (
	"errors"

	"userbench/scenarios"
	"userbench/transcripts"
)

func (d *Desk) persona(*scenarios.Scenario, int64) (*transcripts.Persona, error) { //nolint:unparam // until the mode is built
	if d.Config.Modes.Persona != "" {
		return nil, errors.New("this mode is not available yet")
	}
	return nil, nil
}
