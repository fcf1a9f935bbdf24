package study

import (
	"fmt"

	"userbench/scenarios"
)

// Conditions are what an agent must be run on to be compared with the study's people. The rest is in Setup.
type Conditions struct {
	ID string
	// Frozen is false while the settings, and so the id, can still change.
	Frozen  bool
	Entries []scenarios.Entry

	plan *plan
}

// Conditions does not freeze the study, so that a model can be tried on a design first.
func (s *Study) Conditions() (*Conditions, error) {
	p, err := s.plan()
	if err != nil {
		return nil, err
	}
	user, err := s.traveller(p)
	if err != nil {
		return nil, err
	}
	s.Setup.PinUser(s.Settings.User.Name, user)
	if p.Frozen.IsZero() {
		// Saving the ledger fixes its salt.
		if err := s.update(func(l *ledger) error { p.name(l.Salt); return nil }); err != nil {
			return nil, err
		}
	}
	c := &Conditions{ID: p.ID, Frozen: !p.Frozen.IsZero(), plan: p}
	for _, scenario := range p.Scenarios {
		c.Entries = append(c.Entries, scenarios.Entry{ID: scenario.ID, Env: scenario.Env})
	}
	return c, nil
}

// Load returns one of the study's scenarios, as it was drawn.
func (c *Conditions) Load(id string) (*scenarios.Scenario, error) {
	if scenario := c.plan.scenario(id); scenario != nil {
		return scenario, nil
	}
	return nil, fmt.Errorf("study %s has no scenario %.60q", c.ID, id)
}
