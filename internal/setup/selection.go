package setup

import (
	"cmp"

	"userbench/scenarios"
)

// Selection is the configured choice of envs and split.
func (s *Setup) Selection() scenarios.Selection {
	return scenarios.Selection{Envs: s.Config.Scenarios.Envs, Split: s.Config.Scenarios.Split}
}

// ScenarioAfter returns the selection's scenario that follows id: the first if id is empty, the last or not among them.
func (s *Setup) ScenarioAfter(id string) (string, error) {
	suite, err := s.Suite()
	if err != nil {
		return "", err
	}
	first, previous := "", ""
	for entry, err := range suite.Deal(s.Selection()) {
		if err != nil || previous == id {
			return entry.ID, err
		}
		first, previous = cmp.Or(first, entry.ID), entry.ID
	}
	return first, nil
}

func (s *Setup) leastMet(suite *scenarios.Suite, met history) (string, error) {
	least, fewest := "", 0
	for entry, err := range suite.Deal(s.Selection()) {
		if err != nil {
			return "", err
		}
		times := met.times(entry.ID)
		if times == 0 {
			return entry.ID, nil
		}
		if least == "" || times < fewest {
			least, fewest = entry.ID, times
		}
	}
	return least, nil
}
