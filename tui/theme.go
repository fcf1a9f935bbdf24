package tui

import (
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"userbench/env"
	"userbench/scenarios"
)

// theme names styles by role. It uses only the terminal's own foreground and the ANSI colours
// that read on both light and dark backgrounds, so nothing has to ask the terminal what it is.
// Every meaning also has a glyph or a word, because NO_COLOR removes bold and reverse too.
type theme struct {
	unstyled bool

	normal, strong, dim, accent, cue, good, bad, selected lipgloss.Style
}

func newTheme(renderer *lipgloss.Renderer) *theme {
	base := renderer.NewStyle()
	colour := func(ansi string) lipgloss.Style { return base.Foreground(lipgloss.Color(ansi)) }
	return &theme{
		unstyled: renderer.ColorProfile() == termenv.Ascii,
		normal:   base,
		strong:   base.Bold(true),
		dim:      base.Faint(true),
		accent:   colour("6").Bold(true),
		cue:      colour("5").Bold(true),
		good:     colour("2"),
		bad:      colour("1"),
		selected: base.Reverse(true),
	}
}

func (t *theme) outcome(outcome env.Outcome) lipgloss.Style {
	switch outcome {
	case env.Results, env.Hit, env.Best, env.Correct:
		return t.good
	case env.Wrong, env.Invalid, env.Malformed, env.Outage:
		return t.bad
	}
	return t.dim
}

func (t *theme) label(label scenarios.Label) lipgloss.Style { return t.outcome(env.Outcome(label)) }
