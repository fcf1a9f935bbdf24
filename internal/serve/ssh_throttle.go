package serve

import (
	"context"
	"maps"
	"net/netip"
	"sync"
	"time"
)

// Pace allows Burst wrong codes at once, and then one Every so often.
type Pace struct {
	Burst int
	Every time.Duration
}

// throttle delays the checking of a code, right or wrong: if only wrong ones were slow, a guesser
// need not wait for the answer. Only wrong ones add to the delay, and nobody is ever banned.
type throttle struct {
	overall    *gate
	perAddress Pace

	mu    sync.Mutex
	gates map[netip.Prefix]*gate
}

// gate lets codes through one at a time, in order of arrival.
type gate struct {
	Pace
	turn chan struct{}
	// forgiven is when the wrong codes so far will have been paid for. It belongs to whoever has the turn.
	forgiven time.Time
	// users counts the codes at an address's gate, under the throttle's lock.
	users int
}

func newGate(pace Pace) *gate { return &gate{Pace: pace, turn: make(chan struct{}, 1)} }

func newThrottle(perAddress, overall Pace) *throttle {
	return &throttle{overall: newGate(overall), perAddress: perAddress, gates: map[netip.Prefix]*gate{}}
}

// try runs check when the paces allow. An address has one place at most in the overall queue, so
// a busy guesser delays other addresses by little.
func (t *throttle) try(ctx context.Context, origin netip.Prefix, check func() bool) (right bool, err error) {
	own := t.join(origin)
	defer t.part(own)
	return own.pass(ctx, func() (bool, error) {
		return t.overall.pass(ctx, func() (bool, error) { return check(), nil })
	})
}

func (t *throttle) join(origin netip.Prefix) *gate {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.gates[origin] == nil {
		now := time.Now()
		maps.DeleteFunc(t.gates, func(_ netip.Prefix, g *gate) bool { return g.users == 0 && !g.forgiven.After(now) })
		t.gates[origin] = newGate(t.perAddress)
	}
	t.gates[origin].users++
	return t.gates[origin]
}

func (t *throttle) part(g *gate) {
	t.mu.Lock()
	defer t.mu.Unlock()
	g.users--
}

func (g *gate) pass(ctx context.Context, check func() (bool, error)) (right bool, err error) {
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	select {
	case <-time.After(time.Until(g.forgiven.Add(-time.Duration(g.Burst-1) * g.Every))):
	case <-ctx.Done():
		return false, ctx.Err()
	}
	if right, err = check(); !right && err == nil {
		g.forgiven = time.Now().Add(max(time.Until(g.forgiven), 0) + g.Every)
	}
	return right, err
}
