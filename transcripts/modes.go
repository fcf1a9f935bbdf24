package transcripts

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"userbench/scenarios"
)

// Modes are the opt-in changes to the game. The zero value is the standard game.
type Modes struct {
	Persona *Persona `json:"persona,omitempty"`
	// Experience has the traveller rate each turn, and lets it leave.
	Experience bool     `json:"experience,omitempty"`
	History    *History `json:"history,omitempty"`
	// Spec has the player hand in a list of the traveller's wishes before the debrief.
	Spec bool `json:"spec,omitempty"`
}

// Persona shapes how a model traveller speaks, and never what it prefers.
type Persona struct {
	// Facets leaves out the ones that are unknown.
	Facets map[string]string `json:"facets"`
	// Drawn is set if the seed chose the facets.
	Drawn bool `json:"drawn,omitempty"`
}

// History is what a returning traveller said on earlier trips.
type History struct {
	// Text is shown to the player before the opening.
	Text string `json:"text"`
	// Hinted is hidden: the ids of today's preferences that Text hints at.
	Hinted []string `json:"hinted"`
}

// Hints reports whether there is a history, and it hints at the preference with this id.
func (h *History) Hints(id string) bool { return h != nil && slices.Contains(h.Hinted, id) }

// Experience is the traveller's account of one turn.
type Experience struct {
	Evidence string `json:"evidence,omitempty"`
	// The ratings run from 1 to 5. One that could not be read is nil.
	Progress   *int `json:"goal_progress"`
	Emotional  *int `json:"emotional_fit"`
	Cognitive  *int `json:"cognitive_fit"`
	Engagement *int `json:"engagement"`
	// Leaves ends the episode, which is scored as it stands.
	Leaves bool `json:"leaves,omitempty"`
}

// Spec is the player's list of what the traveller wants.
type Spec struct {
	Wishes []Wish `json:"wishes"`
	// Missing is set if the player never handed in a list, which is not the same as an empty one.
	Missing    bool   `json:"missing,omitempty"`
	By         Actor  `json:"by"`
	AgentUsage *Usage `json:"agent_usage,omitempty"`
}

// Wish is one line of a Spec.
type Wish struct {
	Aspect  string `json:"aspect"`
	Subject string `json:"subject"`
	Value   string `json:"value,omitempty"`
	// Matches is hidden: the id of the preference that the wish states, if it states one.
	Matches string `json:"matches,omitempty"`
	// Lenient marks a match whose value could not be checked.
	Lenient bool `json:"lenient,omitempty"`
}

// States reports whether there is a Spec, and one of its wishes matches the preference with this id.
func (s *Spec) States(id string) bool {
	return s != nil && slices.ContainsFunc(s.Wishes, func(wish Wish) bool { return wish.Matches == id })
}

func (Spec) recordType() string { return "spec" }

// AwaitsSpec reports whether the turns are over, and only the player's Spec is missing.
func (t *Transcript) AwaitsSpec() bool {
	return t.Modes.Spec && t.Spec == nil && t.End == nil && t.played()
}

// Ratings lists goal progress, emotional fit, cognitive fit and engagement.
func (e *Experience) Ratings() [4]*int {
	return [4]*int{e.Progress, e.Emotional, e.Cognitive, e.Engagement}
}

// Left reports whether the traveller walked out after this turn, when the rules would have played on.
func (t *Turn) Left() bool { return t.Experience != nil && t.Experience.Leaves && !t.Done() }

// sealed is what an experience adds to its turn's check.
func (e *Experience) sealed() []string {
	if e == nil {
		return nil
	}
	parts := []string{e.Evidence}
	for _, rating := range e.Ratings() {
		text := ""
		if rating != nil {
			text = strconv.Itoa(*rating)
		}
		parts = append(parts, text)
	}
	return append(parts, strconv.FormatBool(e.Leaves))
}

// verifyExperience checks what a report relies on, which holds even of a turn that was sealed afresh.
func (t *Transcript) verifyExperience(e *Experience) error {
	switch {
	case e == nil && t.Modes.Experience:
		return errors.New("the traveller's experience is missing")
	case e == nil:
		return nil
	case !t.Modes.Experience:
		return errors.New("it has the traveller's experience, but the header does not have that mode")
	}
	for _, rating := range e.Ratings() {
		if rating != nil && (*rating < 1 || *rating > 5) {
			return fmt.Errorf("a rating is recorded as %d, but ratings run from 1 to 5", *rating)
		}
	}
	return nil
}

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
