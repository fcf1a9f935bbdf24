package txt

import (
	"bytes"
	"fmt"
	"regexp"
)

// Limits bound the shape of a text before a parser sees it. Size alone does not: parsers recurse
// into brackets, and two bytes of a list can become a struct of hundreds.
type Limits struct {
	// Depth is how deep brackets may nest.
	Depth int
	// Items is how many commas and opening brackets there may be outside strings.
	Items int
}

// DocumentLimits suits one scenario, audit row, review or comparison, and SettingsLimits a TOML file.
var (
	DocumentLimits = Limits{Depth: 100, Items: 100_000}
	SettingsLimits = Limits{Depth: 8, Items: 100_000}
)

// gauge measures a text against its limits.
type gauge struct {
	Limits
	depth, items int
}

func (g *gauge) add(mark byte) error {
	switch mark {
	case '[', '{':
		g.depth++
		g.items++
	case ']', '}':
		g.depth = max(g.depth-1, 0)
	default:
		g.items++
	}
	switch {
	case g.depth > g.Depth:
		return fmt.Errorf("brackets nest past the limit of %d levels; check that it is the right file", g.Depth)
	case g.items > g.Items:
		return fmt.Errorf("it is over the limit of %d items; check that it is the right file", g.Items)
	}
	return nil
}

// CheckJSON returns a *LineError if JSON or JSON Lines is past the limits. Syntax is left to the parser.
func (l Limits) CheckJSON(text []byte) error {
	// Counting is far quicker than scanning, and clears nearly every file.
	if len(text) <= l.Items && bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) <= l.Depth {
		return nil
	}
	g := gauge{Limits: l}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"' && text[i] != '\n'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '[', '{', ']', '}', ',':
			if err := g.add(text[i]); err != nil {
				return faultAfter(text[:i], err)
			}
		}
	}
	return nil
}

// The TOML parser copies a table's whole name for each key in it.
const (
	keyBytes = 200
	keyParts = 8
)

// tomlText matches a string or a comment, closed or not.
var tomlText = regexp.MustCompile(`^(?:(?s:"""(?:\\.?|[^\\])*?(?:"{3,5}|$)|'''.*?(?:'{3,5}|$))|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#.*)`)

// CheckTOML is CheckJSON for TOML. It also limits the length of keys, and counts each as an item.
func (l Limits) CheckTOML(text []byte) error {
	g := gauge{Limits: l}
	start, dots, inValue := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '"', '\'', '#':
			i += len(tomlText.Find(text[i:])) - 1
		case '.':
			dots++
		case '\n':
			start, dots, inValue = i+1, 0, inValue && g.depth > 0
		case '[', '{', ']', '}', ',', '=':
			err := g.add(c)
			endsKey := c == '=' || c == ']' && !inValue
			if endsKey && len(bytes.TrimSpace(text[start:i])) > keyBytes {
				err = fmt.Errorf("a key is over the limit of %d bytes; shorten it", keyBytes)
			}
			if err != nil {
				return faultAfter(text[:i], err)
			}
			start, dots, inValue = i+1, 0, inValue || c == '='
		}
		if dots >= keyParts {
			return faultAfter(text[:i], fmt.Errorf("a key is over the limit of %d dotted parts; put text in quotes", keyParts))
		}
	}
	return nil
}
