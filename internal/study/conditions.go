package study

import (
	"cmp"
	"errors"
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

// serverRecord is server.json: where the traveller's model is served, if frozen.json does not say so any more.
type serverRecord struct {
	stamp
	Endpoint string `json:"endpoint"`
}

// checkServer refuses a server that the researcher has not confirmed, since it may run another model under the same name.
func (s *Study) checkServer(p *plan, endpoint string) error {
	var confirmed serverRecord
	if path := s.path(serverFile); exists(path) {
		if err := readJSON(path, &confirmed); err != nil {
			return err
		}
	}
	switch cmp.Or(confirmed.Endpoint, p.Traveller.Endpoint) {
	case endpoint:
		return nil
	case "":
		// A study that was frozen with no record of its server is held to the first one that it meets.
		return s.saveServer(endpoint)
	}
	return fmt.Errorf("the traveller %s is now at another address, and another server could change the results; "+
		"put its base_url back, or if the same model has only moved, confirm that with userbench study moved %s",
		p.Traveller.Name, s.Dir)
}

// ConfirmMove accepts the traveller's present address as the server that the study began with.
func (s *Study) ConfirmMove() error {
	p, err := s.readFrozen()
	switch {
	case err != nil:
		return err
	case p == nil:
		return errors.New("nobody has consented yet, so the traveller can change with no confirmation")
	}
	user, err := s.sameTraveller(p)
	switch {
	case err != nil:
		return err
	case user.Actor.Endpoint == "":
		return fmt.Errorf("the traveller %s has no server, so there is nothing to confirm", user.Actor.Name)
	}
	return s.saveServer(user.Actor.Endpoint)
}

func (s *Study) saveServer(endpoint string) error {
	return writeJSON(s.path(serverFile), serverRecord{stamp: currentStamp, Endpoint: endpoint})
}
