package report

import (
	"fmt"
	"slices"

	"userbench/internal/loss"
	"userbench/internal/report/plots"
)

// lossSection is the page's account of lost points and wasted turns.
type lossSection struct {
	Chart, WasteChart *drawing
	Groups            []groupLosses
	// Tables and WasteTables are taken out of the page's other tables.
	Tables, WasteTables []Table
}

type groupLosses struct {
	Name   string
	Causes []causeLinks
}

// causeLinks leads from one of a group's causes to those of its parts whose conversations are on the page.
type causeLinks struct {
	Cause       loss.Cause
	Lost        float64
	Parts       int
	First, Rest []lostLink
}

// Linked counts the parts that have a link.
func (c causeLinks) Linked() int { return len(c.First) + len(c.Rest) }

type lostLink struct {
	LostPart
	Anchor string
}

// anchor names a turn of the page's nth conversation. Turn 0 is the opening.
func anchor(n, turn int) string { return fmt.Sprintf("e%d-t%d", n, turn) }

func newLossSection(r *Report, sample pageSample) (s lossSection, otherTables []Table) {
	for _, t := range r.Tables() {
		switch t.Title {
		case LossesTitle, LossGapTitle:
			s.Tables = append(s.Tables, t)
		case WasteTitle, wasteGapTitle:
			s.WasteTables = append(s.WasteTables, t)
		default:
			otherTables = append(otherTables, t)
		}
	}
	groups := withScores(r.Groups)
	if len(groups) > 0 {
		s.Chart = &drawing{chart: r.lossRows(groups), width: plots.Column, Label: LossesTitle + ". The table has the figures."}
	}
	for _, g := range groups {
		if causes := linkCauses(g, sample.numbers); len(causes) > 0 {
			s.Groups = append(s.Groups, groupLosses{Name: g.Name(), Causes: causes})
		}
	}
	if groups = slices.DeleteFunc(groups, func(g *Group) bool { return g.Wasted == nil }); len(groups) > 0 {
		s.WasteChart = &drawing{chart: wasteRows(groups), width: plots.Column, Label: WasteTitle + ". The table has the figures."}
	}
	return s, otherTables
}

func linkCauses(g *Group, numbers map[string]int) (causes []causeLinks) {
	const inSight = 3
	for _, cause := range loss.Causes {
		parts := g.LostTo(cause)
		if len(parts) == 0 {
			continue
		}
		var links []lostLink
		for _, part := range parts {
			if n, shown := numbers[part.Episode.Path]; shown {
				links = append(links, lostLink{LostPart: part, Anchor: anchor(n, part.Turn)})
			}
		}
		first := min(inSight, len(links))
		causes = append(causes,
			causeLinks{Cause: cause, Lost: g.Losses[cause], Parts: len(parts), First: links[:first], Rest: links[first:]})
	}
	return causes
}

// Anchor is a turn's id on the page.
func (c conversation) Anchor(turn int) string { return anchor(c.number, turn) }

// LinkedTurns lists the turns that a cause may link to.
func (c conversation) LinkedTurns() (turns []int) {
	for _, aspect := range c.Record.Aspects {
		turns = append(turns, int(aspect.CauseTurn))
	}
	slices.Sort(turns)
	return slices.Compact(turns)
}

// WasteOn names the way that a turn was wasted, if it was.
func (c conversation) WasteOn(turn int) string {
	if turn > len(c.wasted) {
		return ""
	}
	return c.wasted[turn-1].Phrase()
}

// LostOn lists the losses that a turn decided.
func (c conversation) LostOn(turn int) []loss.Part {
	return slices.DeleteFunc(slices.Clone(c.lost), func(p loss.Part) bool { return p.Cause == loss.None || p.Turn != turn })
}
