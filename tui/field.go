package tui

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"userbench/internal/txt"
)

// lineBreak stands for a newline inside textinput, which holds one line. It is a private-use character.
const lineBreak = "\U000F000A"

// field is a text being typed. textinput does the editing; the drawing is done here, so that
// long and pasted text wraps, and no global style is used.
type field struct {
	editor textinput.Model
	limit  int
}

func newField(limit int) *field {
	editor := textinput.New()
	editor.Cursor.SetMode(cursor.CursorStatic)
	// ctrl+v would read the clipboard of the machine that runs the program, which may be a server.
	editor.KeyMap.Paste.SetEnabled(false)
	editor.Focus()
	return &field{editor: editor, limit: limit}
}

func (f *field) text() string { return strings.ReplaceAll(f.editor.Value(), lineBreak, "\n") }

func (f *field) set(text string) {
	f.editor.SetValue(encoded(text))
	f.editor.CursorEnd()
}

// encoded also turns CRLF into one break, where bubbles would make it two.
func encoded(text string) string { return strings.ReplaceAll(txt.Clean(text), "\n", lineBreak) }

// update reports false if the key would have taken the text over its limit.
func (f *field) update(msg tea.KeyMsg) bool {
	if msg.Type == tea.KeyRunes && !msg.Alt {
		msg.Runes = []rune(encoded(string(msg.Runes)))
		if len([]rune(f.editor.Value()))+len(msg.Runes) > f.limit {
			return false
		}
	}
	f.editor, _ = f.editor.Update(msg)
	return true
}

// view draws at most height lines, the cursor's among them.
func (f *field) view(t *theme, prompt, placeholder string, s size, focused bool) []string {
	room := max(s.width-cells(prompt)-1, 2)
	var lines []string
	var line strings.Builder
	used, cursorLine := 0, 0
	text := []rune(f.editor.Value())
	for i, r := range append(text, ' ') {
		glyph, breaks := string(r), string(r) == lineBreak
		if breaks {
			glyph = "↵"
		}
		if used+cells(glyph) > room {
			lines, used = append(lines, line.String()), 0
			line.Reset()
		}
		used += cells(glyph)
		if i == f.editor.Position() && focused {
			cursorLine, glyph = len(lines), t.cursorOn(glyph)
		}
		line.WriteString(glyph)
		if breaks {
			used = room + 1
		}
	}
	lines = append(lines, line.String())
	if len(text) == 0 {
		lines[0] += t.dim.Render(ansi.Truncate(placeholder, room-1, "…"))
	}
	first, last := new(scroller).follow(cursorLine, len(lines), s.height)
	lines = lines[first:last]
	for i := range lines {
		lines[i], prompt = prompt+lines[i], spaces(cells(prompt))
	}
	return lines
}

func (t *theme) cursorOn(glyph string) string {
	if t.unstyled {
		return "▏" + glyph
	}
	return t.selected.Render(glyph)
}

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
