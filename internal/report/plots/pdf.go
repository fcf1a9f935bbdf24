package plots

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// PDF draws a chart one column wide, with its font embedded. The same chart gives the same bytes.
func PDF(chart Chart) ([]byte, error) {
	blocks := chart.layout(typesetter{spell: true}, Column-2*margin)
	doc := fpdf.NewCustom(&fpdf.InitType{
		UnitStr: "pt", Size: fpdf.SizeType{Wd: Column.Points(), Ht: heightOf(blocks).Points()},
	})
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetCreator(Signature, false)
	// fpdf writes into the font's bytes as it makes the subset.
	doc.AddUTF8FontFromBytes("LiberationSans", "", bytes.Clone(liberationsansregular.TTF))
	doc.SetFont("LiberationSans", "", fontSize.Points())
	doc.AddPage()
	doc.RawWriteStr("0 J") // Square caps would close the gaps in a dashed line.
	paint(pdfCanvas{doc: doc}, blocks)
	var out bytes.Buffer
	err := doc.Output(&out)
	return out.Bytes(), err
}

// pdfCanvas stands in for the library's own, which garbles any text outside ASCII and dates each file.
// PDF's operators have the same origin and units as a canvas.
type pdfCanvas struct{ doc *fpdf.Fpdf }

func (c pdfCanvas) put(operator string, operands ...vg.Length) {
	var line []byte
	for _, operand := range operands {
		line = fmt.Appendf(line, "%.3f ", operand)
	}
	c.doc.RawWriteStr(string(line) + operator)
}

func (c pdfCanvas) Size() (width, height vg.Length) {
	w, h := c.doc.GetPageSize()
	return vg.Length(w), vg.Length(h)
}

func (c pdfCanvas) Push()                        { c.put("q") }
func (c pdfCanvas) Pop()                         { c.put("Q") }
func (c pdfCanvas) SetLineWidth(width vg.Length) { c.put("w", width) }
func (c pdfCanvas) Translate(by vg.Point)        { c.put("cm", 1, 0, 0, 1, by.X, by.Y) }
func (c pdfCanvas) Scale(x, y float64)           { c.put("cm", vg.Length(x), 0, 0, vg.Length(y), 0, 0) }
func (c pdfCanvas) Stroke(path vg.Path)          { c.trace(path, "S") }
func (c pdfCanvas) Fill(path vg.Path)            { c.trace(path, "f") }

func (c pdfCanvas) Rotate(angle float64) {
	sin, cos := vg.Length(math.Sin(angle)), vg.Length(math.Cos(angle))
	c.put("cm", cos, sin, -sin, cos, 0, 0)
}

func (c pdfCanvas) SetLineDash(dashes []vg.Length, offset vg.Length) {
	c.put(fmt.Sprintf("%.3f %.3f d", dashes, offset))
}

func (c pdfCanvas) SetColor(to color.Color) {
	r, g, b, _ := to.RGBA()
	parts := []vg.Length{vg.Length(r) / 0xffff, vg.Length(g) / 0xffff, vg.Length(b) / 0xffff}
	c.put("rg", parts...)
	c.put("RG", parts...)
}

func (c pdfCanvas) FillString(_ font.Face, at vg.Point, text string) {
	_, height := c.Size()
	c.doc.Text(at.X.Points(), (height - at.Y).Points(), text)
}

func (c pdfCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.doc.SetErrorf("a figure cannot hold an image")
}

func (c pdfCanvas) trace(path vg.Path, operator string) {
	const arcSteps = 24
	for _, part := range path {
		switch part.Type {
		case vg.MoveComp:
			c.put("m", part.Pos.X, part.Pos.Y)
		case vg.LineComp:
			c.put("l", part.Pos.X, part.Pos.Y)
		case vg.ArcComp:
			for step := range arcSteps + 1 {
				sin, cos := math.Sincos(part.Start + part.Angle*float64(step)/arcSteps)
				c.put("l", part.Pos.X+part.Radius*vg.Length(cos), part.Pos.Y+part.Radius*vg.Length(sin))
			}
		case vg.CloseComp:
			c.put("h")
		default:
			c.doc.SetErrorf("a figure cannot hold a curve")
		}
	}
	c.put(operator)
}
