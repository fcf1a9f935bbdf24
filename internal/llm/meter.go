package llm

import (
	"context"
	"sync"

	"userbench/transcripts"
)

type meterKey struct{}

// Meter adds up the calls made under one context.
type Meter struct {
	mu    sync.Mutex
	total *transcripts.Usage
}

// StartMeter returns a context whose calls the meter counts.
func StartMeter(ctx context.Context) (context.Context, *Meter) {
	m := &Meter{}
	return context.WithValue(ctx, meterKey{}, m), m
}

// addUsage counts usage on the context's meter, if it has one.
func addUsage(ctx context.Context, usage transcripts.Usage) {
	if m, ok := ctx.Value(meterKey{}).(*Meter); ok {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.total = m.total.Plus(&usage)
	}
}

// Total is nil if no call was made.
func (m *Meter) Total() *transcripts.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total
}
