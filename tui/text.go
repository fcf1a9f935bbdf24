package tui

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/scenarios"
)

var cells = ansi.StringWidth

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// fit makes a line exactly width cells wide.
func fit(line string, width int) string {
	if width <= 0 {
		return ""
	}
	if cells(line) > width {
		line = ansi.Truncate(line, width, "…")
	}
	return line + spaces(width-cells(line))
}

// widest is the most cells that the text of any item takes.
func widest[T any](items []T, text func(T) string) (width int) {
	for _, item := range items {
		width = max(width, cells(text(item)))
	}
	return width
}

func fitRight(line string, width int) string { return fit(spaces(width-cells(line))+line, width) }

// spread puts left and right at the two ends of a line. Left gives way first.
func spread(left, right string, width int) string {
	return fit(fit(left, width-cells(right)-1)+" "+right, width)
}

// wrap cleans outside text and breaks it into lines.
func wrap(text string, width int) []string {
	width = max(width, 2)
	// Wrap can leave a line one cell over at a hyphen.
	wrapped := ansi.Hardwrap(ansi.Wrap(strings.TrimSpace(txt.Clean(text)), width, ""), width, true)
	return strings.Split(wrapped, "\n")
}

// hang wraps outside text behind a styled lead, and indents the later lines to match.
func hang(lead, text string, style lipgloss.Style, width int) []string {
	lines := wrap(text, width-cells(lead))
	for i, line := range lines {
		lines[i] = lead + style.Render(line)
		lead = spaces(cells(lead))
	}
	return lines
}

// beside joins two blocks of lines side by side; left is padded to its width.
func beside(left []string, leftWidth int, right []string) []string {
	height := max(len(left), len(right))
	joined := padded(left, height)
	for i, line := range padded(right, height) {
		joined[i] = fit(joined[i], leftWidth) + line
	}
	return joined
}

// padded returns exactly height lines.
func padded(lines []string, height int) []string {
	out := make([]string, max(height, 0))
	copy(out, lines)
	return out
}

func aspectTitle(aspect scenarios.Aspect) string {
	return txt.Capital(txt.Line(aspect.Noun()))
}

func clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}

// meter draws done out of total in a fixed number of cells.
func meter(done, total, width int) string {
	filled := min(max(done, 0)*width/max(total, 1), width)
	return strings.Repeat("▰", filled) + strings.Repeat("▱", width-filled)
}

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
