package serve

import (
	"context"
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

// hangUpOnceUnseated gives a person who is at the program a moment to get their terminal back.
func (c *connection) hangUpOnceUnseated(grace time.Duration) {
	if !c.seated.Load() {
		grace = 0
	}
	time.AfterFunc(grace, c.hangUp)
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
