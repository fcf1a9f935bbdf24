package report

import (
	"strings"

	"userbench/transcripts"
)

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
