package study

import (
	"errors"
	"fmt"

	"userbench/env"
	"userbench/internal/txt"
)

// What participants are told, in the same words on the screen and in the line modes.
const (
	ReasonQuestion = "Why did you choose as you did? A line is enough, and you may skip this."
	DeclinedNotice = "You declined, and you are not taking part. If you change your mind, come back with the same code."
	PracticeNotice = "This one does not count. A coaching line will show you the controls."
)

// Label says how far along an episode is, as in "Episode 2 of 5". Other stages have none.
func (s Stage) Label() string {
	switch {
	case s.Step == Practice && s.Of == 1:
		return "Practice"
	case s.Step == Practice:
		return fmt.Sprintf("Practice %d of %d", s.Number, s.Of)
	case s.Step == Episode, s.Step == Reason:
		return fmt.Sprintf("Episode %d of %d", s.Number, s.Of)
	}
	return ""
}

// Farewell is what to leave with someone who is going: their completion code, or how to come back.
func (s *Session) Farewell() string {
	switch stage, err := s.Stage(); {
	case errors.Is(err, ErrWithdrawn):
		return txt.Sentence(ErrWithdrawn.Error())
	case err == nil && stage.Step == Finished:
		return "You have finished the study. Thank you.\nCompletion code: " + stage.CompletionCode
	case err == nil && stage.Step == Consent:
		return "You have not agreed to take part. To do so, come back with the same code."
	}
	return "Your place is saved. Come back with the same code to carry on."
}

var errPrivate = errors.New("something went wrong on the study's side; if it happens again, tell the person who invited you")

// Public returns an error that a participant may read. Any other could name a path or quote a
// model that knows the hidden preferences, so it goes to log.
func Public(err error, log func(error)) error {
	for _, known := range []error{ErrBadCode, ErrSignedInElsewhere, ErrWithdrawn} {
		if errors.Is(err, known) {
			return known
		}
	}
	if errors.Is(err, env.ErrBadAction) {
		return err
	}
	log(err)
	return errPrivate
}
