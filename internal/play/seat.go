// Package play holds Seat, a person's place in an episode, and Participant, their walk through a study.
// Every front end is built on those two. The two that work a line at a time are here as well:
// lines*.go reads their input, and prose*.go and json*.go print.
package play

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/transcripts"
)

// Seat is a person's place in one episode. A front end passes it input and draws what comes back.
// It is safe for concurrent use. Whoever opened the episode closes it.
type Seat struct {
	episode *runner.Episode
	options SeatOptions
	// hide, if set, replaces a failure with one that the person may read.
	hide func(error) error

	// submitting keeps a line's check and its step together.
	submitting sync.Mutex

	mu sync.Mutex
	// doubted is the step that the person was just asked to confirm.
	doubted  env.Action
	pausedAt time.Time
	coach    *coach
	wishes   *WishList
}

// SeatOptions is what differs between the occasions on which a person plays.
type SeatOptions struct {
	// Audience and By are left zero for the episode's own player.
	Audience view.Audience
	By       transcripts.Actor
	// GuestAids is for a person who takes over an agent's episode, which then counts as no one's.
	// Everyone else leaves it zero, and gets the aids that the episode records.
	GuestAids transcripts.Aids
	// Piped leaves out the aids that need an answer, since the next line would come whatever was asked.
	Piped bool
	// Recheck, if set, runs before each step, to exclude an episode whose scenario has been seen since it began.
	Recheck func(*runner.Episode) error
}

// NewSeat seats a person in an episode.
func NewSeat(episode *runner.Episode, options SeatOptions) *Seat {
	options.Audience = cmp.Or(options.Audience, episode.PlayerAudience())
	return &Seat{episode: episode, options: options}
}

// Outcome is what became of a line. Only Played uses a turn.
type Outcome int

const (
	// Invalid is a line that is no command, or a step that the rules do not take.
	Invalid Outcome = iota
	// Refused is a step that could only waste the turn.
	Refused
	// Doubted is a likely mistake. Sending it again at once confirms it.
	Doubted
	// Requested is a command for the front end: to show something, or to quit.
	Requested
	// Ready is a step or a note that Prepare has passed, and that Apply has yet to record.
	Ready
	// Played is a step that is now the snapshot's last turn.
	Played
	// Saved is a note, a mark or a wish list that is now in the transcript.
	Saved
	// Failed is a fault that is not the player's. They may try again.
	Failed
)

// Result is what a seat did with some input.
type Result struct {
	Outcome Outcome
	Command Command
	// Err says why, in words for the player, if the input was Invalid, Refused, Doubted or Failed.
	Err error
	// Snapshot is the episode afterwards.
	Snapshot *view.Snapshot
}

// Submit takes a line as the person typed it, and ends any pause. It waits for the user's reply.
func (s *Seat) Submit(ctx context.Context, line string) Result {
	s.submitting.Lock()
	defer s.submitting.Unlock()
	s.Unpause()
	result := s.Prepare(line)
	if result.Outcome != Ready {
		return result
	}
	return s.Apply(ctx, result.Command)
}

// Prepare is the quick half of Submit: it parses, checks and confirms, and records nothing.
// A front end that must not block calls it at once, and Apply in the background.
func (s *Seat) Prepare(line string) Result {
	snapshot := s.Snapshot()
	command, err := parseIn(snapshot, line)
	result := Result{Outcome: Ready, Command: command, Err: err, Snapshot: snapshot}

	s.mu.Lock()
	defer s.mu.Unlock()
	confirmed := command.Action == s.doubted
	s.doubted = env.Action{}
	switch {
	case err != nil:
		result.Outcome = Invalid
	case command.Kind == StepCommand:
		var warning *Warning
		if result.Outcome, warning = s.review(snapshot, command.Action, confirmed); warning != nil {
			result.Err = errors.New(warning.Message)
		}
	case command.Kind != Note:
		result.Outcome = Requested
		s.coach.hear(snapshot, command)
	}
	if result.Outcome == Doubted {
		s.doubted = command.Action
	}
	return result
}

// CancelConfirmation forgets a Doubted step, so that sending it again asks again.
func (s *Seat) CancelConfirmation() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.doubted = env.Action{}
}

// Apply is the slow half of Submit: it plays a step or saves a note, with no aids.
func (s *Seat) Apply(ctx context.Context, command Command) Result {
	outcome, err := Requested, error(nil)
	switch command.Kind {
	case StepCommand:
		outcome, err = Played, s.step(ctx, command.Action)
	case Note:
		named, text := CutAspect(command.Content, s.Snapshot().Aspects())
		command.Aspect = cmp.Or(named, command.Aspect)
		outcome, err = Saved, s.episode.Note(command.Aspect, cmp.Or(text, command.Content))
	}
	result := s.result(outcome, err)
	result.Command = command
	return result
}

func (s *Seat) step(ctx context.Context, action env.Action) error {
	if s.options.Recheck != nil {
		if err := s.options.Recheck(s.episode); err != nil {
			return err
		}
	}
	err := s.episode.Step(ctx, runner.Move{Action: action, By: s.options.By})
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// result has the outcome that was meant, unless there is an error.
func (s *Seat) result(meant Outcome, err error) Result {
	result := Result{Outcome: meant, Snapshot: s.Snapshot()}
	switch {
	case errors.Is(err, env.ErrBadAction), errors.Is(err, env.ErrDone):
		result.Outcome, result.Err = Invalid, err
	case err != nil:
		result.Outcome, result.Err = Failed, s.public(err)
	}
	return result
}

func (s *Seat) public(err error) error {
	if s.hide == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return s.hide(err)
}

// ToggleMark gives an option a mark, or clears it if the option has that mark already.
func (s *Seat) ToggleMark(option, mark string) Result {
	return s.result(Saved, s.episode.ToggleMark(option, mark))
}

// Snapshot shows the episode without its debrief, so that the last turn of a blind episode is as blind as the others.
func (s *Seat) Snapshot() *view.Snapshot {
	snapshot := s.episode.Snapshot(s.options.Audience.BeforeDebrief())
	snapshot.Aids = cmp.Or(s.options.GuestAids, snapshot.Aids)
	return snapshot
}

// Debrief is nil until the episode is over, and for an audience that gets none.
func (s *Seat) Debrief() *Debrief {
	if !s.options.Audience.Debrief || !s.episode.Done() {
		return nil
	}
	return NewDebrief(s.episode.Snapshot(s.options.Audience))
}

// Pause stops the clock on the person's thinking time.
func (s *Seat) Pause() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pausedAt.IsZero() {
		s.pausedAt = time.Now()
	}
}

// Unpause starts the clock again, if it was stopped.
func (s *Seat) Unpause() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.pausedAt.IsZero() {
		s.episode.Unpause(s.pausedAt)
		s.pausedAt = time.Time{}
	}
}

// Credit adds thinking time that the seat did not see, as when its process was restarted while the person thought.
func (s *Seat) Credit(thought time.Duration) { s.episode.Unpause(time.Now().Add(thought)) }

// Thinking is the time that the person has taken over the next turn, less the pauses that have ended.
func (s *Seat) Thinking() time.Duration { return s.episode.Thinking() }
