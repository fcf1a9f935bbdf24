package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/env"
	"userbench/internal/play"
	"userbench/internal/txt"
)

var promptKeys = struct{ send, newline, older, newer, complete, page key.Binding }{
	send:     bind("enter", "send", "enter"),
	newline:  bind("alt+enter", "new line", "alt+enter", "ctrl+j"),
	older:    bind("↑", "an earlier line", "up"),
	newer:    bind("↓", "a later line", "down"),
	complete: bind("tab", "complete a command", "tab"),
	page:     bind("pgup pgdn", "scroll the chat", "pgup", "pgdown"),
}

// prompt is where the player types, with the lines that they sent before.
type prompt struct {
	*field
	history []string
	// recalled is the history entry on show, or len(history) for the draft.
	recalled int
	draft    string
}

func newPrompt() *prompt { return &prompt{field: newField(env.MaxContent)} }

// take empties the prompt and returns what it held.
func (p *prompt) take() string {
	line := strings.TrimSpace(p.text())
	p.set("")
	p.remember(line)
	return line
}

func (p *prompt) remember(line string) {
	if line != "" && (len(p.history) == 0 || p.history[len(p.history)-1] != line) {
		p.history = append(p.history, line)
	}
	p.recalled = len(p.history)
}

// restore puts back a line that was not sent, unless another is being typed.
func (p *prompt) restore(line string) {
	if p.text() == "" {
		p.set(line)
	}
}

// edit returns a notice if the key had to be refused.
func (p *prompt) edit(msg tea.KeyMsg) string {
	switch {
	case key.Matches(msg, promptKeys.older):
		p.recall(-1)
	case key.Matches(msg, promptKeys.newer):
		p.recall(1)
	case key.Matches(msg, promptKeys.newline):
		p.update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("\n")})
	case !p.update(msg):
		return fmt.Sprintf("A message can have at most %d characters.", p.limit)
	}
	return ""
}

func (p *prompt) recall(step int) {
	if p.recalled == len(p.history) {
		p.draft = p.text()
	}
	if p.recalled = moved(p.recalled, step, len(p.history)+1); p.recalled < len(p.history) {
		p.set(p.history[p.recalled])
	} else {
		p.set(p.draft)
	}
}

// commands lists the slash commands that the text could become.
func (p *prompt) commands() []play.CommandSpec {
	slashed, isCommand := strings.CutPrefix(p.text(), "/")
	if !isCommand {
		return nil
	}
	name, _, _ := strings.Cut(slashed, " ")
	return play.Matching(name)
}

// complete finishes a command's name, if only one fits.
func (p *prompt) complete() bool {
	matches := p.commands()
	if len(matches) != 1 || strings.Contains(p.text(), " ") {
		return false
	}
	p.set("/" + matches[0].Name + " ")
	return true
}

// label says what enter would do.
func (p *prompt) label() string {
	if matches := p.commands(); len(matches) == 1 {
		return txt.Capital(matches[0].Name)
	}
	return "Ask"
}
