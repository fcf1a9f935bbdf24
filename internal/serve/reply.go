package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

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

// refusal is an error that is worded for a client. No other error's text leaves the server, since it may hold a path.
type refusal struct {
	status  int
	Message string `json:"error"`
	Code    string `json:"code"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, "bad_request", format, args...)
}

var errNoEpisode = refuse(http.StatusNotFound, "no_episode", "there is no episode with that id; if there was, it has been ended or has expired, so start another")

// forClient logs an error that is not a refusal, and puts one in its place.
func (p *Pool) forClient(err error) *refusal {
	if worded, ok := errors.AsType[*refusal](err); ok {
		return worded
	}
	p.warn(err.Error())
	if errors.Is(err, transcripts.ErrNotSaved) {
		return refuse(http.StatusInternalServerError, "not_saved", "the server cannot save the transcript, so no turn was used; fix what its log names, and send the request again")
	}
	return refuse(http.StatusInternalServerError, "internal", "the server failed; its log has the cause")
}
