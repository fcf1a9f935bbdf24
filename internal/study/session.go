package study

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/txt"
)

var (
	// ErrSignedInElsewhere says that the participant is signed in elsewhere.
	ErrSignedInElsewhere = errors.New("this code is in use in another window; close that one first")
	// ErrWithdrawn says that the participant was erased while they were signed in.
	ErrWithdrawn = errors.New("you have been withdrawn from this study, and your records were erased")
	// ErrWrongStage is for a call that the participant's stage does not allow.
	ErrWrongStage = errors.New("that step of the study is not due now")
)

// ReasonLimit is the most characters in a reason.
const ReasonLimit = 2000

// Step is a place on a participant's path.
type Step string

// The steps, in order. Reason follows each counted Episode if the study asks for reasons.
const (
	Consent      Step = "consent"
	Instructions Step = "instructions"
	Practice     Step = "practice"
	Episode      Step = "episode"
	Reason       Step = "reason"
	Finished     Step = "finished"
	// Questionnaire is due after Consent, after Instructions and before Finished, if the study has questions there.
	Questionnaire Step = "questionnaire"
	// ScreenedOut ends the path of someone who is not eligible, or who failed the comprehension check.
	ScreenedOut Step = "screened_out"
)

// Stage is where a participant is, with what to show them there.
type Stage struct {
	Step Step
	// Number, from 1, and Of count the episodes at Practice, Episode and Reason.
	Number, Of int
	// Begun is set if this Practice or Episode will be resumed and not started.
	Begun bool
	// Text is what to read at Consent and Instructions. Clean it before it reaches a terminal.
	Text string
	// CompletionCode is set at Finished.
	CompletionCode string
	// Form is set at Questionnaire.
	Form *Form
	// Declined is set at Consent for someone whose last answer was no.
	Declined bool
	// ReturnURL leads a recruited person back to their site: at Finished, at ScreenedOut, and once they have Declined.
	ReturnURL string
}

// Session is one participant's exclusive hold on their path. It is safe for concurrent use.
type Session struct {
	// Pseudonym is the only name that they have in the data.
	Pseudonym string

	study *Study
	lock  fileLock

	mu      sync.Mutex
	closed  bool
	episode *runner.Episode
}

// SignIn is Identify and then OpenSession.
func (s *Study) SignIn(code string) (*Session, error) {
	pseudonym, err := s.Identify(code)
	if err != nil {
		return nil, err
	}
	return s.OpenSession(pseudonym)
}

// OpenSession signs in someone whom Identify has named, or returns ErrSignedInElsewhere at once.
// Close signs them out, and so does the end of the process.
func (s *Study) OpenSession(pseudonym string) (*Session, error) {
	session := &Session{Pseudonym: pseudonym, study: s, lock: s.lockFile(pseudonym)}
	if err := makePrivate(s.path(locksFolder)); err != nil {
		return nil, err
	}
	// Under a lock, so that a withdrawal cannot be followed by a new file in that name.
	err := s.reading(func(l *ledger) error {
		if l.person(pseudonym) == nil {
			return ErrBadCode
		}
		held, err := session.lock.TryLock()
		switch {
		case err != nil:
			return txt.Explain(session.lock.Path(), err)
		case !held:
			return ErrSignedInElsewhere
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return session, nil
}

// Close closes the open episode, if there is one, and signs the participant out.
func (s *Session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.lock.Close()
	s.closed = true
	return s.closeEpisode()
}

func (s *Session) closeEpisode() error {
	episode := s.episode
	if s.episode = nil; episode == nil {
		return nil
	}
	return episode.Close()
}

// Stage says what is due. Ask again after each step, and after an episode is done.
func (s *Session) Stage() (Stage, error) {
	who, stage, err := s.look()
	if err != nil {
		return Stage{}, err
	}
	stage.ReturnURL = s.study.returnURL(who, stage)
	if stage.Step == Instructions {
		stage.Text, err = s.study.instructionsFor(who)
	}
	return stage, err
}

// Instructions are the researcher's text, and then the task as a model is told it, both as in the person's condition.
func (s *Session) Instructions() (string, error) {
	l, err := s.study.read()
	if err != nil {
		return "", err
	}
	who := l.person(s.Pseudonym)
	if who == nil {
		return "", ErrWithdrawn
	}
	return s.study.instructionsFor(who)
}

func (s *Study) instructionsFor(who *person) (string, error) {
	p, err := s.plan()
	if err != nil {
		return "", err
	}
	return p.instructions(s.Settings.Under(who.Condition)), nil
}

// Consent records the answer. A yes gives the person a condition, and the first freezes the study.
// After a no, the stage stays Consent.
func (s *Session) Consent(agreed bool) error {
	return s.at([]Step{Consent}, func(l *ledger, who *person, _ Stage) error {
		if agreed {
			if err := s.study.takePlace(l, who); err != nil {
				return err
			}
			if err := s.study.freeze(l); err != nil {
				return err
			}
			who.Condition = s.study.nextCondition(l, who)
			who.Consented = s.study.time()
		}
		who.Declined = !agreed
		return s.study.save(l)
	})
}

// Begin records that the instructions were read.
func (s *Session) Begin() error {
	return s.at([]Step{Instructions}, func(l *ledger, who *person, _ Stage) error {
		who.Instructed = true
		return s.study.save(l)
	})
}

// SaveReason keeps why they chose as they did in the last episode. Empty text passes.
func (s *Session) SaveReason(text string) error {
	if text = strings.TrimSpace(text); utf8.RuneCountInString(text) > ReasonLimit {
		return fmt.Errorf("that is over the limit of %d characters; shorten it", ReasonLimit)
	}
	return s.at([]Step{Reason}, func(l *ledger, who *person, stage Stage) error {
		who.Assigned[stage.Number-1].Reason = &text
		return s.study.save(l)
	})
}

// look returns the person, who must not be changed, and their stage.
func (s *Session) look() (*person, Stage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current()
}

// current is look for a caller that holds s.mu. It locks the books only when the person has moved on.
func (s *Session) current() (who *person, stage Stage, err error) {
	if s.closed {
		return nil, stage, ErrSignedInElsewhere
	}
	changed := false
	err = s.study.reading(func(l *ledger) (err error) {
		shared := l.person(s.Pseudonym)
		if shared == nil {
			return ErrWithdrawn
		}
		// This copies all that advance changes.
		who = new(*shared)
		who.Assigned = slices.Clone(who.Assigned)
		stage, changed, err = s.study.advanceBeside(s.episode, who)
		return err
	})
	if err == nil && changed {
		err = s.advanced(func(_ *ledger, saved *person, now Stage) error {
			who, stage = saved, now
			return nil
		})
	}
	return who, stage, err
}

// holding runs beside other readers, while the person can be neither changed nor withdrawn.
func (s *Session) holding(do func(*person) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return ErrSignedInElsewhere
	}
	return s.study.reading(func(l *ledger) error {
		who := l.person(s.Pseudonym)
		if who == nil {
			return ErrWithdrawn
		}
		return do(who)
	})
}

// at runs with the books locked, if the participant is at one of these steps. Nil allows any.
// It may change what lockedFor allows.
func (s *Session) at(steps []Step, do func(*ledger, *person, Stage) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return ErrSignedInElsewhere
	}
	return s.advanced(func(l *ledger, who *person, stage Stage) error {
		if steps != nil && !slices.Contains(steps, stage.Step) {
			return ErrWrongStage
		}
		return do(l, who, stage)
	})
}

// advanced runs with the books locked, once they hold all of the person's progress.
func (s *Session) advanced(do func(*ledger, *person, Stage) error) error {
	return s.study.lockedFor(s.Pseudonym, func(l *ledger, who *person) error {
		if who == nil {
			return ErrWithdrawn
		}
		stage, changed, err := s.study.advanceBeside(s.episode, who)
		if err == nil && changed {
			err = s.study.save(l)
		}
		if err != nil {
			return err
		}
		return do(l, who, stage)
	})
}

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
	case err == nil && stage.Step == ScreenedOut:
		return ScreenedOutNotice
	case err == nil && stage.Step == Consent:
		return "You have not agreed to take part. To do so, come back with the same code."
	}
	return "Your place is saved. Come back with the same code to carry on."
}

var errPrivate = errors.New("something went wrong on the study's side; if it happens again, tell the person who invited you")

// Public returns an error that a participant may read. Any other could name a path or quote a
// model that knows the hidden preferences, so it goes to log.
func Public(err error, log func(error)) error {
	for _, known := range []error{ErrBadCode, ErrSignedInElsewhere, ErrWithdrawn, ErrNoWorkerID, ErrBadLink, ErrFull, ErrPlaceTaken} {
		if errors.Is(err, known) {
			return known
		}
	}
	if errors.Is(err, env.ErrBadAction) || errors.As(err, new(AnswerErrors)) {
		return err
	}
	log(err)
	return errPrivate
}
