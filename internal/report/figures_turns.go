package report

import (
	"fmt"
	"strconv"

	"userbench/env"
	"userbench/internal/report/plots"
	"userbench/internal/txt"
)

const (
	mostColumns = 40
	noneFound   = "none found"
)

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// turnAxis gives each turn a column, or several turns one column when there are more than mostColumns.
type turnAxis struct{ turns, perColumn int }

func (a turnAxis) columns() int { return ceilDiv(a.turns, a.perColumn) }

// bounds gives a column's turns as slice bounds.
func (a turnAxis) bounds(column int) (from, to int) {
	return column * a.perColumn, min((column+1)*a.perColumn, a.turns)
}

func (a turnAxis) panel(g *Group, measure string) panel {
	p := panel{groups: []*Group{g}}
	p.Name, p.Y = g.Name(), evenAxis(measure, 0, 1, "0", "50", "100")
	p.X = plots.Axis{Label: "turn", Min: -0.5, Max: float64(a.columns()) - 0.5}
	for column := range a.columns() {
		if _, last := a.bounds(column); column == 0 || a.columns() <= 10 || (column+1)%5 == 0 {
			p.X.Ticks = append(p.X.Ticks, plots.Tick{Value: float64(column), Label: strconv.Itoa(last)})
		}
	}
	return p
}

// turnPanels gives every group the same axes. plot may turn a group down.
func turnPanels(r *Report, plot func(*Group, []TurnFigures, turnAxis) (panel, bool)) (panels []panel) {
	// A slice by preference holds one preference, and there are hundreds.
	if r.By == "preference" {
		return nil
	}
	figures := make([][]TurnFigures, len(r.Groups))
	axis := turnAxis{turns: 1}
	for i, g := range r.Groups {
		figures[i] = g.ByTurn()
		axis.turns = max(axis.turns, len(figures[i]))
	}
	axis.perColumn = ceilDiv(axis.turns, mostColumns)
	for i, g := range r.Groups {
		if p, ok := plot(g, figures[i], axis); ok {
			panels = append(panels, p)
		}
	}
	return panels
}

var questionKinds = []struct {
	outcome env.Outcome
	meaning string
	fill    plots.Fill
}{
	{outcome: env.Hit, meaning: "drew out a preference", fill: plots.Dark},
	{outcome: env.Miss, meaning: "was concrete, but found none", fill: plots.Light},
	{outcome: env.Vague, meaning: "was too general", fill: plots.Medium},
	{outcome: env.Chat, meaning: "was anything else", fill: plots.Blank},
}

func questionKey() (key plots.Key) {
	for _, kind := range questionKinds {
		key = append(key, plots.Entry{Name: string(kind.outcome) + " " + kind.meaning, Mark: kind.fill})
	}
	return key
}

var foundKey = plots.Key{{Name: "asked for (active)", Mark: plots.Medium}, {Name: "volunteered (passive)", Mark: plots.Light}}

func questionPanel(g *Group, figures []TurnFigures, axis turnAxis) (panel, bool) {
	if g.ValidAction == nil {
		return panel{}, false
	}
	p, asked := axis.panel(g, "% of episodes"), 0
	for column := range axis.columns() {
		from, to := axis.bounds(column)
		when := fmt.Sprintf("Turn %d", to)
		if to-from > 1 {
			when = fmt.Sprintf("Turns %d to %d", from+1, to)
		}
		var shares []plots.Share
		for _, kind := range questionKinds {
			n := 0
			for _, turn := range figures[min(from, len(figures)):min(to, len(figures))] {
				n += turn.Questions[kind.outcome]
				if kind.outcome == env.Chat {
					// The key calls it anything else, and the summary tells the two apart.
					n += turn.Questions[env.OverBudget]
				}
			}
			if n > 0 {
				asked += n
				share := float64(n) / float64(g.Episodes*(to-from))
				shares = append(shares, plots.Share{Value: share, Fill: kind.fill})
				p.details = append(p.details, fmt.Sprintf("%s: %d %s", when, n, kind.outcome))
			}
		}
		p.Columns = append(p.Columns, shares)
	}
	p.summary = fmt.Sprintf("%s: %s hit, %s miss, %s vague, %s chat",
		txt.Count(asked, "question"), percent(g.ValidAction), percent(g.Miss), percent(g.Vague), percent(g.Chat))
	if g.OverBudget != nil {
		p.summary += ", " + percent(g.OverBudget) + " over budget (drawn with chat)"
	}
	return p, true
}

func foundPanel(g *Group, figures []TurnFigures, axis turnAxis) (panel, bool) {
	if g.ElicitedActive == nil {
		return panel{}, false
	}
	p := axis.panel(g, "% found")
	p.summary = fmt.Sprintf("In the end: %s asked for, %s volunteered", percent(g.ElicitedActive), percent(g.ElicitedPassive))
	if *g.ElicitedActive+*g.ElicitedPassive == 0 {
		p.Remark = noneFound
	}
	limit, _ := strconv.Atoi(g.Conditions["max_steps"])
	for column := range axis.columns() {
		from, last := axis.bounds(column)
		if from >= limit || len(figures) == 0 {
			break
		}
		turn := figures[min(last, len(figures))-1]
		p.Columns = append(p.Columns,
			[]plots.Share{{Value: turn.Active, Fill: plots.Medium}, {Value: turn.Passive, Fill: plots.Light}})
		p.details = append(p.details,
			fmt.Sprintf("By turn %d: %s asked for, %s volunteered", last, percent(&turn.Active), percent(&turn.Passive)))
	}
	return p, true
}
