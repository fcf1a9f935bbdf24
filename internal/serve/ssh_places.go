package serve

import (
	"context"
	"sync"
)

// seats gives each name to one session at a time.
type seats struct {
	mu    sync.Mutex
	limit int
	taken map[string]*place
}

type place struct {
	end     context.CancelCauseFunc
	vacated chan struct{}
}

// take ends the session that has the name, and waits for it to go. It reports false if the server
// is full. Otherwise the caller must call vacate, even if its own session has been ended meanwhile.
func (s *seats) take(name string, end context.CancelCauseFunc) (vacate func(), ok bool) {
	mine := &place{end: end, vacated: make(chan struct{})}
	s.mu.Lock()
	earlier := s.taken[name]
	if earlier == nil && len(s.taken) >= s.limit {
		s.mu.Unlock()
		return nil, false
	}
	if s.taken == nil {
		s.taken = map[string]*place{}
	}
	s.taken[name] = mine
	s.mu.Unlock()
	if earlier != nil {
		earlier.end(takenOver)
		<-earlier.vacated
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.taken[name] == mine {
			delete(s.taken, name)
		}
		close(mine.vacated)
	}, true
}
