package report

import (
	"fmt"
	"html/template"
	"slices"

	"gonum.org/v1/plot/vg"

	"userbench/internal/report/plots"
	"userbench/internal/txt"
)

// drawing is a chart that is drawn when the template reaches it.
type drawing struct {
	chart   plots.Chart
	width   vg.Length
	Label   string
	details []string
}

// SVG is safe to trust: package plots escapes every text.
func (d drawing) SVG() (template.HTML, error) {
	svg, err := plots.SVG(d.chart, d.width, d.Label, d.details...)
	return template.HTML(svg), err
}

// rowFigure is a chart of rows, with the same rows in words.
type rowFigure struct {
	drawing
	Rows []captionRow
}

type captionRow struct {
	Name, Figure string
	Details      []string
}

func newRowFigure(chart plots.Chart, label string) rowFigure {
	return rowFigure{drawing: drawing{chart: chart, width: plots.Column, Label: label}}
}

func gapFigure(r *Report) (f rowFigure, cautions footnotes) {
	gaps := slices.DeleteFunc(slices.Clone(r.Comparisons), func(c Comparison) bool { return c.Kind != HumanGap })
	f = newRowFigure(gapRows(r, gaps), "Each agent's score minus the humans'")
	for _, c := range gaps {
		facts := fmt.Sprintf("%.3f against %.3f for %s: %s, %s.",
			c.ScoreA, c.ScoreB, r.Groups[c.GroupB].Label, txt.Count(c.Scenarios, "shared scenario"), people(c.People))
		if c.P != nil {
			facts += fmt.Sprintf(" p %s, Holm p %s.", PValue(c.P), PValue(c.PHolm))
		}
		f.Rows = append(f.Rows, captionRow{
			Name: r.Groups[c.GroupA].Name(), Figure: describeEstimate("%+.3f", c.Difference, c.DifferenceCI),
			Details: []string{facts + cautions.cite(c.cautions("the agent", "the humans"))},
		})
	}
	return f, cautions
}

func people(n int) string {
	if n == 1 {
		return "1 person"
	}
	return fmt.Sprintf("%d people", n)
}

func scoreFigure(r *Report) rowFigure {
	groups := withScores(r.Groups)
	f := newRowFigure(scoreRows(groups), scoresLabel)
	for _, g := range groups {
		facts := txt.Count(g.Episodes, "episode")
		if g.People > 0 {
			facts += ", " + people(g.People)
		}
		if floors := g.DescribeFloors(); floors != "" {
			facts += ", " + floors
		}
		row := captionRow{Name: g.Name(), Figure: describeEstimate("%.3f", *g.Score, g.ScoreCI), Details: []string{facts + "."}}
		if g.failures() > 0 && g.ScoreWithFailures != nil {
			row.Details = append(row.Details,
				fmt.Sprintf("%.3f with %d errored or unfinished as zero.", *g.ScoreWithFailures, g.failures()))
		}
		f.Rows = append(f.Rows, row)
	}
	return f
}

// FloorLines has a sentence for each floor that is drawn.
func (p page) FloorLines() (sentences []string) {
	for _, kind := range p.floorsShown() {
		sentences = append(sentences, fmt.Sprintf("The %s line, %s, is %s.", kind.line, kind.name, kind.meaning))
	}
	return sentences
}

const (
	mostPanels = 48
	panelWidth = 2.6 * vg.Inch
)

// gallery is small plots on the same axes. Hidden counts those past mostPanels.
type gallery struct {
	Key    drawing
	Shown  []namedDrawing
	Hidden int
}

type namedDrawing struct {
	drawing
	Name string
}

func newGallery(panels []panel, key plots.Key) gallery {
	g := gallery{Key: drawing{chart: key, width: plots.Column, Label: "Key:"}, Hidden: max(0, len(panels)-mostPanels)}
	for _, entry := range key {
		g.Key.Label += " " + entry.Name + "."
	}
	for _, p := range panels[:len(panels)-g.Hidden] {
		// The caption has the name.
		plot := p.Panel
		plot.Name = ""
		chart := plots.Panels{Panels: []plots.Panel{plot}}
		g.Shown = append(g.Shown,
			namedDrawing{Name: p.Name, drawing: drawing{chart: chart, width: panelWidth, Label: p.summary, details: p.details}})
	}
	return g
}

func foundGallery(r *Report) gallery {
	foundNone := func(p panel) bool { return p.Remark == noneFound }
	return newGallery(slices.DeleteFunc(turnPanels(r, foundPanel), foundNone), foundKey)
}
