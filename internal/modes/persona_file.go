package modes

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"userbench/internal/txt"
	"userbench/transcripts"
)

const sizeLimit = 1 << 20

// ReadPersona reads a TOML file of facets. One that the file leaves out is unknown.
func ReadPersona(path string) (*transcripts.Persona, error) {
	text, err := txt.ReadFile(path, sizeLimit)
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

func parse(path string, text []byte) (*transcripts.Persona, error) {
	if err := txt.SettingsLimits.CheckTOML(text); err != nil {
		return nil, txt.Explain(path, err)
	}
	var table map[string]any
	if err := txt.MergeTOML(&table, path, "", text); err != nil {
		return nil, err
	}
	return PersonaFromTable(path, table)
}

// PersonaFromTable checks facets that have been decoded. path names their place in errors.
func PersonaFromTable(path string, table map[string]any) (*transcripts.Persona, error) {
	if len(table) == 0 {
		return nil, fmt.Errorf(`%s sets no facet; write lines such as feedback = "critical", for any of %s`, path, strings.Join(FacetNames(), ", "))
	}
	p, spellings := &transcripts.Persona{Facets: map[string]string{}}, map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		at := slices.IndexFunc(Facets, func(facet Facet) bool { return facet.Name == folded(key) })
		if at < 0 {
			return nil, fmt.Errorf("%s: there is no facet %.60q; use one of %s, outside any [table]", path, key, strings.Join(FacetNames(), ", "))
		}
		facet := Facets[at]
		if other, twice := spellings[facet.Name]; twice {
			return nil, fmt.Errorf("%s: %s is set twice, as %q and %q; remove one", path, facet.Name, other, key)
		}
		spellings[facet.Name] = key
		given, _ := table[key].(string)
		switch value := folded(given); {
		case slices.Contains(facet.Values(), value):
			p.Facets[facet.Name] = value
		case value != UnknownFacet:
			return nil, fmt.Errorf("%s: %s is %.60q; use one of %s or %s, in quotes", path, facet.Name, fmt.Sprint(table[key]), strings.Join(facet.Values(), ", "), UnknownFacet)
		}
	}
	return p, nil
}

// folded ignores letter case, and how words are joined: "Self employed", "25 – 34".
func folded(text string) string {
	joins := func(r rune) bool { return r == '_' || unicode.IsSpace(r) || unicode.Is(unicode.Dash, r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), joins), "-")
}

// FacetNames lists the facets.
func FacetNames() []string {
	var names []string
	for _, facet := range Facets {
		names = append(names, facet.Name)
	}
	return names
}
