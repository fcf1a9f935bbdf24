package plots

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// No text can match, since the library escapes its quotes.
var styleAttribute = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`style="[^"]*"`) })

// SVG draws a chart as an element that can stand in a file or in a page. The label is its text alternative,
// and the details, if any, show under the pointer.
func SVG(chart Chart, width vg.Length, label string, details ...string) (string, error) {
	t := typesetter{}
	blocks := chart.layout(t, width-2*margin)
	canvas := vgsvg.New(width, heightOf(blocks))
	paint(canvas, blocks)
	var drawn strings.Builder
	if _, err := canvas.WriteTo(&drawn); err != nil {
		return "", err
	}
	_, element, _ := strings.Cut(strings.ReplaceAll(drawn.String(), "\n\t", " "), "<svg ")
	attributes, body, _ := strings.Cut(styleAttribute().ReplaceAllStringFunc(element, asAttributes), ">")
	title := []string{t.clean(label)}
	for _, line := range details {
		title = append(title, t.clean(line))
	}
	return fmt.Sprintf(`<svg role="img" aria-label="%s" font-family="%s" %s><!-- %s --><title>%s</title>%s`,
		html.EscapeString(title[0]), "Liberation Sans, Arial, Helvetica, sans-serif", attributes, Signature,
		html.EscapeString(strings.Join(title, "\n")), body), nil
}

// asAttributes rewrites a style attribute, which a page's content security policy would refuse.
func asAttributes(style string) string {
	var attributes []string
	for rule := range strings.SplitSeq(strings.Trim(strings.TrimPrefix(style, "style="), `"`), ";") {
		name, value, found := strings.Cut(rule, ":")
		if inherited := strings.HasPrefix(name, "font-") && name != "font-size"; found && !inherited {
			attributes = append(attributes, name+`="`+value+`"`)
		}
	}
	return strings.Join(attributes, " ")
}
