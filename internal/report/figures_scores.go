package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"userbench/internal/report/plots"
	"userbench/transcripts"
)

func unitAxis(label string) plots.Axis {
	return evenAxis(label, 0, 1, "0", "0.25", "0.5", "0.75", "1")
}

func evenAxis(label string, from, to float64, ticks ...string) plots.Axis {
	axis := plots.Axis{Label: label, Min: from, Max: to}
	for i, text := range ticks {
		axis.Ticks = append(axis.Ticks, plots.Tick{Value: from + (to-from)*float64(i)/float64(len(ticks)-1), Label: text})
	}
	return axis
}

// scoreOf needs a group with a score.
func scoreOf(g *Group) plots.Estimate {
	e := plots.Estimate{Value: *g.Score, Interval: (*[2]float64)(g.ScoreCI), Square: g.Kind == transcripts.Human}
	for _, kind := range floorKinds {
		if floor := kind.of(g.Floors); floor != nil {
			e.References = append(e.References, plots.Reference{Value: *floor, Dash: plots.Dash(kind.line)})
		}
	}
	return e
}

// estimateKey names the marks that these estimates use, and no others.
func estimateKey(estimates []plots.Estimate, floors []floorKind) (key plots.Key) {
	add := func(entry plots.Entry, uses func(plots.Estimate) bool) {
		if slices.ContainsFunc(estimates, uses) {
			key = append(key, entry)
		}
	}
	span := &[2]float64{}
	add(plots.Entry{Name: "95% interval", Mark: plots.Estimate{Interval: span}},
		func(e plots.Estimate) bool { return e.Interval != nil })
	add(plots.Entry{Name: "no interval", Mark: plots.Estimate{}}, func(e plots.Estimate) bool { return e.Interval == nil })
	add(plots.Entry{Name: "people", Mark: plots.Estimate{Interval: span, Square: true}},
		func(e plots.Estimate) bool { return e.Square })
	for _, kind := range floors {
		dash := plots.Dash(kind.line)
		add(plots.Entry{Name: kind.name, Mark: dash}, func(e plots.Estimate) bool {
			return slices.ContainsFunc(e.References, func(r plots.Reference) bool { return r.Dash == dash })
		})
	}
	return key
}

func scoreRows(groups []*Group) plots.Chart {
	chart := plots.Rows{Axis: unitAxis("score"), Note: failureNote(groups)}
	var estimates []plots.Estimate
	for _, g := range groups {
		row := plots.Row{Name: markedName(g), Figure: "no score"}
		if g.Score != nil {
			row.Figure, row.Estimate = decimal(g.Score), new(scoreOf(g))
			estimates = append(estimates, *row.Estimate)
		}
		chart.Rows = append(chart.Rows, row)
	}
	chart.Key = estimateKey(estimates, floorKinds)
	return chart
}

func (g *Group) failures() int { return g.Errors + g.Unfinished }

// markedName points to failureNote, since a figure travels without the report's notes.
func markedName(g *Group) string {
	if g.failures() > 0 {
		return g.Name() + " †"
	}
	return g.Name()
}

func failureNote(groups []*Group) string {
	if slices.ContainsFunc(groups, func(g *Group) bool { return g.failures() > 0 }) {
		return "† Errored or unfinished episodes are left out."
	}
	return ""
}

func gapRows(r *Report, gaps []Comparison) plots.Chart {
	reach := 0.5
	var chart plots.Rows
	var estimates []plots.Estimate
	for _, c := range gaps {
		if ends := cmp.Or(c.DifferenceCI, &Interval{}); max(math.Abs(c.Difference), -ends[0], ends[1]) > reach {
			reach = 1
		}
		e := plots.Estimate{
			Value: c.Difference, Interval: (*[2]float64)(c.DifferenceCI), References: []plots.Reference{{Dash: plots.Dashed}},
		}
		row := plots.Row{Name: r.Groups[c.GroupA].Name(), Figure: fmt.Sprintf("%+.3f", c.Difference), Estimate: &e}
		estimates, chart.Rows = append(estimates, e), append(chart.Rows, row)
	}
	chart.Key = estimateKey(estimates, nil)
	chart.Axis = evenAxis("score minus the humans'", -reach, reach,
		fmt.Sprint(-reach), fmt.Sprint(-reach/2), "0", fmt.Sprint("+", reach/2), fmt.Sprint("+", reach))
	return chart
}

// describeEstimate gives a value and its interval in one format.
func describeEstimate(format string, value float64, interval *Interval) string {
	if interval == nil {
		return fmt.Sprintf(format+" (no interval)", value)
	}
	return fmt.Sprintf(format+" ("+format+" to "+format+")", value, interval[0], interval[1])
}

// sweepPanels joins up the groups that the report compares across a setting.
func sweepPanels(r *Report) (panels []panel) {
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
	for _, s := range all {
		panels = append(panels, sweepPanel(r, s.setting, s.groups))
	}
	return panels
}

// sweepPanel is one player's score at each value of one rule.
func sweepPanel(r *Report, setting string, groups []*Group) panel {
	slices.SortStableFunc(groups, func(a, b *Group) int { return naturally(a.Conditions[setting], b.Conditions[setting]) })
	p := panel{groups: groups, summary: "Score by " + setting + "."}
	p.Name, p.Y = sweepName(r, setting, groups), evenAxis("score", 0, 1, "0", "0.5", "1")
	p.X = plots.Axis{Label: setting, Min: -0.5, Max: float64(len(groups)) - 0.5}
	for i, g := range groups {
		value := cmp.Or(g.Conditions[setting], "none")
		p.Estimates, p.X.Ticks = append(p.Estimates, scoreOf(g)), append(p.X.Ticks, plots.Tick{Value: float64(i), Label: value})
		p.summary += fmt.Sprintf(" %s: %.3f.", value, *g.Score)
		p.details = append(p.details, value+": "+describeEstimate("%.3f", *g.Score, g.ScoreCI))
	}
	return p
}

func sweepKey(panels []panel) plots.Key {
	var estimates []plots.Estimate
	for _, p := range panels {
		estimates = append(estimates, p.Estimates...)
	}
	return estimateKey(estimates, floorKinds)
}

// sweepName is the player, with the conditions besides the swept one that its label has.
func sweepName(r *Report, setting string, groups []*Group) string {
	g := *groups[0]
	if slices.ContainsFunc(groups, func(other *Group) bool { return other.Player != g.Player }) {
		g.Player = string(g.Kind)
	}
	apart := maps.Clone(g.Conditions)
	maps.DeleteFunc(apart, func(name, value string) bool {
		return name == setting || !strings.Contains(g.FullLabel, name+"="+value)
	})
	if g.Label = g.Player; len(apart) > 0 {
		g.Label += " (" + apart.String() + ")"
	}
	g.FullLabel, g.Label = g.Label, cmp.Or(sharedRowName(groups), g.Label)
	if r.By == setting {
		g.Slice = ""
	}
	return g.Name()
}

// sharedRowName is the words that begin every name that the user chose for these groups.
func sharedRowName(groups []*Group) string {
	shared := strings.Fields(groups[0].Label)
	for _, g := range groups {
		if g.Label == g.FullLabel {
			return ""
		}
		words := strings.Fields(g.Label)
		for len(shared) > len(words) || !slices.Equal(shared, words[:len(shared)]) {
			shared = shared[:len(shared)-1]
		}
	}
	return strings.TrimRight(strings.Join(shared, " "), " ,:;(-")
}
