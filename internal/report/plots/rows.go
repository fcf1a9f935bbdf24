package plots

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Rows is a chart with a named row for each estimate or stacked bar, over one axis.
type Rows struct {
	Axis Axis
	Key  Key
	Rows []Row
	// Note goes under the chart.
	Note string
}

// Row has an Estimate, Shares, or neither if its value is missing.
type Row struct {
	Name string
	// Figure is written at the right.
	Figure   string
	Estimate *Estimate
	Shares   []Share
}

const (
	track      = vg.Length(13)
	axisHeight = vg.Length(23)
)

func (r Rows) layout(t typesetter, width vg.Length) []block {
	const gap = 4
	var left, right vg.Length
	for _, row := range r.Rows {
		left, right = max(left, t.width(t.clean(row.Name))+gap), max(right, t.width(t.clean(row.Figure))+gap)
	}
	// Names that would squeeze the plot go above their rows.
	above := left > 0.38*width
	if above {
		left = margin // A marker at the axis's end needs the room.
	}
	// The vertical axis counts points down from the top.
	names, middles := make([][]string, len(r.Rows)), make([]float64, len(r.Rows))
	var height vg.Length
	for i, row := range r.Rows {
		if names[i] = t.wrap(row.Name, width); above {
			height += vg.Length(len(names[i]))*leading + 1
		}
		middles[i] = -float64(height + track/2)
		height += track
	}
	chart := block{height: gap + height + axisHeight, paint: func(whole draw.Canvas) {
		p := newPlot(t, r.Axis, Axis{Min: -float64(height)}, false)
		p.HideY()
		p.Add(plotterFunc(func(c draw.Canvas, at func(x, y float64) vg.Point) {
			for i, row := range r.Rows {
				onRow := func(x float64) vg.Point { return at(x, middles[i]) }
				baseline := onRow(0).Y - fontSize/3
				figure := t.clean(row.Figure)
				write(c, vg.Point{X: whole.Max.X - t.width(figure), Y: baseline}, figure)
				if above {
					baseline = onRow(0).Y + track/2 + 1
					blank(c, vg.Point{X: whole.Min.X, Y: baseline - 2}, width, len(names[i]))
				}
				write(c, vg.Point{X: whole.Min.X, Y: baseline}, names[i]...)
				row.paint(c, onRow)
			}
		}))
		p.Draw(draw.Crop(whole, left, -right, 0, -gap))
	}}
	return append(r.Key.layout(t, width), chart, t.paragraph(r.Note, width))
}

// blank clears the grid from behind some lines of text.
func blank(c draw.Canvas, corner vg.Point, width vg.Length, lines int) {
	area := vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: width, Y: vg.Length(lines) * leading})}
	c.SetColor(white)
	c.Fill(area.Path())
}

func (row Row) paint(c draw.Canvas, at func(float64) vg.Point) {
	half := vg.Point{Y: track/2 - 2}
	stack(c, row.Shares, true, func(from, to float64) vg.Rectangle {
		return vg.Rectangle{Min: at(from).Sub(half), Max: at(to).Add(half)}
	})
	if row.Estimate != nil {
		// A gap between rows would make a solid line look dashed.
		row.Estimate.paint(c, at, vg.Point{Y: track / 2})
	}
}
