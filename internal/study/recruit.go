package study

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Why a recruiting link did not admit someone. They may read each.
var (
	ErrBadLink    = errors.New("this link is incomplete or no longer in use; open it again from the site that recruited you")
	ErrNoWorkerID = fmt.Errorf("the recruiting site did not fill in a usable participant id, so %w", ErrBadLink)
	ErrFull       = errors.New("every place in this study is taken")
	ErrPlaceTaken = errors.New("you have begun this study in another browser; carry on there, or enter your return code")
)

// claimLimit is how many browsers may wait at one worker's consent page.
const claimLimit = 4

// idShape leaves out every site's placeholders, and all that a spreadsheet would run or a CSV line would need to quote.
var idShape = regexp.MustCompile(`^[A-Za-z0-9][\w.@+-]{0,127}$`)

// worker marks a person as a claim on a worker's place. Until the worker consents, each browser that opens their link
// has a claim with its own pseudonym and code, and consent erases the others. So a lost response locks nobody out,
// and nobody else is left with a code to the place.
type worker struct {
	ID      string    `json:"id"`
	Arrived time.Time `json:"arrived"`
	// HasSession says that the code was derived from the link's session id, so that CodeHash is that id's hash too.
	HasSession bool `json:"has_session,omitempty"`
}

func (p *person) isWorker(id string) bool {
	return p.Worker != nil && strings.EqualFold(p.Worker.ID, strings.TrimSpace(id))
}

// claims are in order of arrival.
func (l *ledger) claims(workerID string) []*person {
	claims := slices.DeleteFunc(slices.Clone(l.People), func(p *person) bool { return !p.isWorker(workerID) })
	slices.SortFunc(claims, func(a, b *person) int { return a.Worker.Arrived.Compare(b.Worker.Arrived) })
	return claims
}

// worker is the claim that has got furthest, or nil.
func (l *ledger) worker(id string) (who *person) {
	for _, claim := range l.claims(id) {
		if !claim.Consented.IsZero() {
			return claim
		}
		if who == nil || !who.Declined {
			who = claim
		}
	}
	return who
}

func (l *ledger) dropOtherClaims(who *person) {
	l.People = slices.DeleteFunc(l.People, func(p *person) bool {
		return p != who && p.isWorker(who.Worker.ID) && p.Consented.IsZero()
	})
}

// Recruit admits the worker whom a recruiting link's query names, and returns the code that signs them in, as an
// invitation's does. held is the code that their browser has already, if any.
func (s *Study) Recruit(query url.Values, held string) (code string, err error) {
	// A crowd arrives together, so this does not parse the ledger for each of them.
	err = s.lockedFor("", func(l *ledger, _ *person) (err error) {
		if l.Link == nil {
			return ErrBadLink
		}
		id, session := filledIn(query, append([]string{prolificWorker}, l.Link.Names...)...), filledIn(query, sessionParameter)
		// Their own code is enough, even with a secret that has been replaced.
		if who := l.holder(held); who != nil && who.isWorker(id) {
			code = held
			return s.readmit(l, who)
		}
		switch {
		case subtle.ConstantTimeCompare([]byte(query.Get(LinkParameter)), []byte(l.Link.Secret)) != 1:
			return ErrBadLink
		case id == "":
			return ErrNoWorkerID
		}
		for _, who := range l.claims(id) {
			if code = l.sessionCode(who, session); who.Worker.HasSession && hashCode(code) == who.CodeHash {
				return s.readmit(l, who)
			}
		}
		code, err = s.admit(l, id, session)
		return err
	})
	if err != nil {
		return "", err
	}
	return code, nil
}

// filledIn is the one id that these parameters carry, or empty. A site may add a parameter beside its placeholder.
func filledIn(query url.Values, names ...string) (id string) {
	for _, name := range names {
		for _, value := range query[name] {
			switch value = strings.TrimSpace(value); {
			case !idShape.MatchString(value) || value == name:
			case id != "" && !strings.EqualFold(id, value):
				return ""
			default:
				id = value
			}
		}
	}
	return id
}

// sessionCode is the same each time, so that coming back by the link leaves a noted return code working.
func (l *ledger) sessionCode(who *person, session string) string {
	mac := hmac.New(sha256.New, []byte(l.Salt))
	mac.Write([]byte("return code " + who.Pseudonym + " " + session))
	return grouped(symbolsOf(mac.Sum(nil)[:codeSymbols]))
}

// admit makes a claim for a browser that has no proof of an earlier one.
func (s *Study) admit(l *ledger, id, session string) (code string, err error) {
	claims := l.claims(id)
	// A worker whose link had a session id comes back with it, so this is someone else.
	if slices.ContainsFunc(claims, func(p *person) bool { return !p.Consented.IsZero() || p.Worker.HasSession && s.holdsPlace(p) }) {
		return "", ErrPlaceTaken
	}
	if err := s.checkRoom(l, id); err != nil {
		return "", err
	}
	if len(claims) >= claimLimit {
		l.People = slices.DeleteFunc(l.People, func(p *person) bool { return p == claims[0] })
	}
	if len(l.People) >= peopleLimit {
		l.People = slices.DeleteFunc(l.People, s.hasLapsed)
	}
	if len(l.People) >= peopleLimit {
		return "", ErrFull
	}
	who := l.newPerson()
	l.own = who
	who.Worker = &worker{ID: id, Arrived: s.now().UTC(), HasSession: session != ""}
	code = l.sessionCode(who, cmp.Or(session, randomSymbols(codeSymbols)))
	who.CodeHash = hashCode(code)
	l.sortPeople()
	return code, s.save(l)
}

// readmit holds the place again for someone who had let it go.
func (s *Study) readmit(l *ledger, who *person) error {
	if !s.hasLapsed(who) {
		return nil
	}
	if err := s.checkRoom(l, who.Worker.ID); err != nil {
		return err
	}
	l = l.withCopyOf(who)
	l.own.Worker.Arrived = s.now().UTC()
	return s.save(l)
}

// takePlace comes before a consent is recorded, since someone who declined or waited too long may have lost their place.
func (s *Study) takePlace(l *ledger, who *person) error {
	if who.Worker == nil {
		return nil
	}
	if err := s.checkRoom(l, who.Worker.ID); err != nil {
		return err
	}
	l.dropOtherClaims(who)
	return nil
}

func (s *Study) hasLapsed(p *person) bool {
	return p.Worker != nil && p.Consented.IsZero() && !p.Declined && s.stale(p.Worker.Arrived)
}

func (s *Study) holdsPlace(p *person) bool {
	return p.Worker != nil && !p.Declined && p.ScreenedOut == "" && !s.hasLapsed(p)
}

// placeHolders is a set of worker ids in lower case.
func (s *Study) placeHolders(l *ledger) map[string]bool {
	holders := map[string]bool{}
	var declined []string
	for _, p := range l.People {
		switch {
		case s.holdsPlace(p):
			holders[strings.ToLower(p.Worker.ID)] = true
		case p.Worker != nil && p.Declined:
			declined = append(declined, strings.ToLower(p.Worker.ID))
		}
	}
	// A no in one browser speaks for the worker's other claims too.
	for _, id := range declined {
		delete(holders, id)
	}
	return holders
}

// checkRoom returns ErrFull unless a worker has a place, or one is free.
func (s *Study) checkRoom(l *ledger, workerID string) error {
	holders := s.placeHolders(l)
	if holders[strings.ToLower(workerID)] {
		return nil
	}
	places, err := s.places(l)
	if err == nil && len(holders) >= places {
		return ErrFull
	}
	return err
}

func (s *Study) places(l *ledger) (int, error) {
	settings := s.latest()
	if places := cmp.Or(l.Link, &link{}).Places.over(settings.Recruiting.Places); places > 0 {
		return places, nil
	}
	count := settings.Scenarios.Count
	if count == 0 {
		p, err := s.plan()
		if err != nil {
			return 0, err
		}
		count = len(p.Scenarios)
	}
	return min(settings.peopleToCover(count), peopleLimit), nil
}
