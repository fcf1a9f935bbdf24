package transcripts

import (
	"encoding/json"
	"reflect"
	"testing"

	"userbench/internal/txt"
)

func agreesWithTheStandardLibrary[T any](t *testing.T, line []byte) {
	var got, want T
	err, wantErr := unmarshal(line, &got), json.Unmarshal(line, &want)
	if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
		t.Errorf("%q gave %+v, %v; want %+v, %v", line, got, err, want, wantErr)
	}
}

func FuzzUnmarshal(f *testing.F) {
	for _, seed := range []string{
		`{"Turn":1,"x":[1,{"a":"\u00e9\ud83d\ude00"}],"listed":["a"],"reward":1e-1,"verdict":null,"at":"2026-01-02T03:04:05Z"}`,
		`{"version":1,"scenario":{"id":"a","parts":[{"arguments":{"a":"b"},"options":[{"id":"a","fields":{"a": [1,"x"]}}]}]}}`,
		`{"turn":1.5}`, `{"turn":01}`, `{"turn":99999999999999999999}`, `{"x":[1,]}`, `{"x":tru}`, "{\"content\":\"a\tb\"}",
		`{"content":"\ud83d"}`, `{"turn":1} x`, `{"turn":1,"turn":2}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		if line, err := txt.Decode(raw); err == nil {
			agreesWithTheStandardLibrary[Turn](t, line)
			agreesWithTheStandardLibrary[Header](t, line)
		}
	})
}
