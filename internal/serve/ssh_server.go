package serve

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/ssh"
	"github.com/charmbracelet/wish"
	gossh "golang.org/x/crypto/ssh"

	"userbench/internal/txt"
)

// SSHConfig is what a server offers, and to whom.
type SSHConfig struct {
	HostKey gossh.Signer
	// Admit returns the name of a code's holder, which is safe to log, or "" for a wrong code.
	Admit func(code string) (name string)
	// Host runs the program until it ends or ctx does. It returns the text to leave on the person's
	// terminal; the error goes only to the log. It never runs twice at once for one name.
	Host   func(ctx context.Context, code string, t Terminal) (farewell string, err error)
	Log    *log.Logger
	Limits SSHLimits
}

// Terminal is a person's end of a session.
type Terminal struct {
	io.ReadWriter
	// Type is their TERM.
	Type string
	// Sizes holds the window's width and height at the start, and after each change.
	Sizes <-chan [2]int
}

// SSHLimits bound what clients can take.
type SSHLimits struct {
	// Waiting caps the connections that have not reached the program, and Seats those that have.
	Waiting, Seats int
	// Handshake is the time from connecting to reaching the program.
	Handshake time.Duration
	// Idle is the longest time without a key, and Write the longest that one write may take.
	Idle, Write time.Duration
	// Grace is how long a session that is ending has to say goodbye.
	Grace time.Duration
	// Input caps the bytes that one session may type, since an unfinished paste is held in memory.
	Input int
	// PerAddress and Overall pace wrong codes. Patience is the longest that any code waits to be checked.
	PerAddress, Overall Pace
	Patience            time.Duration
}

// DefaultSSHLimits suit a study. docs/studies.md lists them.
func DefaultSSHLimits() SSHLimits {
	return SSHLimits{
		Waiting: 256, Seats: 200,
		Handshake: 2 * time.Minute, Idle: 30 * time.Minute, Write: 30 * time.Second, Grace: 2 * time.Second,
		Input:      1 << 20,
		PerAddress: Pace{Burst: 5, Every: time.Second},
		Overall:    Pace{Burst: 50, Every: 50 * time.Millisecond},
		Patience:   15 * time.Second,
	}
}

type server struct {
	SSHConfig
	// running ends when the server is told to stop.
	running context.Context
	guesses *throttle
	lobby   lobby
	seats   seats
	// handlers counts connections and the programs that they run.
	handlers group
}

// SSH accepts connections until ctx ends. It then ends every session, and waits for their programs to return.
func SSH(ctx context.Context, listener net.Listener, c SSHConfig) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{SSHConfig: c, running: running, guesses: newThrottle(c.Limits.PerAddress, c.Limits.Overall)}
	s.lobby.limit = c.Limits.Waiting
	s.seats = seats{limit: c.Limits.Seats, taken: map[string]*place{}}
	protocol, err := wish.NewServer(
		wish.WithVersion("userbench"),
		wish.WithPasswordAuth(s.checkCode),
		wish.WithKeyboardInteractiveAuth(s.askForCode),
		s.configure,
	)
	if err != nil {
		return err
	}
	context.AfterFunc(running, func() { _ = listener.Close() })
	err = s.accept(listener, protocol)
	stop()
	s.handlers.wait()
	return err
}

func (s *server) configure(protocol *ssh.Server) error {
	protocol.AddHostKey(s.HostKey)
	// With no other handler, every other kind of channel and every global request is refused.
	protocol.ChannelHandlers = map[string]ssh.ChannelHandler{"session": s.openSession}
	protocol.ConnCallback = func(ctx ssh.Context, c net.Conn) net.Conn {
		ctx.SetValue(connectionKey{}, c)
		return c
	}
	return nil
}

func (s *server) accept(listener net.Listener, protocol *ssh.Server) error {
	for {
		socket, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed) && s.running.Err() == nil:
			return err
		case errors.Is(err, net.ErrClosed):
			return nil
		case err != nil:
			// Running out of file descriptors, say, should not end the sessions that are under way.
			s.Log.Printf("cannot accept a connection: %v", err)
			select {
			case <-time.After(time.Second):
			case <-s.running.Done():
			}
			continue
		}
		c := newConnection(socket, s.Limits.Handshake)
		s.lobby.enter(c)
		s.handlers.start(func() {
			defer s.contain("a connection")
			defer s.lobby.leave(c)
			defer c.hangUp()
			defer context.AfterFunc(s.running, func() {
				// A person who is at the program has a moment to get their terminal back.
				if c.seated.Load() {
					time.Sleep(s.Limits.Grace)
				}
				c.hangUp()
			})()
			protocol.HandleConn(c)
		})
	}
}

func (s *server) askForCode(ctx ssh.Context, ask gossh.KeyboardInteractiveChallenge) bool {
	answers, err := ask("", "", []string{"Invitation code (the password): "}, []bool{false})
	return err == nil && len(answers) == 1 && s.checkCode(ctx, answers[0])
}

// checkCode logs nothing about a wrong code, which may be a right one mistyped, or someone's real password.
func (s *server) checkCode(ctx ssh.Context, code string) bool {
	c := connectionOf(ctx)
	patient, cancel := context.WithTimeout(c.alive, s.Limits.Patience)
	defer cancel()
	right, err := s.guesses.try(patient, c.origin, func() bool {
		c.name, c.code = s.Admit(code), code
		return c.name != ""
	})
	if err != nil {
		// Refusing would tell someone with a right code that it is wrong.
		c.hangUp()
	}
	return right
}

// group is a WaitGroup that may be added to while it is waited for.
type group struct {
	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// start does nothing once wait has been called.
func (g *group) start(do func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		g.running.Go(do)
	}
}

func (g *group) wait() {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.running.Wait()
}

// HostKey reads the private key at path, and makes one first if there is none. Only its owner may read the file.
func HostKey(path string) (gossh.Signer, error) {
	const sizeLimit = 1 << 20
	text, err := txt.ReadFile(path, sizeLimit)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = writeHostKey(path)
	}
	if err != nil {
		return nil, err
	}
	key, err := gossh.ParsePrivateKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable host key (%w); restore it from a copy, or delete it to make a new one, which returning participants' ssh will warn of", path, err)
	}
	// Copying a study's folder can loosen the mode.
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(path, hostKeyMode); err != nil {
			return nil, txt.Explain(path, err)
		}
	}
	return key, nil
}

const hostKeyMode = 0o600

func writeHostKey(path string) ([]byte, error) {
	_, key, _ := ed25519.GenerateKey(nil) // the system's randomness never fails
	block, err := gossh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, err
	}
	text := pem.EncodeToMemory(block)
	return text, txt.ReplaceFile(path, text, hostKeyMode)
}
