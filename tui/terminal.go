package tui

import (
	"context"
	"io"
	"os"
	"os/signal"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// terminal is where the screens are drawn: the process's own, or one at the far end of a connection.
type terminal struct {
	ctx context.Context
	in  io.Reader
	out io.Writer
	// own is false for a remote terminal, whose user must not be able to stop the process.
	own bool
}

// openTerminal gives a terminal whose context ends on stop. The process's own also ends it on going
// away, and on a signal that would otherwise kill the program with the screen still up.
func openTerminal(ctx context.Context, in io.Reader, out io.Writer) (t terminal, stop context.CancelFunc) {
	file, isFile := in.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		ctx, stop = context.WithCancel(ctx)
		return terminal{ctx: ctx, in: newInput(ctx, in), out: out}, stop
	}
	ctx, stop = signal.NotifyContext(ctx, fatalSignals()...)
	// A second signal has its usual effect, in case the program is stuck.
	context.AfterFunc(ctx, stop)
	keys := newInput(ctx, hangUpReader{file: file, hangUp: stop})
	keys.idle = time.Tick(100 * time.Millisecond)
	return terminal{ctx: ctx, in: ownInput{input: keys, descriptor: file}, out: out, own: true}, stop
}

// hangUpReader notices that the terminal has gone, which no signal tells a program under nohup.
type hangUpReader struct {
	file   *os.File
	hangUp func()
}

func (r hangUpReader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	if err != nil {
		r.hangUp()
	}
	return n, err
}

// ownInput is enough of a file for Bubble Tea to set the terminal's modes, and too little for it to poll.
type ownInput struct {
	*input
	descriptor
}

type descriptor interface {
	io.WriteCloser
	Fd() uintptr
}

// setAutowrap is off under the screens, so that a line drawn wider than it was measured cannot spill into the next.
func (t terminal) setAutowrap(on bool) {
	mode := ansi.ResetModeAutoWrap
	if on {
		mode = ansi.SetModeAutoWrap
	}
	// A terminal that cannot be written to has no modes left to keep.
	_, _ = io.WriteString(t.out, mode)
}

// resumedMsg follows a suspension.
type resumedMsg struct{}

// suspension is what Bubble Tea runs once it has given the terminal back. Its own Suspend would wait
// for ever where there is no shell to go back to.
type suspension struct{ app *app }

func (a *app) suspend() tea.Cmd {
	if !a.canSuspend() {
		return nil
	}
	return tea.Exec(suspension{app: a}, func(error) tea.Msg { return resumedMsg{} })
}

func (a *app) canSuspend() bool { return a.terminal.own && hasJobControl }

func (s suspension) Run() error {
	defer s.app.stopClock()()
	s.app.terminal.setAutowrap(true)
	defer s.app.terminal.setAutowrap(false)
	return stopProcess()
}

func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}

// stopClock pauses the episode being played, unless the person has paused it already.
func (a *app) stopClock() (restart func()) {
	restart = func() {}
	for _, s := range slices.Backward(a.stack) {
		switch s := s.(type) {
		case *paused:
			return restart
		case *playScreen:
			s.seat.Pause()
			return s.unpause
		}
	}
	return restart
}

// unpause starts the seat's clock again, and sets the header's by it.
func (p *playScreen) unpause() {
	p.seat.Unpause()
	p.prompted = time.Now().Add(-p.seat.Thinking())
}

// applyMouse takes the mouse, or leaves it to the terminal for selecting text.
func (a *app) applyMouse() tea.Cmd {
	if a.mouseReleased {
		return tea.DisableMouse
	}
	return tea.EnableMouseCellMotion
}
