package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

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

// estimate is a figure with its interval, and the line that it is read against.
type estimate struct {
	Name, Figure, Interval string
	Details                []string
	Human                  bool
	At                     place
	Span                   *[2]place
	Reference              *place
}

func newEstimate(name, format string, value float64, interval *Interval, reference *float64, scale func(float64) place) estimate {
	e := estimate{Name: name, Figure: fmt.Sprintf(format, value), Interval: "no interval", At: scale(value)}
	if interval != nil {
		e.Interval = fmt.Sprintf(format+" to "+format, interval[0], interval[1])
		e.Span = &[2]place{scale(interval[0]), scale(interval[1])}
	}
	if reference != nil {
		e.Reference = new(scale(*reference))
	}
	return e
}

type intervalPlot struct {
	Rows  []estimate
	Ticks []tick
}

type gapPlot struct {
	intervalPlot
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
		row := newEstimate(r.Groups[c.GroupA].Name(), "%+.3f", c.Difference, c.DifferenceCI, new(0.0), scale)
		facts := fmt.Sprintf("%.3f against %.3f for %s: %s, %s.",
			c.ScoreA, c.ScoreB, c.B, txt.Count(c.Scenarios, "shared scenario"), people(c.People))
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
	intervalPlot
	SingleChoice, MultiChoice bool
}

func plotScores(r *Report) scorePlot {
	var p scorePlot
	p.Ticks = evenTicks("0", "0.25", "0.5", "0.75", "1")
	for _, g := range r.Groups {
		if g.Score == nil {
			continue
		}
		row := scoreOf(g, g.Name(), func(value float64) place { return place(value) })
		facts := txt.Count(g.Episodes, "episode")
		if g.People > 0 {
			facts += ", " + people(g.People)
		}
		if g.Chance != nil {
			p.SingleChoice = true
			facts += ", chance " + decimal(g.Chance)
		} else {
			p.MultiChoice = true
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
	e := newEstimate(name, "%.3f", *g.Score, g.ScoreCI, g.Chance, scale)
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
