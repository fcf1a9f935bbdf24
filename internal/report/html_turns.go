package report

import (
	"fmt"
	"strconv"

	"userbench/env"
	"userbench/internal/txt"
)

const (
	mostPanels  = 48
	mostColumns = 40
)

// panels are small plots on the same axes. Hidden counts those past mostPanels.
type panels[T any] struct {
	Shown  []T
	Hidden int
}

func (p *panels[T]) add(plot T) {
	if len(p.Shown) < mostPanels {
		p.Shown = append(p.Shown, plot)
	} else {
		p.Hidden++
	}
}

// columnPlot stacks shares over the turns.
type columnPlot struct {
	Name, Summary string
	Blocks        []block
	Ticks         []tick
}

type block struct {
	Class, Title        string
	X, Y, Width, Height place
}

// turnAxis gives each turn a column, or several turns one column when there are more than mostColumns.
type turnAxis struct{ turns, perColumn int }

func (a turnAxis) columns() int { return ceilDiv(a.turns, a.perColumn) }

// bounds gives a column's turns as slice bounds.
func (a turnAxis) bounds(column int) (from, to int) {
	return column * a.perColumn, min((column+1)*a.perColumn, a.turns)
}

func (a turnAxis) ticks() []tick {
	var ticks []tick
	every := 1
	if a.columns() > 10 {
		every = 5
	}
	for column := range a.columns() {
		if _, last := a.bounds(column); column == 0 || (column+1)%every == 0 {
			ticks = append(ticks, tick{(place(column) + 0.5) / place(a.columns()), strconv.Itoa(last)})
		}
	}
	return ticks
}

// stack adds a block on top of a column, and returns the column's new height.
func (p *columnPlot) stack(a turnAxis, column int, below, share float64, class, title string) float64 {
	if share > 0 {
		width := 1 / place(a.columns())
		p.Blocks = append(p.Blocks, block{
			Class: class, Title: title,
			X: (place(column) + 0.08) * width, Y: place(1 - below - share), Width: 0.84 * width, Height: place(share),
		})
	}
	return below + share
}

func plotTurns(r *Report) (questions, found panels[columnPlot]) {
	// A slice by preference holds one preference, and there are hundreds.
	if r.By == "preference" {
		return questions, found
	}
	figures := make([][]TurnFigures, len(r.Groups))
	var axis turnAxis
	for i, g := range r.Groups {
		figures[i] = g.ByTurn()
		axis.turns = max(axis.turns, len(figures[i]))
	}
	axis.perColumn = ceilDiv(axis.turns, mostColumns)
	for i, g := range r.Groups {
		if g.ValidAction != nil {
			questions.add(plotQuestions(g, figures[i], axis))
		}
		if g.ElicitedActive != nil && *g.ElicitedActive+*g.ElicitedPassive > 0 {
			found.add(plotFound(g, figures[i], axis))
		}
	}
	return questions, found
}

func plotQuestions(g *Group, figures []TurnFigures, axis turnAxis) columnPlot {
	p := columnPlot{Name: g.Name(), Ticks: axis.ticks()}
	asked := 0
	for column := range axis.columns() {
		from, to := axis.bounds(column)
		when := fmt.Sprintf("Turn %d", to)
		if to-from > 1 {
			when = fmt.Sprintf("Turns %d to %d", from+1, to)
		}
		var height float64
		for _, outcome := range []env.Outcome{env.Hit, env.Miss, env.Vague, env.Chat} {
			n := 0
			for _, turn := range figures[min(from, len(figures)):min(to, len(figures))] {
				n += turn.Questions[outcome]
				if outcome == env.Chat {
					// The legend calls it anything else, and the summary tells the two apart.
					n += turn.Questions[env.OverBudget]
				}
			}
			asked += n
			share := float64(n) / float64(g.Episodes*(to-from))
			height = p.stack(axis, column, height, share, string(outcome), fmt.Sprintf("%s: %d %s", when, n, outcome))
		}
	}
	p.Summary = fmt.Sprintf("%s: %s hit, %s miss, %s vague, %s chat",
		txt.Count(asked, "question"), percent(g.ValidAction), percent(g.Miss), percent(g.Vague), percent(g.Chat))
	if g.OverBudget != nil {
		p.Summary += ", " + percent(g.OverBudget) + " over budget (drawn with chat)"
	}
	return p
}

func plotFound(g *Group, figures []TurnFigures, axis turnAxis) columnPlot {
	p := columnPlot{Name: g.Name(), Ticks: axis.ticks()}
	p.Summary = fmt.Sprintf("In the end: %s asked for, %s volunteered", percent(g.ElicitedActive), percent(g.ElicitedPassive))
	limit, _ := strconv.Atoi(g.Conditions["max_steps"])
	for column := range axis.columns() {
		from, last := axis.bounds(column)
		if from >= limit {
			break
		}
		turn := figures[min(last, len(figures))-1]
		height := p.stack(axis, column, 0, turn.Active, "active", fmt.Sprintf("By turn %d: %s asked for", last, percent(&turn.Active)))
		p.stack(axis, column, height, turn.Passive, "passive", fmt.Sprintf("By turn %d: %s volunteered", last, percent(&turn.Passive)))
	}
	return p
}
