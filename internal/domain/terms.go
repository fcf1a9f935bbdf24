package domain

import (
	"slices"
	"strings"
)

// Terms are what a scenario carries of its domain, so that its transcript stands alone. None of it is hidden.
type Terms struct {
	Name string `json:"name"`
	// User, Agent and Task are what the two sides and the whole job are called, such as "traveller" and "trip".
	User  string `json:"user"`
	Agent string `json:"agent"`
	Task  string `json:"task"`
	// Budget ends every opening.
	Budget string `json:"budget"`
	// Parts has all of the domain's parts, in its order. Only those of the scenario have their Fields.
	Parts []PartTerms `json:"parts"`

	// Files are the user's own files, by name. They extend the shipped domain Name, unless they hold a domain.toml.
	Files map[string]string `json:"files,omitempty"`
}

// PartTerms describe one kind of part.
type PartTerms struct {
	Name string `json:"name"`
	// Letter starts the ids of its options.
	Letter string `json:"letter"`
	// Need is how an opening asks for it, with its search arguments in braces.
	Need   string       `json:"need"`
	Fields []FieldTerms `json:"fields,omitempty"`
}

// FieldTerms describe one key of an option.
type FieldTerms struct {
	Key     string `json:"key" toml:"key"`
	Kind    Kind   `json:"kind" toml:"kind"`
	Meaning string `json:"meaning" toml:"meaning"`
	// Label heads its column. If it is empty, the key reads well enough.
	Label string `json:"label,omitempty" toml:"label"`
}

// Part returns the part with this name, or nil.
func (t *Terms) Part(name string) *PartTerms {
	if i := slices.IndexFunc(t.Parts, func(p PartTerms) bool { return p.Name == name }); i >= 0 {
		return &t.Parts[i]
	}
	return nil
}

// Names lists the parts in the domain's order.
func (t *Terms) Names() []string {
	return each(t.Parts, func(p PartTerms) string { return p.Name })
}

// ParseID reads text that is exactly one option id, in either letter case, and gives the name of its part.
func (t *Terms) ParseID(text string) (id, part string, ok bool) {
	id = strings.ToUpper(strings.TrimSpace(text))
	if len(id) < 2 || strings.Trim(id[1:], "0123456789") != "" {
		return "", "", false
	}
	for i := range t.Parts {
		if t.Parts[i].Letter == id[:1] {
			return id, t.Parts[i].Name, true
		}
	}
	return "", "", false
}

// For returns the terms that a scenario with these parts needs.
func (t *Terms) For(parts []string) *Terms {
	own := *t
	own.Parts = slices.Clone(t.Parts)
	for i := range own.Parts {
		if !slices.Contains(parts, own.Parts[i].Name) {
			own.Parts[i].Fields = nil
		}
	}
	return &own
}

// Arguments lists what a search for the part must state, in the order of its Need.
func (p *PartTerms) Arguments() []string { return placeholdersIn(p.Need) }

// Words spells a name or a key as it reads in a sentence.
func Words(key string) string { return strings.ReplaceAll(key, "_", " ") }
