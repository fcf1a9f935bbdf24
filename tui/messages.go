package tui

import (
	"fmt"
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

// discarder is a message that holds something to release if it is dropped.
type discarder interface{ discard() }

// openedMsg is an episode that a screen asked for, or why it could not be opened.
type openedMsg struct {
	episode *runner.Episode
	// agent is nil if a person is to play.
	agent runner.Agent
	err   error
}

func (m openedMsg) discard() {
	if m.err == nil {
		_ = m.episode.Close()
	}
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
