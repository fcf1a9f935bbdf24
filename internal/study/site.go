package study

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
)

// Tag tells this study from others on the same host. It is safe to show, and outlasts a restart or a move.
func (s *Study) Tag() (tag string, err error) {
	// An update, since a new study's salt is not on disk yet.
	err = s.update(func(l *ledger) error {
		tag = fmt.Sprintf("%.6x", sha256.Sum256([]byte("tag "+l.Salt)))
		return nil
	})
	return tag, err
}

// CameByLink reports whether the participant was recruited, and so has no invitation to look their code up in.
func (s *Session) CameByLink() (bool, error) {
	l, err := s.study.read()
	if err != nil {
		return false, err
	}
	who := l.person(s.Pseudonym)
	return who != nil && who.Worker != nil, nil
}

// Spelled gives a code as it was issued, however it was typed or pasted.
func Spelled(code string) string { return grouped(codeSymbolsIn(code)) }

func codeSymbolsIn(code string) string {
	return strings.Map(func(r rune) rune {
		switch r = unicode.ToUpper(r); {
		case r == 'O':
			return '0'
		case r == 'I' || r == 'L':
			return '1'
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return r
		}
		return -1
	}, code)
}
