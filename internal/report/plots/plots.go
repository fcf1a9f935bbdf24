// Package plots draws charts that read in one column of a paper and in greyscale, as SVG or PDF.
// It knows nothing of reports. Every text may come from outside.
package plots

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// Column is the width of one column of a two-column paper.
	Column = 3.25 * vg.Inch
	// tallest leaves room on a page for a caption.
	tallest = 8.25 * vg.Inch
	margin  = vg.Length(2)
)

// Signature is in every file that this package makes.
const Signature = "Figure made by userbench"

// Chart is Rows or Panels.
type Chart interface {
	layout(t typesetter, width vg.Length) []block
}

// block is a strip across a chart. A chart's blocks run from the top down.
type block struct {
	height vg.Length
	paint  func(draw.Canvas)
}

func heightOf(blocks []block) vg.Length {
	height := 2 * margin
	for _, b := range blocks {
		height += b.height
	}
	return height
}

func paint(canvas vg.CanvasSizer, blocks []block) {
	c := draw.New(canvas)
	c.SetColor(white)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -margin, margin, -margin)
	for _, b := range blocks {
		c.Min.Y = c.Max.Y - b.height
		b.paint(c)
		c.Max.Y = c.Min.Y
	}
}

// Pages deals items out to as many charts as it takes for each to fit on a page.
func Pages[T any](items []T, chartOf func([]T) Chart) []Chart {
	fits := func(n int) bool {
		return heightOf(chartOf(items[:n]).layout(typesetter{spell: true}, Column-2*margin)) <= tallest
	}
	var pages []Chart
	for len(items) > 0 {
		n := 1
		for n < len(items) && fits(n+1) {
			n++
		}
		pages, items = append(pages, chartOf(items[:n])), items[n:]
	}
	return pages
}

// Axis runs from Min to Max.
type Axis struct {
	Label    string
	Min, Max float64
	Ticks    []Tick
}

// Tick is a labelled value on an axis.
type Tick = plot.Tick

func (a Axis) apply(to *plot.Axis, t typesetter) {
	to.Min, to.Max, to.Padding = a.Min, a.Max, 0
	to.Label.Text, to.Label.TextStyle.Font, to.Label.Padding = t.clean(a.Label), face().Font, 1
	to.Tick.Label.Font, to.Tick.Length = face().Font, 2
	var ticks plot.ConstantTicks
	for _, tick := range a.Ticks {
		ticks = append(ticks, Tick{Value: tick.Value, Label: t.clean(tick.Label)})
	}
	to.Tick.Marker = ticks
}

// newPlot has grid lines at the ticks of the axis that measures.
func newPlot(t typesetter, x, y Axis, upright bool) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	x.apply(&p.X, t)
	y.apply(&p.Y, t)
	p.X.Tick.Label.YAlign = 1.15 * draw.YTop // Clear of the tick marks.
	grid := &plotter.Grid{Vertical: gridLine}
	if upright {
		grid = &plotter.Grid{Horizontal: gridLine}
	}
	p.Add(grid)
	return p
}

// plotterFunc draws in a plot's data area. at turns data into a place there.
type plotterFunc func(c draw.Canvas, at func(x, y float64) vg.Point)

func (f plotterFunc) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	f(c, func(x, y float64) vg.Point { return vg.Point{X: toX(x), Y: toY(y)} })
}
