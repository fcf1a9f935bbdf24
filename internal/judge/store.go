package judge

import (
	"encoding/json"
	"strings"

	"userbench/internal/txt"
)

// load reads a review or a comparison. It also returns the text, for txt.CheckNothingLost.
func load[T any](path string, limit int64, parse func(path string, text []byte) (*T, error)) (*T, []byte, error) {
	text, err := txt.ReadFile(path, limit)
	if err != nil {
		return nil, nil, err
	}
	value, err := parse(path, text)
	return value, text, err
}

// saveJSON writes a review or a comparison in a form that people can edit.
func saveJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return txt.ReplaceFile(path, append(text, '\n'), 0o644)
}

// fold lets a label that was typed by hand have any case, and spaces around it.
func fold[T ~string](word T) T { return T(strings.ToLower(strings.TrimSpace(string(word)))) }
