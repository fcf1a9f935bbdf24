package report

import (
	"slices"
	"strings"

	"userbench/internal/loss"
)

// The titles of the tables of losses, by which a front end can find them.
const (
	LossesTitle  = "Points lost, by cause"
	LossGapTitle = "Where each gap comes from: A's losses minus B's"
	WasteTitle   = "Wasted turns in an episode"

	wasteGapTitle = "A's wasted turns minus B's, on the paired scenarios"
)

// causesShown leaves Unknown out unless some points were lost to it.
func (r *Report) causesShown() []loss.Cause {
	unknown := slices.ContainsFunc(r.Groups, func(g *Group) bool { return g.Losses[loss.Unknown] > 0 })
	return slices.DeleteFunc(slices.Clone(loss.Causes[:]), func(c loss.Cause) bool { return c == loss.Unknown && !unknown })
}

// worded is a cause or a kind of waste.
type worded interface {
	comparable
	Key() string
	Title() string
	Phrase() string
}

func legend[K worded](kinds []K) string {
	entries := make([]string, len(kinds))
	for i, kind := range kinds {
		entries[i] = kind.Title() + ": " + kind.Phrase() + "."
	}
	return strings.Join(entries, " ")
}

// entry is nil where there are no figures.
func entry[K comparable](figures map[K]float64, kind K) *float64 {
	if figures == nil {
		return nil
	}
	return new(figures[kind])
}

func total[K comparable](figures map[K]float64, kinds []K) *float64 {
	if figures == nil {
		return nil
	}
	var sum float64
	for _, kind := range kinds {
		sum += figures[kind]
	}
	return new(tidy(sum))
}

// tallyTable has a column for the total, and one for each kind.
func tallyTable[K worded](r *Report, title, format string, kinds []K, of func(*Group) map[K]float64) Table {
	columns := []column{{head: "Total", cell: func(g *Group) string { return figure(format, total(of(g), kinds)) }}}
	for _, kind := range kinds {
		cell := func(g *Group) string { return figure(format, entry(of(g), kind)) }
		columns = append(columns, column{head: kind.Title(), cell: cell})
	}
	t := r.groupTable(title, columns...)
	t.Notes = []string{legend(kinds)}
	return t
}

func (r *Report) lossTable() Table {
	t := tallyTable(r, LossesTitle, "%.3f", r.causesShown(), func(g *Group) map[loss.Cause]float64 { return g.Losses })
	t.Notes[0] = "The total is 1 minus the score. " + t.Notes[0]
	return t
}

func (r *Report) wasteTable() Table {
	return tallyTable(r, WasteTitle, "%.2f", loss.Wastes[:], func(g *Group) map[loss.Waste]float64 { return g.Wasted })
}

func (r *Report) lossGapTable() Table {
	t := Table{Title: LossGapTitle, Head: []string{"A", "B", "Total"}, TextColumns: 2, joined: "A against B"}
	t.Notes = []string{"A positive figure is points that A lost and B kept, on the paired scenarios. " +
		"The total is B's score minus A's."}
	causes := r.causesShown()
	for _, cause := range causes {
		t.Head = append(t.Head, cause.Title())
	}
	for _, c := range r.Comparisons {
		row := []string{c.sideA(), c.B, figure("%+.3f", new(tidy(-c.Difference)))}
		for _, cause := range causes {
			row = append(row, figure("%+.3f", entry(c.Losses, cause)))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (r *Report) wasteGapTable() Table {
	t := Table{Title: wasteGapTitle, Head: []string{"A", "B"}, TextColumns: 2, joined: "A against B"}
	t.Notes = []string{"Pairs that do not differ are left out."}
	for _, kind := range loss.Wastes {
		t.Head = append(t.Head, kind.Title())
	}
	for _, c := range r.Comparisons {
		if !slices.ContainsFunc(loss.Wastes[:], func(kind loss.Waste) bool { return c.Wasted[kind] != 0 }) {
			continue
		}
		row := []string{c.sideA(), c.B}
		for _, kind := range loss.Wastes {
			row = append(row, figure("%+.2f", entry(c.Wasted, kind)))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// addTally adds a column for each kind, so that every row has the same ones.
func addTally[K worded](row *csvRow, prefix string, kinds []K, figures map[K]float64) {
	for _, kind := range kinds {
		row.number(prefix+kind.Key(), entry(figures, kind))
	}
}

func (r *csvRow) losses(losses Losses) { addTally(r, "loss_", loss.Causes[:], losses) }

func (r *csvRow) lossesAndWaste(m Metrics) {
	r.losses(m.Losses)
	r.waste(m.Wasted)
}

func (r *csvRow) waste(wasted WastedTurns) { addTally(r, "wasted_", loss.Wastes[:], wasted) }
