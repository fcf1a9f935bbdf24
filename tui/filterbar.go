package tui

import (
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/txt"
)

var filterKeys = struct{ keep, clear, cancel key.Binding }{
	keep:   bind("enter", "keep", "enter", "tab"),
	clear:  bind("ctrl+u", "clear", "ctrl+u"),
	cancel: reworded(backKey, "cancel"),
}

// filterBar edits a filter, and applies it as it is typed.
type filterBar struct {
	// text is the latest filter that could be applied, and before is what esc goes back to.
	text, before string
	example      string
	apply        func(string) error
	editor       *field
	problem      error
}

func (f *filterBar) begin(text, example string, apply func(string) error) {
	*f = filterBar{text: text, before: text, example: example, apply: apply, editor: newField(200)}
	f.editor.set(text)
}

// typing reports whether the bar is open, and so needs every key.
func (f *filterBar) typing() bool { return f.editor != nil }

func (f *filterBar) edit(msg tea.KeyMsg) {
	switch {
	case key.Matches(msg, filterKeys.cancel):
		f.try(f.before)
		f.editor = nil
	case !key.Matches(msg, filterKeys.keep):
		f.editor.update(msg)
		f.try(strings.TrimSpace(f.editor.text()))
	case f.problem == nil:
		f.editor = nil
	}
}

func (f *filterBar) try(text string) {
	if f.problem = f.apply(text); f.problem == nil {
		f.text = text
	}
}

func (f *filterBar) lines(t *theme, width int, tip string) []string {
	lines := f.editor.view(t, t.accent.Render(" Filter ▸ "), f.example, size{width, 2}, true)
	if f.problem != nil {
		return append(lines, fit(t.cue.Render(" "+txt.Line(f.problem.Error())), width))
	}
	keys := []key.Binding{filterKeys.keep, filterKeys.cancel, filterKeys.clear}
	if tip != "" {
		keys = append(keys, bind("", tip, ""))
	}
	return append(lines, hints(t, width, keys...))
}
