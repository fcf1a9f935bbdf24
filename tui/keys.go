package tui

import (
	"strings"

	"github.com/charmbracelet/bubbles/key"
)

func bind(label, does string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, does))
}

// reworded is the same keys with another description.
func reworded(binding key.Binding, does string) key.Binding {
	return bind(binding.Help().Key, does, binding.Keys()...)
}

var (
	quitKey = bind("ctrl+c", "quit", "ctrl+c")
	helpKey = bind("?", "help", "?", "f1")
	backKey = bind("esc", "back", "esc")

	suspendKey     = bind("ctrl+z", "suspend, with the clock stopped; fg comes back", "ctrl+z")
	mouseKey       = bind("f3", "release the mouse to copy text, or take it back; shift-drag also selects in most terminals", "f3")
	retakeMouseKey = reworded(mouseKey, "mouse on")

	// exitKey is for screens where nothing is typed.
	exitKey  = bind("q", "quit", "q")
	leaveKey = bind("q", "leave", "q", "esc")

	moveKeys = struct{ up, down, pageUp, pageDown, top, bottom, any key.Binding }{
		up:       bind("↑ k", "up", "up", "k"),
		down:     bind("↓ j", "down", "down", "j"),
		pageUp:   bind("pgup", "page up", "pgup"),
		pageDown: bind("pgdn", "page down", "pgdown"),
		top:      bind("home", "top", "home", "g"),
		bottom:   bind("end", "bottom", "end", "G"),
		any:      bind("↑↓", "move", "up", "down"),
	}
	scrollKeys = reworded(moveKeys.any, "scroll")
)

// keyGroup is a heading in the help, with its keys.
type keyGroup struct {
	title    string
	bindings []key.Binding
}

var movingGroup = keyGroup{"Lists and pages", []key.Binding{
	moveKeys.up, moveKeys.down, moveKeys.pageUp, moveKeys.pageDown, moveKeys.top, moveKeys.bottom,
}}

// anywhereGroup is the keys that the app itself answers.
func (a *app) anywhereGroup() keyGroup {
	bindings := []key.Binding{mouseKey, quitKey}
	if a.canSuspend() {
		bindings = append(bindings, suspendKey)
	}
	return keyGroup{title: "Anywhere", bindings: bindings}
}

func hint(t *theme, help key.Help) string {
	switch {
	case help.Desc == "":
		return t.strong.Render(help.Key)
	case help.Key == "":
		return t.dim.Render(help.Desc)
	}
	return t.strong.Render(help.Key) + " " + t.dim.Render(help.Desc)
}

// hints lists as many bindings as fit on a line, always keeping the last. One with no words is left out.
func hints(t *theme, width int, bindings ...key.Binding) string {
	var parts []string
	for _, binding := range bindings {
		if binding.Enabled() && binding.Help() != (key.Help{}) {
			parts = append(parts, hint(t, binding.Help()))
		}
	}
	for {
		line := " " + strings.Join(parts, t.dim.Render(" · "))
		if cells(line) <= width || len(parts) <= 1 {
			return line
		}
		parts = append(parts[:len(parts)-2], parts[len(parts)-1])
	}
}
