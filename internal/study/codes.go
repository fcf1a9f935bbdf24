package study

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrBadCode is the same for a code that never existed and one that was withdrawn.
var ErrBadCode = errors.New("that code is not one of this study's; check it against your invitation")

const (
	// alphabet is Crockford's base 32, which has no letters that pass for digits.
	alphabet          = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	codeSymbols       = 20
	completionSymbols = 12
	pseudonymSymbols  = 8
	peopleLimit       = 10000
)

func randomSymbols(n int) string {
	random := make([]byte, n)
	_, _ = rand.Read(random) // it never fails
	return symbolsOf(random)
}

func symbolsOf(random []byte) string {
	symbols := make([]byte, len(random))
	for i, b := range random {
		symbols[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(symbols)
}

func grouped(symbols string) string {
	const size = 4
	if len(symbols) <= size {
		return symbols
	}
	return symbols[:size] + "-" + grouped(symbols[size:])
}

// hashCode reads a code as people type and paste it. With 100 random bits, a slow hash would add nothing.
func hashCode(code string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(codeSymbolsIn(code))))
}

// holder takes the same time whichever code matches.
func (l *ledger) holder(code string) (found *person) {
	hash := []byte(hashCode(code))
	for _, p := range l.People {
		if subtle.ConstantTimeCompare(hash, []byte(p.CodeHash)) == 1 {
			found = p
		}
	}
	return found
}

// Revoke takes back codes that reached nobody, as if they had not been made.
func (s *Study) Revoke(codes []string) error {
	unsent := map[string]bool{}
	for _, code := range codes {
		unsent[hashCode(code)] = true
	}
	return s.update(func(l *ledger) error {
		l.People = slices.DeleteFunc(l.People, func(p *person) bool { return unsent[p.CodeHash] && p.Consented.IsZero() })
		return nil
	})
}

// Invite makes codes, which cannot be had again. With a count of 0, it tops the invitations
// up to the number of people that the target coverage needs.
func (s *Study) Invite(count int) (codes []string, err error) {
	p, err := s.plan()
	if err != nil {
		return nil, err
	}
	err = s.update(func(l *ledger) error {
		if count == 0 {
			if count = s.peopleNeeded(p) - len(l.People); count <= 0 {
				return fmt.Errorf("the study has %d invitations, and its target needs %d; ask for more with --count", len(l.People), s.peopleNeeded(p))
			}
		}
		if count < 0 || count > peopleLimit-len(l.People) {
			return fmt.Errorf("cannot make %d codes: a study takes up to %d, and this one has %d; give another --count", count, peopleLimit, len(l.People))
		}
		for len(codes) < count {
			code := grouped(randomSymbols(codeSymbols))
			l.newPerson().CodeHash = hashCode(code)
			codes = append(codes, code)
		}
		l.sortPeople()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return codes, nil
}

func (l *ledger) newPerson() *person {
	for {
		if pseudonym := "p-" + strings.ToLower(randomSymbols(pseudonymSymbols)); l.person(pseudonym) == nil {
			who := &person{Pseudonym: pseudonym}
			l.People = append(l.People, who)
			return who
		}
	}
}

// sortPeople hides the order of the codes and of arrival, which would say who is who.
func (l *ledger) sortPeople() {
	slices.SortFunc(l.People, func(a, b *person) int { return strings.Compare(a.Pseudonym, b.Pseudonym) })
}

func (s *Study) peopleNeeded(p *plan) int { return s.Settings.peopleToCover(len(p.Scenarios)) }

// peopleToCover is how many people give this many scenarios the target coverage in every condition.
func (s Settings) peopleToCover(scenarios int) int {
	inEach := (scenarios*s.People.PerScenario + s.People.Episodes - 1) / s.People.Episodes
	return inEach * max(1, len(s.Conditions))
}

// Identify returns the pseudonym of a code's holder, or ErrBadCode. It opens no session.
func (s *Study) Identify(code string) (string, error) {
	l, err := s.read()
	if err != nil {
		return "", err
	}
	if p := l.holder(code); p != nil {
		return p.Pseudonym, nil
	}
	return "", ErrBadCode
}
