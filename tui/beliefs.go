package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// beliefWidth is the least room for one choice: its name, a bar and a percentage.
const beliefWidth = 24

// beliefs is what an agent's simulated travellers wanted when it chose its latest move.
type beliefs struct {
	grids map[scenarios.Aspect]*transcripts.Grid
	// current is the aspect that the agent last attended to.
	current scenarios.Aspect
}

// beliefsIn gathers the latest grid of each aspect. It finds none once another player has the seat.
func beliefsIn(s *view.Snapshot) beliefs {
	b := beliefs{grids: map[scenarios.Aspect]*transcripts.Grid{}}
	for i := len(s.Turns) - 1; i >= 0; i-- {
		for j := range s.Turns[i].Grid {
			g := &s.Turns[i].Grid[j]
			if s.Part(g.Aspect) == nil || b.grids[g.Aspect] != nil {
				continue
			}
			if b.current == "" && s.Turns[i].By != s.Turns[len(s.Turns)-1].By {
				return b
			}
			b.grids[g.Aspect], b.current = g, cmp.Or(b.current, g.Aspect)
		}
	}
	return b
}

// beliefsBox takes the place of the options table for a spectator, until that pane is given the focus.
func (b *board) beliefsBox(inner size) (_ box, shown bool) {
	t, s := b.app.theme, b.snapshot
	if !s.Spectator || b.focus == optionsPane {
		return box{}, false
	}
	all := beliefsIn(s)
	if all.current == "" {
		return box{}, false
	}
	var whole, brief []string
	for _, part := range s.Parts {
		g := all.grids[part.Aspect]
		if g == nil {
			continue
		}
		heading := beliefHeading(t, g, part.Aspect == all.current)
		whole = append(append(whole, heading), beliefLines(t, g, inner)...)
		if brief = append(brief, heading); part.Aspect == all.current {
			brief = append(brief, beliefLines(t, g, size{inner.width, inner.height - len(all.grids)})...)
		}
	}
	if len(whole) > inner.height {
		whole = brief
	}
	title := t.strong.Render("Simulated "+s.Terms.User+"s") + fmt.Sprintf(" going into turn %d", len(s.Turns))
	return box{title: title, footer: t.dim.Render("% = the agent's guess · ● heard"), footerStatus: t.dim.Render("tab: the options"), lines: whole}, true
}

func beliefHeading(t *theme, g *transcripts.Grid, current bool) string {
	const nameWidth, countWidth = 13, 12
	name := t.strong.Render("  " + aspectTitle(g.Aspect))
	if current {
		name = t.accent.Render("▸ " + aspectTitle(g.Aspect))
	}
	left := fmt.Sprintf("%d left", max(g.Travellers, 0))
	line := fit(name, nameWidth) + t.dim.Render(fitRight(left, countWidth)) + " "
	for i, pick := range g.Picks[:min(len(g.Picks), 5)] {
		style := t.normal
		if i == 0 {
			style = t.strong
		}
		line += " " + style.Render(fmt.Sprintf("%s %d%%", txt.Line(pick.Name), clampPercent(pick.Percent))) + " "
	}
	return line
}

type belief struct {
	name    string
	percent int
	heard   bool
}

// beliefLines lays the choices out in columns. If they do not all fit, the likeliest stay, in their usual order.
func beliefLines(t *theme, g *transcripts.Grid, room size) []string {
	const indent = "  "
	columns := max((room.width-len(indent))/beliefWidth, 1)
	if columns > 3 {
		columns = max((room.width-len(indent))/(beliefWidth+8), 3)
	}
	width, places := (room.width-len(indent))/columns, columns*max(room.height, 0)
	var choices []*belief
	for _, d := range g.Dimensions {
		for _, choice := range d.Choices {
			choices = append(choices, &belief{beliefName(d.Name, choice.Name, width-beliefFigures), clampPercent(choice.Percent), d.Heard})
		}
	}
	if places == 0 || len(choices) == 0 {
		return nil
	}
	var entries []string
	kept := slices.Clone(choices)
	if len(choices) > places {
		slices.SortStableFunc(kept, func(a, b *belief) int { return b.percent - a.percent })
		kept = kept[:places-1]
	}
	for _, choice := range choices {
		if slices.Contains(kept, choice) {
			entries = append(entries, choice.draw(t, width))
		}
	}
	if len(kept) < len(choices) {
		entries = append(entries, t.dim.Render(fmt.Sprintf("+%d less likely", len(choices)-len(kept))))
	}
	var lines []string
	for row := range slices.Chunk(entries, columns) {
		lines = append(lines, indent+strings.Join(row, ""))
	}
	return lines
}

// beliefFigures is the room that a choice's bar, percentage and gaps take.
const beliefFigures = 7

// beliefName shortens the dimension before the choice, which says more.
func beliefName(dimension, choice string, width int) string {
	dimension, choice = txt.Line(dimension), txt.Line(choice)
	const shortest = 5
	room := width - cells(choice) - len(": ")
	switch {
	case choice == "":
		return dimension
	case room < min(cells(dimension), shortest):
		return choice
	}
	return fit(dimension, min(room, cells(dimension))) + ": " + choice
}

func (b *belief) draw(t *theme, width int) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	bar, style := t.accent.Render(string(bars[b.percent*(len(bars)-1)/100])), t.normal
	if b.heard {
		bar, style = t.cue.Render("●"), t.strong
	}
	return bar + style.Render(fmt.Sprintf("%3d%% %s ", b.percent, fit(b.name, width-beliefFigures)))
}

func clampPercent(percent int) int { return min(max(percent, 0), 100) }
