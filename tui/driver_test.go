package tui

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"userbench/internal/runner"
	"userbench/internal/setup"
	kit "userbench/internal/testkit"
	"userbench/transcripts"
)

// person drives the app as someone at a terminal would, and waits for it to be idle after each key.
type person struct {
	t    testing.TB
	app  *app
	quit bool
	// held collects work instead of running it, while a test needs a reply to be slow.
	held    []tea.Cmd
	holding bool
	timers  []tea.Msg
	// onFrame, if set, is a further check of each frame that fumble draws.
	onFrame func()
}

// tripSetup deals the test kit's trip.
func tripSetup(t testing.TB) *setup.Setup {
	t.Helper()
	defaults, err := os.ReadFile("../config.toml")
	kit.Check(t, err)
	c, err := setup.LoadConfig(setup.Sources{Defaults: defaults})
	kit.Check(t, err)
	dir := t.TempDir()
	c.Out, c.Scenarios.Data = filepath.Join(dir, "runs"), kit.Write(t, dir, "trip.json", kit.TripJSON)
	return setup.New(c)
}

func sitDown(t testing.TB, d *setup.Setup, first func(*app) screen) *person {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI)
	p := &person{t: t, app: newApp(t.Context(), d, renderer)}
	p.app.timer = func(_ time.Duration, msg func(time.Time) tea.Msg) tea.Cmd {
		p.timers = append(p.timers, msg(time.Time{}))
		return nil
	}
	p.app.stack = []screen{first(p.app)}
	t.Cleanup(p.walkAway)
	p.resize(80, 24)
	p.run(p.app.Init())
	return p
}

func atHome(t testing.TB, d *setup.Setup) *person {
	return sitDown(t, d, func(a *app) screen { return newHome(a) })
}

// playing seats a person before the test kit's literal traveller.
func playing(t testing.TB, view transcripts.View) (*person, *runner.Episode) {
	d := tripSetup(t)
	header := transcripts.Header{Scenario: kit.Trip(t), Settings: d.Config.Rules, View: view, Player: transcripts.Actor{Kind: transcripts.Human, Name: "ada"}}
	user := runner.User{User: kit.LiteralUser{}, Actor: transcripts.Actor{Kind: transcripts.Script, Name: "literal"}}
	episode, err := runner.Start("", header, user)
	kit.Check(t, err)
	return sitDown(t, d, func(a *app) screen { return newSolo(a, episode, false) }), episode
}

func (p *person) walkAway() {
	for len(p.app.stack) > 0 {
		p.app.drop()
	}
}

func (p *person) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
	case tea.QuitMsg:
		p.quit = true
	case tea.BatchMsg:
		for _, cmd := range msg {
			p.run(cmd)
		}
	default:
		_, cmd := p.app.Update(msg)
		p.run(cmd)
	}
}

func (p *person) run(cmd tea.Cmd) {
	switch {
	case cmd == nil:
	case p.holding:
		p.held = append(p.held, cmd)
	default:
		p.send(cmd())
	}
}

func (p *person) release() {
	held := p.held
	p.held, p.holding = nil, false
	for _, cmd := range held {
		p.run(cmd)
	}
}

// wait lets every timer that is pending go off once.
func (p *person) wait() *person {
	timers := p.timers
	p.timers = nil
	for _, msg := range timers {
		p.send(msg)
	}
	return p
}

func (p *person) resize(width, height int) { p.send(tea.WindowSizeMsg{Width: width, Height: height}) }

var namedKeys = map[string]tea.KeyType{
	"enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab, "shift+tab": tea.KeyShiftTab, "up": tea.KeyUp, "down": tea.KeyDown,
	"left": tea.KeyLeft, "right": tea.KeyRight, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "home": tea.KeyHome, "end": tea.KeyEnd,
	"ctrl+c": tea.KeyCtrlC, "ctrl+p": tea.KeyCtrlP, "ctrl+u": tea.KeyCtrlU, "ctrl+v": tea.KeyCtrlV, "ctrl+t": tea.KeyCtrlT, "backspace": tea.KeyBackspace,
}

// press draws a frame after each key, as the real program does.
func (p *person) press(keys ...string) *person {
	for _, name := range keys {
		if named, ok := namedKeys[name]; ok {
			p.send(tea.KeyMsg{Type: named})
		} else {
			p.types(name)
		}
		p.app.View()
	}
	return p
}

// types sends text in one burst.
func (p *person) types(text string) *person {
	p.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)})
	return p
}

func (p *person) pastes(text string) *person {
	p.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
	return p
}

func (p *person) says(lines ...string) *person {
	for _, line := range lines {
		p.types(line).press("enter")
	}
	return p
}

// screen is the frame without styles, and with runs of spaces as one.
func (p *person) screen() string {
	var lines []string
	for line := range strings.Lines(ansi.Strip(p.app.View())) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, "\n")
}

func (p *person) sees(parts ...string) *person {
	p.t.Helper()
	kit.WantText(p.t, p.screen(), parts...)
	return p
}

func (p *person) doesNotSee(parts ...string) *person {
	p.t.Helper()
	kit.WantNoText(p.t, p.screen(), parts...)
	return p
}
