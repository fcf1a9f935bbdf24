package serve

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	gossh "golang.org/x/crypto/ssh"

	kit "userbench/internal/testkit"
)

// site is a server on loopback, whose right codes are "code-NAME".
type site struct {
	t       *testing.T
	address string
	key     gossh.Signer
	stop    func()

	mu      sync.Mutex
	log     strings.Builder
	playing map[string]bool
}

func serve(t *testing.T, adjust func(*SSHLimits)) *site {
	limits := DefaultSSHLimits()
	limits.Grace = 200 * time.Millisecond
	if adjust != nil {
		adjust(&limits)
	}
	key, err := HostKey(filepath.Join(t.TempDir(), "key"))
	kit.Check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kit.Check(t, err)
	s := &site{t: t, address: listener.Addr().String(), key: key, playing: map[string]bool{}}
	admit := func(code string) string {
		if name, right := strings.CutPrefix(code, "code-"); right {
			return name
		}
		return ""
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() {
		done <- SSH(ctx, listener, SSHConfig{HostKey: key, Admit: admit, Host: s.host, Log: log.New(s, "", 0), Limits: limits})
	}()
	s.stop = sync.OnceFunc(func() {
		cancel()
		kit.Check(t, <-done)
	})
	t.Cleanup(s.stop)
	return s
}

func (s *site) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(p)
}

// logged stops the server, so that the log is whole.
func (s *site) logged() string {
	s.stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *site) setPlaying(code string, playing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if playing && s.playing[code] {
		s.t.Errorf("%s is hosted twice at once", code)
	}
	s.playing[code] = playing
}

// host echoes keys, and keeps redrawing as a screen with a clock does. q quits, ! panics and # writes without end.
func (s *site) host(ctx context.Context, code string, t Terminal) (string, error) {
	s.setPlaying(code, true)
	defer s.setPlaying(code, false)
	keys := make(chan byte, 1<<12)
	go func() {
		in := bufio.NewReader(t)
		for key, err := in.ReadByte(); err == nil; key, err = in.ReadByte() {
			keys <- key
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return "", nil
		case <-time.After(10 * time.Millisecond):
			fmt.Fprint(t, ".")
		case size := <-t.Sizes:
			fmt.Fprintf(t, "%s %v", t.Type, size)
		case key := <-keys:
			switch key {
			case 'q':
				return "Goodbye.", nil
			case '!':
				panic("boom at /srv/study")
			case '#':
				for _, err := t.Write(nil); err == nil; _, err = t.Write(make([]byte, 1<<16)) {
				}
			}
			fmt.Fprintf(t, "key %c", key)
		}
	}
}

func (s *site) dial(auth gossh.AuthMethod) (*gossh.Client, error) {
	client, err := gossh.Dial("tcp", s.address, &gossh.ClientConfig{User: "anyone", Auth: []gossh.AuthMethod{auth}, HostKeyCallback: gossh.FixedHostKey(s.key.PublicKey())})
	if err == nil {
		// A test that would hang fails instead.
		timer := time.AfterFunc(20*time.Second, func() { s.t.Error("the connection was never closed"); _ = client.Close() })
		s.t.Cleanup(func() { timer.Stop(); _ = client.Close() })
	}
	return client, err
}

func (s *site) signIn(name string) *gossh.Client {
	s.t.Helper()
	client, err := s.dial(gossh.Password("code-" + name))
	kit.Check(s.t, err)
	return client
}

type visitor struct {
	*gossh.Session
	t   *testing.T
	in  io.Writer
	out *bufio.Reader
}

func (s *site) visit(name string) *visitor {
	s.t.Helper()
	session, err := s.signIn(name).NewSession()
	kit.Check(s.t, err)
	in, err := session.StdinPipe()
	kit.Check(s.t, err)
	out, err := session.StdoutPipe()
	kit.Check(s.t, err)
	kit.Check(s.t, session.RequestPty("xterm", 30, 100, nil))
	kit.Check(s.t, session.Shell())
	return &visitor{session, s.t, in, bufio.NewReader(out)}
}

func (s *site) seat(name string) *visitor { return s.visit(name).sees("xterm [100 30]") }

func (v *visitor) types(text string) *visitor {
	fmt.Fprint(v.in, text)
	return v
}

func (v *visitor) sees(text string) *visitor {
	v.t.Helper()
	var seen strings.Builder
	for !strings.HasSuffix(seen.String(), text) {
		b, err := v.out.ReadByte()
		if err != nil {
			v.t.Fatalf("no %q in %q: %v", text, seen.String(), err)
		}
		seen.WriteByte(b)
	}
	return v
}
