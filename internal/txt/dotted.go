package txt

import (
	"encoding/json"
	"strings"
)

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
