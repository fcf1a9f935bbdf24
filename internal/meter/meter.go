// Package meter carries token counts from a model client up to the step that caused the calls,
// through interfaces such as env.User that know nothing of tokens.
package meter

import (
	"context"
	"sync"

	"userbench/transcripts"
)

type key struct{}

// Meter adds up the calls made under one context.
type Meter struct {
	mu    sync.Mutex
	total *transcripts.Usage
}

// Start returns a context whose calls the meter counts.
func Start(ctx context.Context) (context.Context, *Meter) {
	m := &Meter{}
	return context.WithValue(ctx, key{}, m), m
}

// Add counts usage on the context's meter, if it has one.
func Add(ctx context.Context, usage transcripts.Usage) {
	if m, ok := ctx.Value(key{}).(*Meter); ok {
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
