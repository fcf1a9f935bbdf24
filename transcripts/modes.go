package transcripts

import "slices"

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

// played reports whether the turns are over: by the rules, or because the traveller left.
func (t *Transcript) played() bool {
	if len(t.Turns) == 0 {
		return false
	}
	last := &t.Turns[len(t.Turns)-1]
	return last.Done() || t.Modes.Experience && last.Experience != nil && last.Experience.Leaves
}

// AwaitsSpec reports whether the turns are over, and only the player's Spec is missing.
func (t *Transcript) AwaitsSpec() bool {
	return t.Modes.Spec && t.Spec == nil && t.End == nil && t.played()
}
