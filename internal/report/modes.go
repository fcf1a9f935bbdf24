package report

import (
	"cmp"
	"slices"
	"strings"

	"userbench/internal/modes"
	"userbench/transcripts"
)

// noPersona is the slice of an episode without that mode.
const noPersona = "none"

// modesOf is empty for the standard game. Drawn personas are one population, which --by can split.
func modesOf(t *transcripts.Transcript) string {
	var on []string
	if persona := t.Modes.Persona; persona != nil {
		var facets []string
		for _, name := range sortedKeys(persona.Facets) {
			facets = append(facets, name+":"+persona.Facets[name])
		}
		if persona.Drawn {
			facets = []string{"random"}
		}
		on = append(on, "persona("+strings.Join(facets, " ")+")")
	}
	if t.Modes.Experience {
		on = append(on, "experience")
	}
	if t.Modes.History != nil {
		on = append(on, "history")
	}
	if t.Modes.Spec {
		on = append(on, "spec")
	}
	return strings.Join(on, "+")
}

// facetColumns adds a persona's facets to a CSV row, only if the report has that mode.
func (r *Report) facetColumns() func(*csvRow, *Episode) {
	var facets []modes.Facet
	if slices.ContainsFunc(r.Records, func(e *Episode) bool { return e.Persona != nil }) {
		facets = modes.Facets
	}
	return func(row *csvRow, e *Episode) {
		for _, facet := range facets {
			row.text("persona_"+facet.Name, e.valueOf(facet))
		}
	}
}

func facetNamed(name string) (modes.Facet, bool) {
	for _, facet := range modes.Facets {
		if facet.Name == name {
			return facet, true
		}
	}
	return modes.Facet{}, false
}

func (e *Episode) valueOf(facet modes.Facet) string {
	if e.Persona == nil {
		return noPersona
	}
	return facet.Of(e.Persona)
}

// inListOrder sorts a facet's values as its list does, and any from another release first.
func inListOrder(facet modes.Facet) func(a, b string) int {
	values := append(facet.Values(), modes.UnknownFacet, noPersona)
	return func(a, b string) int { return cmp.Or(slices.Index(values, a)-slices.Index(values, b), naturally(a, b)) }
}
