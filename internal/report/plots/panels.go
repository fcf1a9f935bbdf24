package plots

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Panels is a chart of small plots, two abreast. Lines for many players on one plot could not be told apart in grey.
type Panels struct {
	Key    Key
	Panels []Panel
	// Note goes under the chart.
	Note string
}

// Panel has stacked columns, or estimates joined by a line. Column or estimate i stands at i on the X axis.
type Panel struct {
	Name      string
	X, Y      Axis
	Columns   [][]Share
	Estimates []Estimate
	// Remark is written across the plot, to say why it is empty.
	Remark string
}

func (p Panels) layout(t typesetter, width vg.Length) []block {
	const gap = 6
	blocks := p.Key.layout(t, width)
	each, height := width, vg.Length(105)
	if len(p.Panels) > 1 {
		each = (width - gap) / 2
	}
	if len(p.Panels) > 4 {
		height = 70
	}
	for pair := range slices.Chunk(p.Panels, 2) {
		var titles []block
		var titleHeight vg.Length
		for _, panel := range pair {
			title := t.paragraph(panel.Name, each)
			titles, titleHeight = append(titles, title), max(titleHeight, title.height)
		}
		blocks = append(blocks, block{height: titleHeight + height + gap, paint: func(c draw.Canvas) {
			for i, panel := range pair {
				c.Max.X = c.Min.X + each
				titles[i].paint(draw.Crop(c, 0, 0, height+gap/2, 0))
				panel.paint(t, draw.Crop(c, 0, 0, 2, -titleHeight-gap+2))
				c.Min.X += each + gap
			}
		}})
	}
	return append(blocks, t.paragraph(p.Note, width))
}

func (p Panel) paint(t typesetter, c draw.Canvas) {
	const yAxisWidth = 32
	p.X.Ticks = thin(t, p.X, c.Size().X-yAxisWidth)
	chart := newPlot(t, p.X, p.Y, true)
	chart.Add(plotterFunc(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i, shares := range p.Columns {
			// Outlines would darken narrow columns.
			stack(c, shares, false, func(from, to float64) vg.Rectangle {
				return vg.Rectangle{Min: at(float64(i)-0.45, from), Max: at(float64(i)+0.45, to)}
			})
		}
		if remark := t.clean(p.Remark); remark != "" {
			write(c, vg.Point{X: c.Center().X - t.width(remark)/2, Y: c.Y(0.15)}, remark)
		}
		var trend []vg.Point
		for i, e := range p.Estimates {
			trend = append(trend, at(float64(i), e.Value))
		}
		c.StrokeLines(draw.LineStyle{Color: middle, Width: 0.7}, trend)
		reach := at(0.5, 0).Sub(at(0, 0))
		for i, e := range p.Estimates {
			e.paint(c, func(y float64) vg.Point { return at(float64(i), y) }, reach)
		}
	}))
	chart.Draw(c)
}

// thin drops each tick whose label would run into the last one kept.
func thin(t typesetter, axis Axis, length vg.Length) (kept []Tick) {
	var edge vg.Length
	for _, tick := range axis.Ticks {
		at, half := length*vg.Length((tick.Value-axis.Min)/(axis.Max-axis.Min)), t.width(t.clean(tick.Label))/2
		if len(kept) == 0 || at-half > edge+2 {
			kept, edge = append(kept, tick), at+half
		}
	}
	return kept
}
