package runner

import "time"

// Unpause takes a pause that began at since off the player's thinking time. Thinking before it still counts.
func (e *Episode) Unpause(since time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	// A reply that came during the pause has restarted the clock already.
	e.prompted = e.prompted.Add(min(time.Since(since), time.Since(e.prompted)))
}

// Thinking is the time that the player has taken over the next turn so far.
func (e *Episode) Thinking() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Since(e.prompted)
}

// Prompted restarts the clock on the player's thinking time, so that a pause before the turn does not count.
func (e *Episode) Prompted() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.prompted = time.Now()
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
