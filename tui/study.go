package tui

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"userbench/internal/play"
	"userbench/internal/study"
)

// remoteFrameRate is half the usual one. Each session wakes this often even when nothing changes.
const remoteFrameRate = 30

// Study takes a participant along their path, and returns the text to print once the screen has
// closed. For a remote terminal, term is its TERM and sizes gives its width and height; for the
// process's own, sizes is nil. log gets the causes of failures, which the participant is not shown.
func Study(ctx context.Context, title string, session *study.Session, in io.Reader, out io.Writer, term string, sizes <-chan [2]int, log func(error)) (farewell string, err error) {
	theirs, cancel := openTerminal(ctx, in, out)
	defer cancel()
	ctx = theirs.ctx
	var options []tea.ProgramOption
	renderer, via := lipgloss.NewRenderer(out), viaScreen
	if sizes != nil {
		renderer.SetColorProfile(profileOf(term))
		options, via = append(options, tea.WithFPS(remoteFrameRate)), "ssh"
	}
	// With no setup, nothing here can open the home screen or another episode.
	a := newApp(ctx, nil, renderer)
	a.terminal = theirs
	who := &play.Participant{Session: session, Via: via, Log: log}
	a.stack = []screen{arrive(a, title, who)}

	program := a.program(contained{a, cancel}, options...)
	go relaySizes(ctx, sizes, program)
	err = a.run(program)
	if farewell = a.farewell; farewell == "" {
		farewell = who.Farewell()
	}
	if err != nil {
		farewell = "Something went wrong, and the screen had to close.\n" + farewell
	}
	return farewell, err
}

// profileOf goes by the terminal's name alone, since a query would stall on a client that never answers.
func profileOf(term string) termenv.Profile {
	if term == "" || term == "dumb" {
		return termenv.Ascii
	}
	return termenv.ANSI
}

func relaySizes(ctx context.Context, sizes <-chan [2]int, program *tea.Program) {
	for {
		select {
		case <-ctx.Done():
			return
		case size := <-sizes:
			program.Send(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
		}
	}
}

// contained turns a panic into the app's error. Bubble Tea would print it on the process's stdout.
type contained struct {
	*app
	stop context.CancelFunc
}

func (c contained) Update(msg tea.Msg) (model tea.Model, cmd tea.Cmd) {
	defer c.recover()
	model = c
	_, cmd = c.app.Update(msg)
	return model, cmd
}

func (c contained) View() string {
	defer c.recover()
	return c.app.View()
}

func (c contained) recover() {
	if cause := recover(); cause != nil {
		c.failed = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		c.stop()
	}
}
