package transcripts

import (
	"errors"
	"fmt"
	"slices"

	"userbench/scenarios"
)

// verifyHistoryAndSpec checks what a report relies on. Wishes are not matched again, since a later release may read them otherwise.
func (t *Transcript) verifyHistoryAndSpec() error {
	aspects := map[string]scenarios.Aspect{}
	for _, preference := range t.Scenario.Preferences() {
		aspects[preference.ID] = preference.Aspect
	}
	if history := t.Modes.History; history != nil && slices.ContainsFunc(history.Hinted, func(id string) bool { return aspects[id] == "" }) {
		return errors.New("the history hints at a preference that the scenario lacks")
	}
	if t.Spec == nil {
		if t.Modes.Spec && t.End != nil && t.End.Forfeit == "" {
			return errors.New("the episode is recorded as over, but its specification is missing")
		}
		return nil
	}
	for i, wish := range t.Spec.Wishes {
		if aspect, open := aspects[wish.Matches]; wish.Matches != "" && (!open || string(aspect) != wish.Aspect) {
			return fmt.Errorf("wish %d is recorded as stating %.20q, which is no preference of its aspect, or is stated already", i+1, wish.Matches)
		}
		delete(aspects, wish.Matches)
	}
	return nil
}
