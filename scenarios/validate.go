package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/domain"
)

// Validate reports the first thing that would make the scenario unplayable.
func (s *Scenario) Validate() error {
	if err := s.validate(); err != nil {
		return fmt.Errorf("scenario %.200q: %w", s.ID, err)
	}
	return nil
}

func (s *Scenario) validate() error {
	if err := s.checkLimits(); err != nil {
		return err
	}
	if strings.TrimSpace(s.Description) == "" {
		return errors.New("initial_description is missing; add the traveller's opening message")
	}
	if len(s.Parts) == 0 {
		return errors.New("dimensions is empty; list the trip's aspects")
	}
	terms := s.Terms()
	preferenceIDs := map[string]bool{}
	for i, part := range s.Parts {
		if terms.Part(string(part.Aspect)) == nil {
			return fmt.Errorf("dimensions has %.40q; use one of %s", part.Aspect, strings.Join(terms.Names(), ", "))
		}
		if slices.Index(s.Aspects(), part.Aspect) != i {
			return fmt.Errorf("dimensions has %s twice; remove one", part.Aspect)
		}
		if err := errors.Join(part.checkLimits(), part.validatePreferences(preferenceIDs), part.validateOptions(terms)); err != nil {
			return fmt.Errorf("%s: %w", part.Aspect, err)
		}
	}
	return nil
}

func (p *Part) validatePreferences(seen map[string]bool) error {
	for i, preference := range p.Preferences {
		switch {
		case strings.TrimSpace(preference.Text) == "" || strings.TrimSpace(preference.Cue) == "":
			return fmt.Errorf("preference %d lacks its text or its cue; give [aspect, category, text, cue, rule]", i+1)
		case preference.ID == "" || seen[preference.ID] || preference.Aspect != p.Aspect:
			return fmt.Errorf("preference %d needs an id of its own and this aspect", i+1)
		}
		seen[preference.ID] = true
	}
	return nil
}

func (p *Part) validateOptions(terms *domain.Terms) error {
	seen, best := make(map[string]bool, len(p.Options)), 0
	for _, option := range p.Options {
		id, aspect, _ := terms.ParseID(option.ID)
		switch {
		case Aspect(aspect) != p.Aspect || id != option.ID:
			return fmt.Errorf("option id %.40q cannot be answered; use %s and a number", option.ID, terms.Part(string(p.Aspect)).Letter)
		case seen[id]:
			return fmt.Errorf("two options have the id %s; give each its own", id)
		case !slices.Contains([]Label{Best, Correct, Wrong, Noise}, option.Label):
			return fmt.Errorf("option %s has the label %.40q; use best, correct, wrong or noise", id, option.Label)
		case option.Label == Best:
			best++
		}
		seen[id] = true
	}
	if p.Ceiling < 0 || p.Ceiling > 1 {
		return errors.New("ceiling must be a score from 0 to 1")
	}
	if best != 1 {
		return errors.New("best_id must name exactly one of the options")
	}
	return nil
}
