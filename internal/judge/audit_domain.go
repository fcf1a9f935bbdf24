package judge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"userbench/internal/domain"
	"userbench/scenarios"
)

// rowDomain is what it takes to load a domain: a shipped one's name, and any files of the user's own.
type rowDomain struct {
	Name  string            `json:"name"`
	Files map[string]string `json:"files,omitempty"`
}

// MarshalJSON adds the row's domain unless it is the default, so that an exported row is judged as its turn was.
func (r Row) MarshalJSON() ([]byte, error) {
	type fields Row
	written := struct {
		fields
		Domain *rowDomain `json:"domain,omitempty"`
	}{fields: fields(r)}
	if t := r.Domain; t != nil && (t.Name != domain.Default || len(t.Files) > 0) {
		written.Domain = &rowDomain{Name: t.Name, Files: t.Files}
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false) // the caller's encoder decides that
	err := encoder.Encode(written)
	return line.Bytes(), err
}

// domainOf returns the domain that a line carries, or else the given one.
func domainOf(line []byte, given *domain.Terms) (*domain.Terms, error) {
	var row struct{ Domain *rowDomain }
	// Files may use the name for a note of their own, which is ignored like any unknown field.
	if readable := json.Unmarshal(line, &row) == nil; !readable || row.Domain == nil || row.Domain.Name == "" {
		return given, nil
	}
	d, err := (&domain.Terms{Name: fold(row.Domain.Name), Files: row.Domain.Files}).Load()
	if err != nil {
		return nil, fmt.Errorf(`"domain" cannot be loaded: %w`, err)
	}
	return d.Terms, nil
}

func aspectsOf(terms *domain.Terms) []scenarios.Aspect {
	var aspects []scenarios.Aspect
	for _, name := range cmp.Or(terms, domain.DefaultTerms()).Names() {
		aspects = append(aspects, scenarios.Aspect(name))
	}
	return aspects
}
