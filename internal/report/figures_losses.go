package report

import (
	"slices"
	"strconv"

	"userbench/internal/loss"
	"userbench/internal/report/plots"
)

// tallyRows stacks each group's figures. A kind has its fill by its place, so it is the same in every report.
func tallyRows[K worded](groups []*Group, kinds []K, format string, of func(*Group) map[K]float64) plots.Rows {
	chart := plots.Rows{Note: failureNote(groups)}
	for i, kind := range kinds {
		chart.Key = append(chart.Key, plots.Entry{Name: kind.Phrase(), Mark: plots.Fill(i)})
	}
	for _, g := range groups {
		row := plots.Row{Name: markedName(g), Figure: "no score"}
		if sum := total(of(g), kinds); sum != nil {
			row.Figure = figure(format, sum)
		}
		for i, kind := range kinds {
			row.Shares = append(row.Shares, plots.Share{Value: of(g)[kind], Fill: plots.Fill(i)})
		}
		chart.Rows = append(chart.Rows, row)
	}
	return chart
}

func (r *Report) lossRows(groups []*Group) plots.Chart {
	chart := tallyRows(groups, r.causesShown(), "%.3f", func(g *Group) map[loss.Cause]float64 { return g.Losses })
	chart.Axis = unitAxis("points lost (1 − score)")
	return chart
}

// wasteRows's axis is a multiple of 4 long, for whole ticks.
func wasteRows(groups []*Group) plots.Chart {
	chart := tallyRows(groups, loss.Wastes[:], "%.2f", func(g *Group) map[loss.Waste]float64 { return g.Wasted })
	step := 1
	for slices.ContainsFunc(groups, func(g *Group) bool { return *total(g.Wasted, loss.Wastes[:]) > float64(4*step) }) {
		step++
	}
	var ticks []string
	for i := range 5 {
		ticks = append(ticks, strconv.Itoa(i*step))
	}
	chart.Axis = evenAxis("wasted turns in an episode", 0, float64(4*step), ticks...)
	return chart
}
