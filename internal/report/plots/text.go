package plots

import (
	"fmt"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"userbench/internal/txt"
)

const (
	fontSize = vg.Length(7.5)
	leading  = vg.Length(9)
	// mostLines bounds one name. A longer one loses its middle.
	mostLines = 6
	// mostLetters is more than mostLines can hold.
	mostLetters = 2000
)

func face() font.Face {
	return font.DefaultCache.Lookup(font.Font{Typeface: "Liberation", Variant: "Sans"}, fontSize)
}

func inFont(r rune) bool {
	index, err := face().Face.GlyphIndex(nil, r)
	return err == nil && index != 0
}

// typesetter measures and wraps text.
type typesetter struct {
	// spell writes a character that the font lacks as its code point, for a format that has no other font to use.
	spell bool
}

func (t typesetter) clean(text string) string {
	letters := []rune(txt.Line(text))
	if len(letters) > mostLetters {
		letters = append(letters[:mostLetters/2], letters[len(letters)-mostLetters/2:]...)
	}
	var out strings.Builder
	for _, r := range letters {
		if notXML := r == 0xfffe || r == 0xffff; notXML || t.spell && !inFont(r) {
			fmt.Fprintf(&out, "[U+%04X]", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// width takes no kerning, as the PDF has none, and allows a wide glyph for each that the font lacks.
func (typesetter) width(text string) (width vg.Length) {
	f := face()
	for _, r := range text {
		if inFont(r) {
			width += f.Width(string(r))
		} else {
			width += 1.25 * fontSize
		}
	}
	return width
}

// wrap cleans text and breaks it into lines: at a space if it can, or else after a mark, or else anywhere.
func (t typesetter) wrap(text string, width vg.Length) (lines []string) {
	for rest := t.clean(text); rest != ""; {
		end := t.fitting(rest, width)
		if end < len(rest) {
			if space := strings.LastIndex(rest[:end+1], " "); space > end/3 {
				end = space
			} else if mark := strings.LastIndexAny(rest[:end], "/-_:,=]"); mark > end/3 {
				end = mark + 1
			}
		}
		lines, rest = append(lines, rest[:end]), strings.TrimSpace(rest[end:])
	}
	if len(lines) > mostLines {
		lines = append(append(lines[:mostLines/2], "…"), lines[len(lines)-mostLines/2+1:]...)
	}
	return lines
}

// fitting counts the bytes at the start of text that fit in the width, and takes at least one character.
func (t typesetter) fitting(text string, width vg.Length) int {
	for i, r := range text {
		if width -= t.width(string(r)); width < 0 && i > 0 {
			return i
		}
	}
	return len(text)
}

// write puts lines on the canvas, with the last one's baseline starting at a point.
func write(c draw.Canvas, at vg.Point, lines ...string) {
	c.SetColor(black)
	for i, line := range lines {
		c.FillString(face(), at.Add(vg.Point{Y: vg.Length(len(lines)-1-i) * leading}), line)
	}
}

// paragraph sets text across the width.
func (t typesetter) paragraph(text string, width vg.Length) block {
	lines := t.wrap(text, width)
	return block{height: vg.Length(len(lines)) * leading, paint: func(c draw.Canvas) {
		write(c, c.Min.Add(vg.Point{Y: 1.5}), lines...)
	}}
}
