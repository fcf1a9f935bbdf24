package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// place is a share of a plot's width or height. Plots are laid out in percentages and have no viewBox,
// so they stretch to any screen while their text keeps its size.
type place float64

func (p place) String() string {
	return strconv.FormatFloat(math.Round(float64(p)*1e4)/100, 'f', -1, 64) + "%"
}

type tick struct {
	At   place
	Text string
}

func evenTicks(texts ...string) (ticks []tick) {
	for i, text := range texts {
		ticks = append(ticks, tick{At: place(i) / place(len(texts)-1), Text: text})
	}
	return ticks
}

// estimate is a figure with its interval, and the lines that it is read against.
type estimate struct {
	Name, Figure, Interval string
	Details                []string
	Human                  bool
	At                     place
	Span                   *[2]place
	References             []reference
}

type reference struct {
	At    place
	Class string
}

func newEstimate(name, format string, value float64, interval *Interval, scale func(float64) place) estimate {
	e := estimate{Name: name, Figure: fmt.Sprintf(format, value), Interval: "no interval", At: scale(value)}
	if interval != nil {
		e.Interval = fmt.Sprintf(format+" to "+format, interval[0], interval[1])
		e.Span = &[2]place{scale(interval[0]), scale(interval[1])}
	}
	return e
}

type gapPlot struct {
	Rows     []estimate
	Ticks    []tick
	Cautions footnotes
}

func plotGaps(r *Report) gapPlot {
	gaps := slices.DeleteFunc(slices.Clone(r.Comparisons), func(c Comparison) bool { return c.Kind != HumanGap })
	reach := 0.5
	for _, c := range gaps {
		if ends := cmp.Or(c.DifferenceCI, &Interval{}); max(math.Abs(c.Difference), -ends[0], ends[1]) > reach {
			reach = 1
		}
	}
	scale := func(value float64) place { return place((value/reach + 1) / 2) }
	var p gapPlot
	p.Ticks = evenTicks(fmt.Sprint(-reach), fmt.Sprint(-reach/2), "humans", fmt.Sprint("+", reach/2), fmt.Sprint("+", reach))
	for _, c := range gaps {
		row := newEstimate(r.Groups[c.GroupA].Name(), "%+.3f", c.Difference, c.DifferenceCI, scale)
		row.References = []reference{{At: scale(0), Class: "reference"}}
		facts := fmt.Sprintf("%.3f against %.3f for %s: %s, %s.",
			c.ScoreA, c.ScoreB, c.B, txt.Count(c.Scenarios, "shared scenario"), people(c.People))
		if c.P != nil {
			facts += fmt.Sprintf(" p %s, Holm p %s.", PValue(c.P), PValue(c.PHolm))
		}
		row.Details = []string{facts + p.Cautions.cite(c.cautions("the agent", "the humans"))}
		p.Rows = append(p.Rows, row)
	}
	return p
}

func people(n int) string {
	if n == 1 {
		return "1 person"
	}
	return fmt.Sprintf("%d people", n)
}

type scorePlot struct {
	Rows  []estimate
	Ticks []tick
	// Legend has a sentence for each floor that is drawn.
	Legend []string
}

func plotScores(r *Report) scorePlot {
	p := scorePlot{Ticks: evenTicks("0", "0.25", "0.5", "0.75", "1")}
	for _, kind := range r.floorsShown() {
		p.Legend = append(p.Legend, fmt.Sprintf("The %s line, %s, is %s.", kind.line, kind.name, kind.meaning))
	}
	for _, g := range r.Groups {
		if g.Score == nil {
			continue
		}
		row := scoreOf(g, g.Name(), func(value float64) place { return place(value) })
		facts := txt.Count(g.Episodes, "episode")
		if g.People > 0 {
			facts += ", " + people(g.People)
		}
		if floors := g.DescribeFloors(); floors != "" {
			facts += ", " + floors
		}
		row.Details = []string{facts + "."}
		if failed := g.Errors + g.Unfinished; failed > 0 && g.ScoreWithFailures != nil {
			row.Details = append(row.Details, fmt.Sprintf("%.3f with %d errored or unfinished as zero.", *g.ScoreWithFailures, failed))
		}
		p.Rows = append(p.Rows, row)
	}
	return p
}

func scoreOf(g *Group, name string, scale func(float64) place) estimate {
	e := newEstimate(name, "%.3f", *g.Score, g.ScoreCI, scale)
	for _, kind := range floorKinds {
		if floor := kind.of(g.Floors); floor != nil {
			e.References = append(e.References, reference{At: scale(*floor), Class: kind.class})
		}
	}
	e.Human = g.Kind == transcripts.Human
	return e
}

// sweepPlot is one player's score at each value of one rule.
type sweepPlot struct {
	Name, Setting string
	Points        []sweepPoint
}

type sweepPoint struct {
	estimate
	Left, X, Right place
	// Before is the point to the left, if any.
	Before *sweepPoint
	// Captioned is unset for some points where there is no room to write every value.
	Captioned bool
}

// plotSweeps joins up the groups that the report compares across a setting.
func plotSweeps(r *Report) panels[sweepPlot] {
	type series struct {
		setting string
		groups  []*Group
	}
	var all []*series
	for _, c := range r.Comparisons {
		if c.Kind != Sweep {
			continue
		}
		pair := []*Group{r.Groups[c.GroupB], r.Groups[c.GroupA]}
		i := slices.IndexFunc(all, func(s *series) bool {
			return s.setting == c.Setting && (slices.Contains(s.groups, pair[0]) || slices.Contains(s.groups, pair[1]))
		})
		if i < 0 {
			i, all = len(all), append(all, &series{setting: c.Setting})
		}
		for _, g := range pair {
			if !slices.Contains(all[i].groups, g) {
				all[i].groups = append(all[i].groups, g)
			}
		}
	}
	var plots panels[sweepPlot]
	for _, s := range all {
		plots.add(plotSweep(r, s.setting, s.groups))
	}
	return plots
}

func plotSweep(r *Report, setting string, groups []*Group) sweepPlot {
	slices.SortStableFunc(groups, func(a, b *Group) int {
		x, _ := strconv.ParseFloat(a.Conditions[setting], 64)
		y, _ := strconv.ParseFloat(b.Conditions[setting], 64)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a.Conditions[setting], b.Conditions[setting]))
	})
	p := sweepPlot{Name: sweepName(r, setting, groups), Setting: setting, Points: make([]sweepPoint, len(groups))}
	const mostCaptions = 6
	step := 1 / place(len(groups))
	for i, g := range groups {
		left := place(i) * step
		p.Points[i] = sweepPoint{
			estimate: scoreOf(g, cmp.Or(g.Conditions[setting], "none"), func(value float64) place { return place(1 - value) }),
			Left:     left, X: left + step/2, Right: left + step, Captioned: i%ceilDiv(len(groups), mostCaptions) == 0,
		}
		if i > 0 {
			p.Points[i].Before = &p.Points[i-1]
		}
	}
	return p
}

// sweepName is the player, with the conditions besides the swept one that its label has.
func sweepName(r *Report, setting string, groups []*Group) string {
	g := *groups[0]
	if slices.ContainsFunc(groups, func(other *Group) bool { return other.Player != g.Player }) {
		g.Player = string(g.Kind)
	}
	apart := maps.Clone(g.Conditions)
	maps.DeleteFunc(apart, func(name, value string) bool { return name == setting || !strings.Contains(g.Label, name+"="+value) })
	if g.Label = g.Player; len(apart) > 0 {
		g.Label += " (" + apart.String() + ")"
	}
	if r.By == setting {
		g.Slice = ""
	}
	return g.Name()
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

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
