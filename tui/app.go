// Package tui draws every screen. It is the only package that imports Charm's libraries.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"userbench/internal/setup"
	"userbench/internal/txt"
)

var smallest = size{40, 12}

// screen is one full-window view. Screens do no I/O in these methods; they hand it to background.
type screen interface {
	update(tea.KeyMsg) tea.Cmd
	view(size) []string
}

// opener is a screen with work to start whenever it comes to the top.
type opener interface{ opened() tea.Cmd }

// pointer is a screen that takes the mouse. The event's place is in cells from the window's top left.
type pointer interface{ point(tea.MouseMsg) tea.Cmd }

// closer is a screen that holds something to release.
type closer interface{ close() }

// app is the root model. It only routes: to the screen on top of its stack.
type app struct {
	ctx      context.Context
	setup    *setup.Setup
	terminal terminal
	theme    *theme
	size     size
	stack    []screen
	failed   error
	warnings warnings
	// farewell is printed after the screen closes.
	farewell string
	// progress is the place in a study, a practice or a score run, which boards and pages keep in view.
	progress string
	// shortcuts are keys that work on every screen.
	shortcuts []action
	// mouseReleased leaves the mouse to the terminal, for selecting text.
	mouseReleased bool
	// timer schedules a message. Tests replace it, so that they never wait.
	timer func(time.Duration, func(time.Time) tea.Msg) tea.Cmd
}

func newApp(ctx context.Context, s *setup.Setup, renderer *lipgloss.Renderer) *app {
	return &app{ctx: ctx, setup: s, theme: newTheme(renderer), timer: tea.Tick}
}

// run shows the screen that first makes, on the process's own terminal.
func run(ctx context.Context, s *setup.Setup, first func(*app) screen) error {
	own, stop := openTerminal(ctx, os.Stdin, os.Stdout)
	defer stop()
	a := newApp(own.ctx, s, lipgloss.NewRenderer(os.Stdout))
	a.terminal = own
	restore := s.Divert(a.warnings.add)
	a.stack = []screen{first(a)}
	err := a.run(a.program(a))
	a.warnings.each(restore())
	if a.farewell != "" {
		fmt.Fprintln(os.Stderr, txt.Clean(a.farewell))
	}
	return err
}

// program leaves signals to whoever cancels the context.
func (a *app) program(model tea.Model, options ...tea.ProgramOption) *tea.Program {
	options = append(options, tea.WithInput(a.terminal.in), tea.WithOutput(a.terminal.out), tea.WithMouseCellMotion())
	options = append(options, tea.WithAltScreen(), tea.WithContext(a.ctx), tea.WithoutSignalHandler())
	return tea.NewProgram(model, options...)
}

func (a *app) run(program *tea.Program) error {
	a.terminal.setAutowrap(false)
	_, err := program.Run()
	a.terminal.setAutowrap(true)
	for len(a.stack) > 0 {
		a.drop()
	}
	if a.ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, a.failed)
}

func (a *app) tick() tea.Cmd {
	return a.timer(time.Second, func(time.Time) tea.Msg { return tickMsg{} })
}

func (a *app) Init() tea.Cmd { return tea.Batch(a.tick(), a.reveal()) }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.size = size{msg.Width, msg.Height}
	case addressedMsg:
		if a.showing(msg.to) {
			return a, msg.to.receive(msg.msg)
		}
		if dropped, ok := msg.msg.(openedMsg); ok {
			_ = dropped.episode.Close()
		}
	case tickMsg:
		return a, a.tick()
	case resumedMsg:
		return a, a.applyMouse()
	case panicMsg:
		a.failed = msg.err
		return a, tea.Quit
	case tea.KeyMsg:
		return a, a.press(msg)
	case tea.MouseMsg:
		return a, a.point(msg)
	}
	return a, nil
}

// point gives the mouse to the top screen. For one that does not take it, the wheel is the arrow keys.
func (a *app) point(msg tea.MouseMsg) tea.Cmd {
	if len(a.stack) == 0 || msg.Action != tea.MouseActionPress {
		return nil
	}
	if p, ok := a.top().(pointer); ok {
		return p.point(msg)
	}
	if arrow, turned := wheelKeys[msg.Button]; turned {
		return a.top().update(tea.KeyMsg{Type: arrow})
	}
	return nil
}

var wheelKeys = map[tea.MouseButton]tea.KeyType{tea.MouseButtonWheelUp: tea.KeyUp, tea.MouseButtonWheelDown: tea.KeyDown}

func (a *app) press(msg tea.KeyMsg) tea.Cmd {
	switch {
	case key.Matches(msg, quitKey):
		return tea.Quit
	case key.Matches(msg, suspendKey):
		return a.suspend()
	case key.Matches(msg, mouseKey):
		a.mouseReleased = !a.mouseReleased
		return a.applyMouse()
	case len(a.stack) == 0:
		return nil
	case msg.Type == tea.KeyRunes && !msg.Paste && len(msg.Runes) > 1:
		// Text that arrives in one burst is one message, and a word such as "up" would match a binding.
		var commands []tea.Cmd
		for _, r := range msg.Runes {
			commands = append(commands, a.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
		}
		return tea.Batch(commands...)
	case msg.Alt && msg.Type == tea.KeyRunes && !strings.ContainsAny(string(msg.Runes), "bfd"):
		// So is esc followed at once by a letter. Alt with b, f or d edits by words.
		msg.Alt = false
		return tea.Batch(a.press(tea.KeyMsg{Type: tea.KeyEsc}), a.press(msg))
	}
	if cmd, found := dispatch(msg, a.shortcuts); found {
		return cmd
	}
	return a.top().update(msg)
}

func (a *app) View() string {
	if len(a.stack) == 0 || a.size.width <= 0 || a.size.height <= 0 {
		return ""
	}
	var lines []string
	if a.size.width < smallest.width || a.size.height < smallest.height {
		lines = wrap(fmt.Sprintf("Window too small: it needs %d×%d.", smallest.width, smallest.height), a.size.width)
	} else {
		lines = a.top().view(a.size)
	}
	lines = padded(lines, a.size.height)
	if a.mouseReleased {
		lines[len(lines)-1] = spread(lines[len(lines)-1], hint(a.theme, retakeMouseKey.Help())+" ", a.size.width)
	}
	if warning := a.warnings.current(); warning != "" {
		lines[len(lines)-1] = fit(a.theme.cue.Render(" ! "+txt.Line(warning)), a.size.width)
	}
	for i, line := range lines {
		lines[i] = ansi.Truncate(steady(line), a.size.width, "")
	}
	return strings.Join(lines, "\n")
}

func (a *app) top() screen { return a.stack[len(a.stack)-1] }

// showing reports whether a screen is still open, perhaps under another.
func (a *app) showing(s screen) bool { return slices.Contains(a.stack, s) }

func (a *app) onTop(s screen) bool { return len(a.stack) > 0 && a.top() == s }

func (a *app) push(s screen) tea.Cmd {
	a.stack = append(a.stack, s)
	return a.reveal()
}

// pop goes back a screen, and quits from the first.
func (a *app) pop() tea.Cmd { return a.leave(a.top()) }

// leave closes a screen and those above it.
func (a *app) leave(s screen) tea.Cmd {
	a.unwind(s)
	if len(a.stack) == 0 {
		return tea.Quit
	}
	return a.reveal()
}

// replace closes a screen and those above it, and shows another.
func (a *app) replace(old, next screen) tea.Cmd {
	a.unwind(old)
	return a.push(next)
}

func (a *app) unwind(s screen) {
	for a.showing(s) {
		a.drop()
	}
}

func (a *app) drop() {
	if c, ok := a.top().(closer); ok {
		c.close()
	}
	a.stack = a.stack[:len(a.stack)-1]
}

func (a *app) reveal() tea.Cmd {
	if o, ok := a.top().(opener); ok {
		return o.opened()
	}
	return nil
}
