package setup

import (
	"userbench/scenarios"
	"userbench/transcripts"
)

// Modes gives an episode the configured modes.
func (d *Setup) Modes(scenario *scenarios.Scenario, seed int64) (modes transcripts.Modes, err error) {
	modes.Experience, modes.Spec = d.Config.Modes.Experience, d.Config.Modes.Spec
	if modes.Persona, err = d.Persona(scenario, seed); err != nil {
		return modes, err
	}
	modes.History, err = d.pastTrips(scenario, seed)
	return modes, err
}
