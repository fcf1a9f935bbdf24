package serve

import (
	"context"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/ssh"
)

// connection is one client. Its time limits are timers that hang up, because the SSH library
// resets a socket's deadlines on every read and write.
type connection struct {
	net.Conn
	origin    netip.Prefix
	alive     context.Context
	hangUp    context.CancelFunc
	handshake *time.Timer
	// name and code are set by signing in.
	name, code string
	channels   atomic.Int32
	seated     atomic.Bool
}

type connectionKey struct{}

func connectionOf(ctx ssh.Context) *connection { return ctx.Value(connectionKey{}).(*connection) }

func newConnection(socket net.Conn, handshake time.Duration) *connection {
	c := &connection{Conn: socket, origin: originOf(socket.RemoteAddr())}
	c.alive, c.hangUp = context.WithCancel(context.Background())
	c.handshake = time.AfterFunc(handshake, c.hangUp)
	context.AfterFunc(c.alive, func() {
		c.handshake.Stop()
		_ = socket.Close()
	})
	return c
}

// originOf takes an IPv6 network as one address, since one machine may use all of it.
func originOf(address net.Addr) netip.Prefix {
	parsed, _ := netip.ParseAddrPort(address.String())
	ip := parsed.Addr().Unmap()
	origin, _ := ip.Prefix(min(ip.BitLen(), 64))
	return origin
}

// lobby holds the connections that have not reached the program, oldest first.
type lobby struct {
	mu      sync.Mutex
	limit   int
	waiting []*connection
}

// enter makes room by dropping the oldest connection of the address that has most. Refusing the
// newcomer instead would let one machine shut everyone out by connecting and saying nothing.
func (l *lobby) enter(c *connection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting = append(l.waiting, c); len(l.waiting) <= l.limit {
		return
	}
	counts, most := map[netip.Prefix]int{}, 0
	for _, other := range l.waiting {
		counts[other.origin]++
		most = max(most, counts[other.origin])
	}
	i := slices.IndexFunc(l.waiting, func(other *connection) bool { return counts[other.origin] == most })
	l.waiting[i].hangUp()
	l.waiting = slices.Delete(l.waiting, i, i+1)
}

func (l *lobby) leave(c *connection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = slices.DeleteFunc(l.waiting, func(other *connection) bool { return other == c })
}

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
