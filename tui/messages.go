package tui

import (
	"fmt"
	"slices"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/runner"
)

// receiver is a screen that hears the results of its own work, as typed messages.
type receiver interface {
	screen
	receive(tea.Msg) tea.Cmd
}

// addressedMsg carries a message to one screen. It is dropped if that screen has closed.
type addressedMsg struct {
	to  receiver
	msg tea.Msg
}

// orError is the message for a slow call: its result, or the error in its place.
func orError[T any](result T, err error) tea.Msg {
	if err != nil {
		return err
	}
	return result
}

// openedMsg is an episode that a screen asked for.
type openedMsg struct {
	episode *runner.Episode
	// agent is nil if a person is to play.
	agent runner.Agent
}

// pollMsg tells a screen to look again at what it follows.
type pollMsg struct{}

// tickMsg redraws once a second, for the clocks.
type tickMsg struct{}

// panicMsg ends the program through the update loop, which restores the terminal.
type panicMsg struct{ err error }

// background does something slow off the update loop, and sends its result to a screen.
func background(to receiver, do func() tea.Msg) tea.Cmd {
	return func() (msg tea.Msg) {
		defer func() {
			if cause := recover(); cause != nil {
				msg = panicMsg{fmt.Errorf("internal error: %v; every finished turn is saved", cause)}
			}
		}()
		return addressedMsg{to: to, msg: do()}
	}
}

// later sends a screen a message after a delay.
func (a *app) later(delay time.Duration, to receiver, msg tea.Msg) tea.Cmd {
	return a.timer(delay, func(time.Time) tea.Msg { return addressedMsg{to: to, msg: msg} })
}

// warnings keeps what would go to stderr from tearing the screen. Each shows for a while on the
// bottom line, and all are printed when the screen closes.
type warnings struct {
	mu     sync.Mutex
	all    []string
	latest time.Time
}

func (w *warnings) add(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// A warning that comes again moves to the end, so that it shows again and is printed once.
	w.all = slices.DeleteFunc(w.all, func(earlier string) bool { return earlier == text })
	w.all, w.latest = append(w.all, text), time.Now()
}

// current is empty once the latest warning has had its time.
func (w *warnings) current() string {
	const shownFor = 8 * time.Second
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.latest) > shownFor {
		return ""
	}
	return w.all[len(w.all)-1]
}

func (w *warnings) each(print func(string)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, text := range w.all {
		print(text)
	}
}
