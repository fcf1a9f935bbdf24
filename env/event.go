package env

import "userbench/scenarios"

// Outcome is how a step turned out.
type Outcome string

// Outcomes of a search. Repeat is also an id given twice in multi choice.
const (
	Outage  Outcome = "outage"
	Results Outcome = "results"
	Repeat  Outcome = "repeat"
	Invalid Outcome = "invalid"
)

// Outcomes of a message to the traveller.
const (
	Hit   Outcome = "hit"
	Miss  Outcome = "miss"
	Vague Outcome = "vague"
	Chat  Outcome = "chat"
	// OverBudget is a message past Settings.MaxQuestions. It is not judged.
	OverBudget Outcome = "over_budget"
)

// Outcomes of an answer, and of finishing.
const (
	Best      Outcome = "best"
	Correct   Outcome = "correct"
	Wrong     Outcome = "wrong"
	Closed    Outcome = "closed"
	Malformed Outcome = "malformed"
	Finished  Outcome = "finished"
)

// Score is what an answer with this outcome is worth, whatever the reward settings.
func (o Outcome) Score() float64 {
	switch o {
	case Best:
		return 1
	case Correct:
		return 0.8
	}
	return 0
}

// Event is the full record of one step. An agent is sent only its Feedback.
type Event struct {
	// Turn counts from 1.
	Turn int `json:"turn"`
	Action
	// Verdict is nil where the simulated user was not asked.
	Verdict *Verdict `json:"verdict,omitempty"`
	Outcome Outcome  `json:"outcome"`
	// Aspect is the one searched or answered, or the one that a revealed preference belongs to.
	Aspect scenarios.Aspect `json:"aspect,omitempty"`
	// Listed holds the ids of a search's results, in the order shown.
	Listed []string `json:"listed,omitempty"`
	// Picked is the id that an answer recorded.
	Picked string `json:"picked,omitempty"`
	// Revealed is the id of the preference whose cue the feedback carries: asked for on a Hit, else volunteered.
	Revealed   string  `json:"revealed,omitempty"`
	Feedback   string  `json:"feedback"`
	Reward     float64 `json:"reward"`
	Terminated bool    `json:"terminated"`
	Truncated  bool    `json:"truncated"`
	// Active and Passive count the preferences revealed so far, on request and unasked.
	Active  int `json:"active"`
	Passive int `json:"passive"`
}

// Done reports whether this step ended the episode.
func (e Event) Done() bool { return e.Terminated || e.Truncated }

// Score is the mean over the trip's aspects of each one's best answer.
func Score(scenario *scenarios.Scenario, events []Event) float64 {
	var sum float64
	for _, part := range scenario.Parts {
		var highest float64
		for _, event := range events {
			if event.Aspect == part.Aspect {
				highest = max(highest, event.Outcome.Score())
			}
		}
		sum += highest
	}
	return sum / float64(len(scenario.Parts))
}
