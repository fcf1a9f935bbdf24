package txt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// WriteJSON writes a value as one line of JSON. It escapes the controls that encoding/json lets
// through, so the line is safe in a terminal and still decodes to the same text.
func WriteJSON(w io.Writer, value any) error {
	var plain, safe bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range plain.String() {
		if r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := safe.WriteTo(w)
	return err
}

// CheckNothingLost refuses JSON with a field that T lacks, since writing it back from a T would drop that field.
func CheckNothingLost[T any](path string, text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(new(T)); err != nil {
		return fmt.Errorf("%s has an edit that saving would undo (%w); take that out, or change the file by hand", path, err)
	}
	return nil
}

// DottedKeys gives the JSON fields of a value under names such as "rules.max_steps", leaving out nulls.
// The caller has checked that the value holds no number that JSON cannot.
func DottedKeys(value any) map[string]json.RawMessage {
	whole, _ := json.Marshal(value)
	keys := map[string]json.RawMessage{}
	flatten(keys, "", whole)
	return keys
}

func flatten(into map[string]json.RawMessage, key string, value json.RawMessage) {
	var table map[string]json.RawMessage
	if json.Unmarshal(value, &table) != nil {
		into[key] = value
		return
	}
	for name, inner := range table {
		flatten(into, strings.TrimPrefix(key+"."+name, "."), inner)
	}
}
