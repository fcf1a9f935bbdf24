package study

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"
)

// ledgerCache keeps people.json parsed. Each use checks it against the file, which another process may have replaced.
type ledgerCache struct {
	mu      sync.Mutex
	ledger  *ledger
	edition edition
	// encoded has the JSON of shared people, who never change. The books' lock guards it.
	encoded map[*person][]byte
}

// edition tells one state of the file from another. The head holds the revision, since two saves can
// have one size and time; the size and time catch an edit by hand.
type edition struct {
	head           [128]byte
	size, modified int64
}

func editionOf(path string) (e edition, found bool) {
	file, err := os.Open(path)
	if err != nil {
		return e, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return e, false
	}
	e.size, e.modified = info.Size(), info.ModTime().UnixNano()
	_, err = io.ReadFull(file, e.head[:min(e.size, int64(len(e.head)))])
	return e, err == nil
}

// sharedLedger is loadLedger for a caller that changes nothing in it.
func (s *Study) sharedLedger() (*ledger, error) {
	now, found := editionOf(s.path(ledgerFile))
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	if found && s.cache.ledger != nil && s.cache.edition == now {
		return s.cache.ledger, nil
	}
	l, err := s.loadLedger()
	// A ledger of version 1 has no revision to tell it by.
	if found && err == nil && l.Revision != "" {
		s.cache.ledger, s.cache.edition = l, now
	}
	return l, err
}

// share saves readers from parsing what has just been written. The books must still be locked.
func (s *Study) share(l *ledger) {
	if now, found := editionOf(s.path(ledgerFile)); found {
		s.cache.mu.Lock()
		defer s.cache.mu.Unlock()
		s.cache.ledger, s.cache.edition = l, now
	}
}

// withCopyOf returns a ledger that has its own copy of one person, if they are not nil, and shares the rest.
func (l *ledger) withCopyOf(who *person) *ledger {
	copied := *l
	copied.People, copied.own = slices.Clone(l.People), nil
	if who != nil {
		// Through JSON, which a person always has, the copy is just what the file would give.
		text, _ := json.Marshal(who)
		_ = json.Unmarshal(text, &copied.own)
		copied.People[slices.Index(l.People, who)] = copied.own
	}
	return &copied
}

// encodeLedger encodes only the people who have changed, since everyone else waits for it. It needs the books locked.
func (s *Study) encodeLedger(l *ledger) ([]byte, error) {
	if l.own == nil {
		return encodeJSON(l)
	}
	people, encoded := make([][]byte, len(l.People)), make(map[*person][]byte, len(l.People))
	for i, who := range l.People {
		if people[i] = s.cache.encoded[who]; people[i] == nil {
			text, err := encodeJSON(who)
			if err != nil {
				return nil, err
			}
			people[i] = bytes.TrimSpace(text)
		}
		if who != l.own {
			encoded[who] = people[i]
		}
	}
	s.cache.encoded = encoded
	empty := *l
	empty.People = []*person{}
	frame, err := encodeJSON(empty)
	const list = `"people":[`
	head, tail, _ := bytes.Cut(frame, []byte(list))
	return slices.Concat(head, []byte(list), bytes.Join(people, []byte(",")), tail), err
}
