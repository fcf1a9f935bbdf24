package txt

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// CheckNothingLost refuses JSON with a field that T lacks, since writing it back from a T would drop that field.
func CheckNothingLost[T any](path string, text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(new(T)); err != nil {
		return fmt.Errorf("%s has an edit that saving would undo (%w); take that out, or change the file by hand", path, err)
	}
	return nil
}
