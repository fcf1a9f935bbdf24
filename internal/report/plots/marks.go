package plots

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The blues differ in lightness, so no meaning rests on hue.
var (
	black, white = color.Gray{}, color.Gray{Y: 255}
	dark         = color.RGBA{R: 8, G: 48, B: 90, A: 255}
	middle       = color.RGBA{R: 70, G: 135, B: 190, A: 255}
	light        = color.RGBA{R: 170, G: 203, B: 230, A: 255}

	gridLine = draw.LineStyle{Color: color.Gray{Y: 215}, Width: 0.4}
	edgeLine = draw.LineStyle{Color: black, Width: 0.3}
	spanLine = draw.LineStyle{Color: middle, Width: 1.8}
)

// Fill is a shade or a pattern. Fills that follow each other contrast, and they repeat after the last.
type Fill int

// The fills.
const (
	Dark Fill = iota
	Striped
	Medium
	Light
	DarkStriped
	Blank
	Crossed
)

var fills = []struct {
	ground, ink color.Color
	// Each slope adds a set of parallel lines.
	slopes []vg.Length
}{
	Dark:        {ground: dark},
	Striped:     {ground: white, ink: black, slopes: []vg.Length{1}},
	Medium:      {ground: middle},
	Light:       {ground: light},
	DarkStriped: {ground: dark, ink: white, slopes: []vg.Length{-1}},
	Blank:       {ground: white},
	Crossed:     {ground: white, ink: black, slopes: []vg.Length{1, -1}},
}

// Thumbnail fills and outlines the whole canvas.
func (f Fill) Thumbnail(c *draw.Canvas) { f.paint(*c, true) }

func (f Fill) paint(c draw.Canvas, outlined bool) {
	fill := fills[int(f)%len(fills)]
	c.SetColor(fill.ground)
	c.Fill(c.Path())
	const gap = 3
	size := c.Size()
	var hatch vg.Path
	for _, slope := range fill.slopes {
		for y := c.Min.Y - size.X; y < c.Max.Y+size.X; y += gap {
			across := []vg.Point{{X: c.Min.X, Y: y}, {X: c.Max.X, Y: y + slope*size.X}}
			for _, line := range c.ClipLinesY(across) {
				hatch.Move(line[0])
				hatch.Line(line[len(line)-1])
			}
		}
	}
	if len(hatch) > 0 {
		c.SetLineStyle(draw.LineStyle{Color: fill.ink, Width: 0.5})
		c.Stroke(hatch)
	}
	if outlined || fill.ground == white {
		c.SetLineStyle(edgeLine)
		c.Stroke(c.Path())
	}
}

// Share is one part of a stacked bar.
type Share struct {
	Value float64
	Fill  Fill
}

// stack draws shares end to end. box gives the corners of the part between two values.
func stack(c draw.Canvas, shares []Share, outlined bool, box func(from, to float64) vg.Rectangle) {
	var sum float64
	for _, share := range shares {
		if share.Value > 0 {
			c.Rectangle = box(sum, sum+share.Value)
			share.Fill.paint(c, outlined)
			sum += share.Value
		}
	}
}

// Dash is the style of a reference line.
type Dash string

// The dashes.
const (
	Solid  Dash = "solid"
	Dashed Dash = "dashed"
	Dotted Dash = "dotted"
)

func (d Dash) style() draw.LineStyle {
	dashes := map[Dash][]vg.Length{Dashed: {2.6, 1.5}, Dotted: {0.8, 1.1}}
	return draw.LineStyle{Color: black, Width: 0.8, Dashes: dashes[d]}
}

// Thumbnail draws a level line.
func (d Dash) Thumbnail(c *draw.Canvas) {
	c.StrokeLine2(d.style(), c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
}

// Reference is a value that an estimate is read against.
type Reference struct {
	Value float64
	Dash  Dash
}

// Estimate is a marker on its interval. One with no interval is hollow, so that it does not pass for exact.
type Estimate struct {
	Value      float64
	Interval   *[2]float64
	Square     bool
	References []Reference
}

// paint draws each reference from -reach to +reach, at right angles to the interval.
func (e Estimate) paint(c draw.Canvas, at func(float64) vg.Point, reach vg.Point) {
	for _, r := range e.References {
		c.StrokeLines(r.Dash.style(), []vg.Point{at(r.Value).Sub(reach), at(r.Value).Add(reach)})
	}
	var shape draw.GlyphDrawer = draw.CircleGlyph{}
	if e.Square {
		shape = draw.BoxGlyph{}
	}
	if e.Interval != nil {
		c.StrokeLines(spanLine, []vg.Point{at(e.Interval[0]), at(e.Interval[1])})
	}
	c.DrawGlyphNoClip(draw.GlyphStyle{Color: dark, Radius: 2.3, Shape: shape}, at(e.Value))
	if e.Interval == nil {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: white, Radius: 1.5, Shape: shape}, at(e.Value))
	}
}

// Thumbnail draws the marker, and an interval if it has one.
func (e Estimate) Thumbnail(c *draw.Canvas) {
	sample := Estimate{Value: 0.5, Square: e.Square}
	if e.Interval != nil {
		sample.Interval = &[2]float64{0, 1}
	}
	sample.paint(*c, func(x float64) vg.Point { return vg.Point{X: c.X(x), Y: c.Center().Y} }, vg.Point{})
}

// Key says what the marks mean. It can stand alone as a chart.
type Key []Entry

// Entry names a Fill, a Dash or an Estimate.
type Entry struct {
	Name string
	Mark plot.Thumbnailer
}

// layout flows the entries across the width, since the library's legend takes a line for each.
func (k Key) layout(t typesetter, width vg.Length) []block {
	const swatch, gap = 12, 3
	var lines [][]func(draw.Canvas)
	used := width
	for _, entry := range k {
		name := t.clean(entry.Name)
		need := swatch + gap + t.width(name)
		if used+need > width {
			lines, used = append(lines, nil), 0
		}
		left := used
		lines[len(lines)-1] = append(lines[len(lines)-1], func(c draw.Canvas) {
			corner := c.Min.Add(vg.Point{X: left, Y: 2})
			write(c, corner.Add(vg.Point{X: swatch + gap, Y: 1}), name)
			c.Rectangle = vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: swatch, Y: 7})}
			entry.Mark.Thumbnail(&c)
		})
		used += need + 3*gap
	}
	var blocks []block
	for _, line := range lines {
		blocks = append(blocks, block{height: leading + 2, paint: func(c draw.Canvas) {
			for _, paintEntry := range line {
				paintEntry(c)
			}
		}})
	}
	return blocks
}
