package transcripts

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"userbench/env"
)

// Transcript is an episode's records, sorted by kind.
type Transcript struct {
	Header
	Turns    []Turn
	Notes    []Note
	Marks    []Mark
	Resumes  []Resume
	Failures []Failure
	Spec     *Spec
	End      *End
	// Torn is set when the file ends in half a record, which was left out.
	Torn bool
}

// Status is how far an episode got.
type Status string

// Errored is an unfinished episode whose latest attempt at a step failed.
const (
	Finished   Status = "finished"
	Unfinished Status = "unfinished"
	Errored    Status = "errored"
)

// Status reports how far the episode got.
func (t *Transcript) Status() Status {
	switch {
	case t.End != nil || t.played() && !t.AwaitsSpec():
		return Finished
	case len(t.Failures) > 0 && t.Failures[len(t.Failures)-1].After == len(t.Turns):
		return Errored
	}
	return Unfinished
}

// played reports whether the turns are over: by the rules, or because the traveller left.
func (t *Transcript) played() bool {
	if len(t.Turns) == 0 {
		return false
	}
	last := &t.Turns[len(t.Turns)-1]
	return last.Done() || t.Modes.Experience && last.Experience != nil && last.Experience.Leaves
}

// Score is what the recorded answers are worth, from 0 to 1.
func (t *Transcript) Score() float64 {
	events := make([]env.Event, len(t.Turns))
	for i, turn := range t.Turns {
		events[i] = turn.Event
	}
	return env.Score(t.Scenario, events)
}

// Elapsed is the time that the turns took. Time away from a suspended episode does not count.
func (t *Transcript) Elapsed() time.Duration {
	var ms int64
	for _, turn := range t.Turns {
		ms += turn.ThinkMS + turn.ReplyMS
	}
	return time.Duration(ms) * time.Millisecond
}

// Usage is what the agent's and the simulated user's calls consumed, failed steps included. Nil means no calls.
func (t *Transcript) Usage() (agent, user *Usage) {
	for _, turn := range t.Turns {
		agent, user = agent.Plus(turn.AgentUsage), user.Plus(turn.UserUsage)
	}
	for _, failure := range t.Failures {
		agent, user = agent.Plus(failure.AgentUsage), user.Plus(failure.UserUsage)
	}
	if t.Spec != nil {
		agent = agent.Plus(t.Spec.AgentUsage)
	}
	if t.End != nil {
		agent = agent.Plus(t.End.AgentUsage)
	}
	return agent, user
}

// Mixed reports whether anyone but the header's player took a turn, or handed in the Spec.
func (t *Transcript) Mixed() bool {
	other := func(by Actor) bool { return by.Kind != t.Player.Kind || by.Name != t.Player.Name }
	return t.Spec != nil && other(t.Spec.By) || slices.ContainsFunc(t.Turns, func(turn Turn) bool { return other(turn.By) })
}

// Add puts a record after the ones that the transcript has, in memory only.
func (t *Transcript) Add(record Record) error {
	switch r := record.(type) {
	case Turn:
		if r.Turn != len(t.Turns)+1 {
			return fmt.Errorf("turn %d stands where turn %d should; a line was removed, repeated or moved", r.Turn, len(t.Turns)+1)
		}
		if t.End != nil || t.played() {
			return fmt.Errorf("turn %d comes after the end of the episode", r.Turn)
		}
		t.Turns = append(t.Turns, r)
	case Note:
		t.Notes = append(t.Notes, r)
	case Mark:
		t.Marks = append(t.Marks, r)
	case Resume:
		t.Resumes = append(t.Resumes, r)
	case Spec:
		if !t.AwaitsSpec() {
			return errors.New("a specification stands where none is due; a line was repeated or moved")
		}
		t.Spec = &r
	case Exclusion:
		t.Excluded = cmp.Or(t.Excluded, r.Reason)
	case Failure:
		t.Failures = append(t.Failures, r)
	case End:
		if t.End != nil {
			return errors.New("the episode ends twice; a line was repeated")
		}
		t.End = &r
	default:
		return errors.New("a second episode starts here; keep each episode in a file of its own")
	}
	return nil
}
