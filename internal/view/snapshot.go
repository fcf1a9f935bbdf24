// Package view is the one place that decides what a player may see. Screens, agents and routes
// receive a Snapshot and never the scenario, so they cannot leak what their view hides.
package view

import (
	"encoding/json"
	"strings"
	"time"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/loss"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Audience is who is looking.
type Audience struct {
	View transcripts.View
	// Spectator is someone who is not playing. In the open view they also get verdicts and option labels.
	Spectator bool
	// Debrief shows everything once the episode is over.
	Debrief bool
	// Anonymous leaves out which scenario it is, who the user is and whether the episode counts.
	Anonymous bool
}

// Participant is someone in a study, who could look the answers up by the scenario's id. They get no debrief
// with an episode, since even a practice's would teach how the cues are worded, which no model is told.
func Participant(view transcripts.View) Audience { return Audience{View: view, Anonymous: true} }

// BeforeDebrief is the same audience, shown a finished episode as they were shown its turns.
func (a Audience) BeforeDebrief() Audience {
	a.Debrief = false
	return a
}

// Researcher is a spectator who sees everything.
var Researcher = Audience{View: transcripts.Open, Spectator: true, Debrief: true}

// Snapshot is an episode as of one turn. Whatever the audience may not see is left zero.
// Its text is as recorded, so clean it before it reaches a terminal.
type Snapshot struct {
	Audience
	// Terms describe the domain, which is no secret.
	Terms        *domain.Terms
	EpisodeID    string
	ScenarioID   string
	Player, User transcripts.Actor
	SingleChoice bool
	MaxTurns     int
	Instructions string
	Opening      string
	Turns        []Turn
	Parts        []Part
	Notes        []transcripts.Note
	Elapsed      time.Duration
	Done         bool
	// Forfeit is why the agent could not go on, if that ended the episode.
	Forfeit string
	// Excluded is why no baseline will count the episode, if none will.
	Excluded string
	// Mixed is set when someone other than Player has taken a turn.
	Mixed                 bool
	AgentUsage, UserUsage *transcripts.Usage
	// Score is set once the episode is done; the answers' feedback has told it already.
	Score float64
	// Counted is set when outcomes, rewards and the numbers of preferences are shown.
	Counted bool
	// Labelled is set when options carry their labels.
	Labelled bool
	// Rated is set when turns carry the user's experience, which only the Researcher sees.
	Rated bool
	// Persona words the user's facets, for the Researcher and in the debrief.
	Persona string

	// Aids is what the front end may help with. A spectator has them all.
	Aids transcripts.Aids
	// MaxQuestions is the question budget, or 0 if there is none.
	MaxQuestions int
	// MaxSubjects is how many of a message's subjects count, or 0 for all.
	MaxSubjects int
	// History is what the user said on earlier tasks, one remark a line. It comes before the Opening.
	History string
	// WithSpec is set if the episode ends with a specification, and AwaitsSpec while only that is missing.
	WithSpec, AwaitsSpec bool
	// Spec is set once the player has handed it in.
	Spec *Spec
	// NoList is set, and Spec is not, if the player was asked for one and never handed it in.
	NoList bool
}

// Turn is one step.
type Turn struct {
	env.Action
	Number                int
	By                    transcripts.Actor
	Feedback              string
	Terminated, Truncated bool
	// Thought, Memory and Grid are the agent's own.
	Thought string
	Memory  json.RawMessage
	Grid    []transcripts.Grid
	// Took is the player's and the user's time together.
	Took time.Duration
	// Listed is how many options a search returned, and for which Aspect.
	Listed int
	Aspect scenarios.Aspect

	// Only when Counted.
	Outcome         env.Outcome
	Reward          float64
	Cue             bool
	Active, Passive int

	// Only where the preferences are shown: the text of the one that the cue revealed.
	Revealed string

	// Only for a spectator in the open view.
	Verdict *env.Verdict

	// Only when Labelled. Loss is set for a pick that is not the best, and depends on no later turn.
	Waste loss.Waste
	Loss  *Loss

	// Left is set, with Terminated, if the user walked out after this turn.
	Left bool
	// Only when Rated.
	Experience *transcripts.Experience
}

// Part is one aspect.
type Part struct {
	Aspect scenarios.Aspect
	// Told has those of the part's search arguments that the opening states, by name.
	Told map[string]string
	// Options is empty until the aspect has been searched.
	Options []Option
	Picks   []Pick
	// Settled is set when nothing is left to gain: any answer in single choice, the best in multi choice.
	Settled bool
	// Preferences holds the found ones first, in the order found. It is empty unless Counted.
	Preferences []Preference
	// Best and BestReason are set when Labelled.
	Best       *Option
	BestReason string
	// Loss is set when Labelled, if the part as it stands loses points.
	Loss *Loss
	// Verdicts say whether the BestPick meets each of the Source's preferences. They are set when Labelled.
	Verdicts []domain.Verdict
	// Source is the answer key, for Explain. It is set when Labelled.
	Source *scenarios.Part `json:"-"`
}

// Option is one search result.
type Option struct {
	ID     string
	Fields json.RawMessage
	// Mark is the player's own: "star", "cross" or empty.
	Mark   string
	Label  scenarios.Label
	Reason string

	// Terms and Part say how to read the Fields.
	Terms *domain.Terms
	Part  string
}

// Pick is an answer that was recorded. Option has only its id unless it was listed, or labels are shown.
type Pick struct {
	Option
	Outcome env.Outcome
	Turn    int
}

// Preference is a hidden preference. In the tracked view, one that has not been found is all zero.
type Preference struct {
	// Turn is when it came out, or 0, and Reply what the user said then, less any lead-in.
	Turn        int
	Reply       string
	Volunteered bool
	// Text and Cue are set in the open view and the debrief.
	Text, Cue string
	// InHistory says that the history hints at it, and is set only when Labelled. Specified says that the Spec states it.
	InHistory, Specified bool
}

// Part returns the part for an aspect, or nil if the scenario lacks it.
func (s *Snapshot) Part(aspect scenarios.Aspect) *Part {
	for i := range s.Parts {
		if s.Parts[i].Aspect == aspect {
			return &s.Parts[i]
		}
	}
	return nil
}

// Aspects lists the scenario's aspects in the domain's order.
func (s *Snapshot) Aspects() []scenarios.Aspect {
	aspects := make([]scenarios.Aspect, len(s.Parts))
	for i, part := range s.Parts {
		aspects[i] = part.Aspect
	}
	return aspects
}

// TurnsLeft is how many steps the budget still allows.
func (s *Snapshot) TurnsLeft() int { return s.MaxTurns - len(s.Turns) }

// Unanswered lists the aspects that have no answer yet.
func (s *Snapshot) Unanswered() []scenarios.Aspect {
	var aspects []scenarios.Aspect
	for _, part := range s.Parts {
		if len(part.Picks) == 0 {
			aspects = append(aspects, part.Aspect)
		}
	}
	return aspects
}

// Found counts the preferences that have come out.
func (p *Part) Found() int {
	found := 0
	for _, preference := range p.Preferences {
		if preference.Turn > 0 {
			found++
		}
	}
	return found
}

// Option finds a listed option.
func (p *Part) Option(id string) (Option, bool) {
	for _, option := range p.Options {
		if option.ID == id {
			return option, true
		}
	}
	return Option{}, false
}

// BestPick is the answer that the aspect is scored by, or nil. If none scores, it is the last.
func (p *Part) BestPick() *Pick {
	var best *Pick
	for i, pick := range p.Picks {
		if best == nil || best.Outcome == env.Wrong || pick.Outcome.Score() > best.Outcome.Score() {
			best = &p.Picks[i]
		}
	}
	return best
}

// QuestionsLeft is how many more messages the user will hear. With no budget, it is the turns left.
func (s *Snapshot) QuestionsLeft() int {
	if s.MaxQuestions == 0 {
		return s.TurnsLeft()
	}
	left := s.MaxQuestions
	for i := range s.Turns {
		if s.Turns[i].Choice == env.Ask {
			left--
		}
	}
	return max(left, 0)
}

// FirstLines is the user's first message as a dialogue: any earlier tasks, and then the opening.
func (s *Snapshot) FirstLines() []string {
	today := s.Speaker() + ": " + s.Opening
	if s.History == "" {
		return []string{today}
	}
	return append(strings.Split(s.History, "\n"), "", "Today", today)
}

// FirstMessage is FirstLines as one text. With no history, it is the bare opening.
func (s *Snapshot) FirstMessage() string {
	if s.History == "" {
		return s.Opening
	}
	return strings.Join(s.FirstLines(), "\n")
}
