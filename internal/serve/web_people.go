package serve

import (
	"context"
	"crypto/subtle"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"userbench/internal/play"
	"userbench/internal/study"
	"userbench/internal/txt"
)

// attendee is a person whose session is open. All their tabs and browsers share it.
type attendee struct {
	pseudonym string
	requests  *gate
	// lastToken stands for the code that they last came with. The roster's lock guards it.
	lastToken string

	// mu is held by a request for as long as it runs, except in await. It guards the rest.
	mu        sync.Mutex
	who       *play.Participant
	recruited bool
	// gone is set once they are off the roster, and whoever was waiting for mu must look again.
	gone     bool
	lastSeen time.Time
	expiry   *time.Timer

	// seat is the open episode, and seatStage the key of its stage.
	seat      *play.Seat
	seatStage string
	// episode lasts as long as seat.
	episode *episodeState
	// busy is closed when the latest work ends.
	busy chan struct{}
}

// roster has the people who are present, by pseudonym.
type roster struct {
	mu      sync.Mutex
	present map[string]*attendee
}

// find returns whoever last came with this form token, or nil.
func (r *roster) find(token string) *attendee {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.present {
		if subtle.ConstantTimeCompare([]byte(a.lastToken), []byte(token)) == 1 {
			return a
		}
	}
	return nil
}

// add returns a person's record, which is new unless they are present.
func (r *roster) add(pseudonym, token string, pace Pace) *attendee {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.present[pseudonym] == nil {
		r.present[pseudonym] = &attendee{pseudonym: pseudonym, requests: newGate(pace)}
	}
	r.present[pseudonym].lastToken = token
	return r.present[pseudonym]
}

func (r *roster) remove(a *attendee) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.present, a.pseudonym)
}

func (r *roster) all() []*attendee {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.present))
}

func (s *Web) identify(r *http.Request, code string) (pseudonym string, err error) {
	err = s.check(r, func() error {
		pseudonym, err = s.Study.Identify(code)
		return err
	})
	return pseudonym, err
}

// holder finds whose a code is. It asks the study every time, since a code can be withdrawn or replaced.
func (s *Web) holder(r *http.Request, code string) (*attendee, error) {
	token := formToken(code)
	a := s.people.find(token)
	if a == nil {
		pseudonym, err := s.identify(r, code)
		if err != nil {
			return nil, err
		}
		return s.people.add(pseudonym, token, s.Limits.PerPerson), nil
	}
	// Someone who is present does not queue behind strangers' guesses.
	if err := s.pace(r, a); err != nil {
		return nil, err
	}
	_, err := s.Study.Identify(code)
	if errors.Is(err, study.ErrBadCode) {
		a.mu.Lock()
		defer a.mu.Unlock()
		s.dismiss(a)
	}
	return a, err
}

// attend returns a code's holder, locked and with their session open. The caller must release them.
func (s *Web) attend(r *http.Request, code string) (*attendee, error) {
	a, err := s.holder(r, code)
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	if a.gone {
		a.mu.Unlock()
		return s.attend(r, code)
	}
	if err := s.openSession(a); err != nil {
		s.dismiss(a)
		a.mu.Unlock()
		return nil, err
	}
	return a, nil
}

func (s *Web) openSession(a *attendee) error {
	if a.who != nil {
		return nil
	}
	if s.running.Err() != nil {
		return closing
	}
	session, err := s.Study.OpenSession(a.pseudonym)
	if err != nil {
		return err
	}
	a.who = &play.Participant{Session: session, Via: "web", Log: func(err error) { s.logFor(a, err) }}
	a.recruited, err = session.CameByLink()
	return err
}

func (s *Web) logFor(a *attendee, err error) {
	s.Log.Printf("%s: %s", a.pseudonym, txt.Line(err.Error()))
}

// release ends a request's hold on a person, and starts their idle time.
func (s *Web) release(a *attendee) {
	defer a.mu.Unlock()
	if a.gone {
		return
	}
	a.lastSeen = time.Now()
	if a.expiry == nil {
		a.expiry = time.AfterFunc(s.idleLimit(a), func() { s.expire(a) })
		return
	}
	a.expiry.Reset(s.idleLimit(a))
}

// idleLimit is short outside an episode, where closing loses nothing and frees the code for use over SSH.
func (s *Web) idleLimit(a *attendee) time.Duration {
	if a.seat == nil {
		return min(s.Limits.Idle, s.Limits.Linger)
	}
	return s.Limits.Idle
}

// expire closes an idle session. Its episode's clock starts afresh when it is resumed, so the wait is not play.
func (s *Web) expire(a *attendee) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.gone, time.Since(a.lastSeen) < s.idleLimit(a):
	case a.working():
		a.expiry.Reset(s.idleLimit(a))
	default:
		if a.seat != nil {
			s.Log.Printf("%s was idle", a.pseudonym)
		}
		s.dismiss(a)
	}
}

// dismiss closes the session of someone who is locked, and forgets them.
func (s *Web) dismiss(a *attendee) {
	if a.gone {
		return
	}
	a.gone = true
	if a.expiry != nil {
		a.expiry.Stop()
	}
	if a.who != nil {
		if err := a.who.Session.Close(); err != nil {
			s.logFor(a, err)
		}
	}
	s.people.remove(a)
}

// working reports whether work has yet to end.
func (a *attendee) working() bool {
	select {
	case <-a.busy:
		return false
	default:
		return a.busy != nil
	}
}

// visit is one request from someone who is signed in. It holds their lock.
type visit struct {
	*attendee
	web *Web
	w   http.ResponseWriter
	r   *http.Request
	// code is theirs, and token is what their forms carry.
	code, token string
	// stage is what was due when the request came.
	stage study.Stage
}

// refresh asks what is due, and lets go of the seat of an episode that is over.
func (v *visit) refresh() (err error) {
	if v.stage, err = v.who.Stage(); err != nil {
		return err
	}
	if v.seatStage != stageKey(v.stage) {
		v.seat, v.seatStage, v.episode = nil, "", nil
	}
	return nil
}

// openSeat fills in seat and episode, which starts or resumes the episode that is due if it is not open.
func (v *visit) openSeat() error {
	if v.seat != nil {
		return nil
	}
	seat, err := v.who.OpenSeat()
	if err != nil {
		return err
	}
	v.seat, v.seatStage, v.episode = seat, stageKey(v.stage), &episodeState{}
	v.web.Log.Printf("%s opened %s", v.pseudonym, v.seatStage)
	return nil
}

// work runs something slow without the lock, and to its end though the browser hangs up. Then it runs what that
// returned, if anything, with the lock. It starts nothing, and reports false, while earlier work goes on.
func (v *visit) work(slow func(context.Context) (then func())) bool {
	if v.working() {
		return false
	}
	a, s, done := v.attendee, v.web, make(chan struct{})
	a.busy = done
	s.steps.start(func() {
		var then func()
		defer func() {
			if cause := recover(); cause != nil {
				s.logFor(a, panicked(cause))
			}
			a.mu.Lock()
			defer s.release(a)
			defer close(done)
			if then != nil {
				then()
			}
		}()
		then = slow(s.running)
	})
	return true
}

// await lets go of the lock until the work ends or patience does, and reports whether the work has ended.
// Another request may have run meanwhile, so stage and seat may be out of date.
func (v *visit) await(patience time.Duration) bool {
	if !v.working() {
		return true
	}
	done := v.busy
	v.mu.Unlock()
	defer v.web.allowWriting(v.w)
	defer v.mu.Lock()
	select {
	case <-done:
		return true
	case <-time.After(patience):
	case <-v.r.Context().Done():
	case <-v.web.running.Done():
	}
	return false
}
