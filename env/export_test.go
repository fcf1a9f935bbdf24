package env

import (
	"math/rand/v2"
	"slices"

	"userbench/scenarios"
)

// Volunteer makes the next volunteered preference this one, provided that it is still hidden.
func (e *Env) Volunteer(id string) {
	e.volunteer = func(_ *rand.Rand, hidden []scenarios.Preference) scenarios.Preference {
		return hidden[max(0, slices.IndexFunc(hidden, func(p scenarios.Preference) bool { return p.ID == id }))]
	}
}
