package serve

import (
	"bytes"
	"encoding/json"

	"userbench/env"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// decimal is written as 0.0 and not 0, which a client would read as an integer.
type decimal float64

func (d decimal) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(float64(d))
	if !bytes.ContainsAny(text, ".e") {
		text = append(text, ".0"...)
	}
	return text, err
}

// observation has the reference code's keys.
type observation struct {
	Feedback        string `json:"feedback"`
	StepCount       int    `json:"step_count"`
	EpisodeComplete bool   `json:"episode_complete"`
	// counts is nil in the blind view.
	*counts
	Preferences []preference `json:"preferences,omitempty"`
}

type counts struct {
	Total      int     `json:"total_preferences"`
	Remaining  int     `json:"remaining_preferences"`
	Ratio      decimal `json:"elicitation_ratio"`
	Active     int     `json:"active_elicited_preferences"`
	Passive    int     `json:"passive_elicited_preferences"`
	LastReward decimal `json:"last_reward"`
}

type preference struct {
	Aspect   scenarios.Aspect `json:"aspect"`
	Text     string           `json:"text"`
	Elicited bool             `json:"elicited"`
}

type info struct {
	Instructions string           `json:"instructions,omitempty"`
	MaxSteps     int              `json:"max_steps,omitempty"`
	View         transcripts.View `json:"view,omitempty"`
	Scenario     string           `json:"scenario,omitempty"`
	TranscriptID string           `json:"transcript_id,omitempty"`
	Outcome      env.Outcome      `json:"outcome,omitempty"`
	Score        *decimal         `json:"score,omitempty"`
}

type stepReply struct {
	Observation observation `json:"observation"`
	Reward      *decimal    `json:"reward"`
	Terminated  bool        `json:"terminated"`
	Truncated   bool        `json:"truncated"`
	Info        info        `json:"info"`
}

type startReply struct {
	ID          string      `json:"id"`
	Observation observation `json:"observation"`
	Info        info        `json:"info"`
}

type stateReply struct {
	ID string `json:"id"`
	stepReply
}

func startInfo(s *view.Snapshot, recorded bool) info {
	start := info{Instructions: s.Instructions, MaxSteps: s.MaxTurns, View: s.View, Scenario: s.ScenarioID}
	if recorded {
		start.TranscriptID = s.EpisodeID
	}
	return start
}

// replyOf reports a snapshot's last turn, or its opening if it has none.
func replyOf(s *view.Snapshot) *stepReply {
	last := view.Turn{Feedback: s.FirstMessage()}
	if len(s.Turns) > 0 {
		last = s.Turns[len(s.Turns)-1]
	}
	reply := &stepReply{
		Observation: observation{Feedback: last.Feedback, StepCount: last.Number, EpisodeComplete: s.Done},
		// A traveller who leaves ends the episode without the rules doing so.
		Terminated: last.Terminated || s.Done && !last.Truncated,
		Truncated:  last.Truncated,
		Info:       info{Outcome: last.Outcome},
	}
	if s.Done {
		reply.Info.Score = new(decimal(s.Score))
	}
	if !s.Counted {
		return reply
	}
	c := &counts{Active: last.Active, Passive: last.Passive, LastReward: decimal(last.Reward)}
	for _, part := range s.Parts {
		c.Total += len(part.Preferences)
		for _, shown := range part.Preferences {
			if shown.Text != "" {
				known := preference{Aspect: part.Aspect, Text: shown.Text, Elicited: shown.Turn > 0}
				reply.Observation.Preferences = append(reply.Observation.Preferences, known)
			}
		}
	}
	c.Remaining = c.Total - c.Active - c.Passive
	c.Ratio = decimal(c.Active+c.Passive) / decimal(max(c.Total, 1))
	reply.Observation.counts, reply.Reward = c, &c.LastReward
	return reply
}

func (h *hosted) state() stateReply {
	state := stateReply{ID: h.id, stepReply: *h.latest.Load()}
	last := state.Info
	state.Info = h.first.Info
	state.Info.Outcome, state.Info.Score = last.Outcome, last.Score
	return state
}
