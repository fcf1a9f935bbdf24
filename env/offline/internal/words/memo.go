package words

import "sync"

// These bound a Memo's memory whatever it is fed.
const (
	memoEntries  = 2048
	memoKeyBytes = 1000
)

// Memo keeps the readings of texts that come up turn after turn. The zero value is ready, and safe for concurrent use.
type Memo[T any] struct {
	mu       sync.RWMutex
	readings map[string]T
}

// Get returns read's result, which must depend on the key alone. It is shared, so it must not be changed.
func (m *Memo[T]) Get(key string, read func() T) T {
	if len(key) > memoKeyBytes {
		return read()
	}
	m.mu.RLock()
	reading, ok := m.readings[key]
	m.mu.RUnlock()
	if ok {
		return reading
	}
	reading = read()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.readings == nil || len(m.readings) >= memoEntries {
		m.readings = map[string]T{}
	}
	m.readings[key] = reading
	return reading
}
