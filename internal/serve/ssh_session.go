package serve

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"strings"
	"time"

	"github.com/charmbracelet/ssh"
	gossh "golang.org/x/crypto/ssh"

	"userbench/internal/txt"
)

const (
	maxChannels         = 4
	maxWidth, maxHeight = 400, 150
)

// sessionEnding is a reason for the server to end a session: a word for the log, and a message for the person.
type sessionEnding struct{ logged, told string }

func (e sessionEnding) Error() string { return e.logged }

const comeBack = "Every turn is saved; connect again with the same code to carry on."

var (
	noTerminal = sessionEnding{"had no terminal", "The study needs a terminal. Run ssh in a terminal window, with -t and no command."}
	full       = sessionEnding{"was turned away: the server is full", "The server is full. Please try again in a few minutes."}
	takenOver  = sessionEnding{"moved to a new connection", "Your code was used to connect from another window, and the study carries on there."}
	idle       = sessionEnding{"was idle", "Closed, because no key was pressed for a long time. " + comeBack}
	flooded    = sessionEnding{"sent too much input", "Closed, because too much text was sent. " + comeBack}
	stalled    = sessionEnding{"stopped reading", "Closed, because the connection stalled. " + comeBack}
	stopping   = sessionEnding{"was disconnected: the server is stopping", "The server is stopping. " + comeBack}
	crashed    = sessionEnding{"met an internal error", "Something went wrong on the server. " + comeBack}
	dropped    = sessionEnding{logged: "lost the connection"}
)

// session is one channel of a connection. The library's own would accept agent forwarding, keep
// any number of variables, and stall on window changes that nobody reads.
type session struct {
	*server
	conn    *connection
	channel gossh.Channel
	// ctx ends, with an ending as its cause, when the program must stop.
	ctx context.Context
	end context.CancelCauseFunc

	terminal string
	// sizes is nil until the client asks for a terminal. It holds only the latest size.
	sizes   chan [2]int
	started bool

	idleTimer *time.Timer
	typed     int
}

func (s *server) openSession(_ *ssh.Server, _ *gossh.ServerConn, request gossh.NewChannel, ctx ssh.Context) {
	defer s.contain("a session")
	c := connectionOf(ctx)
	defer c.channels.Add(-1)
	if c.channels.Add(1) > maxChannels {
		_ = request.Reject(gossh.ResourceShortage, "too many sessions on one connection")
		return
	}
	channel, requests, err := request.Accept()
	if err != nil {
		return
	}
	one := &session{server: s, conn: c, channel: channel}
	one.ctx, one.end = context.WithCancelCause(context.Background())
	defer one.end(dropped)
	for request := range requests {
		one.answer(request)
	}
}

func (s *session) answer(request *gossh.Request) {
	granted := false
	switch request.Type {
	case "pty-req":
		var pty struct {
			Term                                   string
			Width, Height, PixelWidth, PixelHeight uint32
			Modes                                  string
		}
		if granted = !s.started && s.sizes == nil && gossh.Unmarshal(request.Payload, &pty) == nil; granted {
			s.terminal, s.sizes = pty.Term, make(chan [2]int, 1)
			s.resize(pty.Width, pty.Height)
		}
	case "window-change":
		var window struct{ Width, Height, PixelWidth, PixelHeight uint32 }
		if granted = s.sizes != nil && gossh.Unmarshal(request.Payload, &window) == nil; granted {
			s.resize(window.Width, window.Height)
		}
	case "shell":
		// This is what a plain ssh asks for. It gets the program.
		if granted = !s.started && (s.sizes == nil || s.conn.seated.CompareAndSwap(false, true)); granted {
			s.started = true
			defer s.handlers.start(s.run)
		}
	case "exec", "subsystem":
		if !s.started {
			defer func() { _ = s.channel.Close() }()
		}
	}
	_ = request.Reply(granted, nil)
}

// resize takes a side of 0, which a client sends when it does not know, as the usual one.
func (s *session) resize(width, height uint32) {
	if width == 0 || height == 0 {
		width, height = 80, 24
	}
	select {
	case <-s.sizes:
	default:
	}
	s.sizes <- [2]int{int(min(width, maxWidth)), int(min(height, maxHeight))}
}

func (s *session) run() {
	if s.sizes == nil {
		s.Log.Printf("%s %s", s.conn.name, noTerminal.logged)
		s.exit(s.channel.Stderr(), noTerminal.told+"\n", 1)
		return
	}
	s.conn.handshake.Stop()
	s.lobby.leave(s.conn)
	defer context.AfterFunc(s.running, func() { s.end(stopping) })()
	// A client that has stopped reading would otherwise keep the program in its last write.
	context.AfterFunc(s.ctx, func() { time.AfterFunc(s.Limits.Grace, s.conn.hangUp) })

	farewell, err := s.sit()
	status, what := uint32(0), "left"
	if err != nil {
		status, what = 1, "left after an error: "+txt.Clean(err.Error())
	}
	if why := (sessionEnding{}); errors.As(context.Cause(s.ctx), &why) {
		farewell = strings.TrimSpace(why.told + "\n" + farewell)
		if status = 1; err == nil {
			what = why.logged
		}
	}
	s.Log.Printf("%s %s", s.conn.name, what)
	s.exit(s.channel, strings.ReplaceAll(txt.Clean(farewell)+"\n", "\n", "\r\n"), status)
}

// sit runs the program once the person's seat is free.
func (s *session) sit() (farewell string, err error) {
	vacate, ok := s.seats.take(s.conn.name, s.end)
	if !ok {
		s.end(full)
		return "", nil
	}
	defer vacate()
	defer func() {
		if cause := recover(); cause != nil {
			s.logPanic(s.conn.name, cause)
			s.end(crashed)
		}
	}()
	s.idleTimer = time.AfterFunc(s.Limits.Idle, func() { s.end(idle) })
	defer s.idleTimer.Stop()
	s.Log.Printf("%s connected", s.conn.name)
	return s.Host(s.ctx, s.conn.code, Terminal{ReadWriter: s, Type: s.terminal, Sizes: s.sizes})
}

func (s *session) exit(out io.Writer, text string, status uint32) {
	defer s.end(dropped)
	defer time.AfterFunc(s.Limits.Write, s.conn.hangUp).Stop()
	_, _ = io.WriteString(out, text)
	_, _ = s.channel.SendRequest("exit-status", false, gossh.Marshal(struct{ Status uint32 }{status}))
	_ = s.channel.Close()
}

// Read is the only thing that puts the idle timeout off: redraws and keep-alives do not.
func (s *session) Read(p []byte) (int, error) {
	n, err := s.channel.Read(p)
	if s.typed += n; s.typed > s.Limits.Input {
		s.end(flooded)
		return 0, io.EOF
	}
	if n > 0 && s.ctx.Err() == nil {
		s.idleTimer.Reset(s.Limits.Idle)
	}
	return n, err
}

// Write has a deadline of its own, since it can wait on the SSH window as well as on the socket.
func (s *session) Write(p []byte) (int, error) {
	defer time.AfterFunc(s.Limits.Write, func() {
		s.end(stalled)
		s.conn.hangUp()
	}).Stop()
	return s.channel.Write(p)
}

// contain, deferred, keeps a panic from ending other people's sessions.
func (s *server) contain(where string) {
	if cause := recover(); cause != nil {
		s.logPanic(where, cause)
	}
}

func (s *server) logPanic(where string, cause any) {
	s.Log.Printf("%s: internal error: %v\n%s", where, cause, debug.Stack())
}
