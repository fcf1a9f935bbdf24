package scenarios

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// FuzzIndex checks the bracket counter against encoding/json, with the input cut at every size of chunk.
func FuzzIndex(f *testing.F) {
	for chunk := range uint8(4) {
		f.Add(`{"a\"\\":{"x":"}\\","y":[{"z":"\"{"}]},`+"\n"+strings.Repeat(" ", 20)+`"b":{`+"\n"+strings.Repeat(" ", 16)+`}}`, chunk*7)
	}
	f.Fuzz(func(t *testing.T, text string, chunk uint8) {
		var x indexer
		for part := range slices.Chunk([]byte(text), int(chunk)+1) {
			if x.scan(part) != nil {
				return
			}
		}
		var want map[string]json.RawMessage
		if json.Unmarshal([]byte(text), &want) != nil || strings.ToValidUTF8(text, "") != text {
			return
		}
		got := map[string]string{}
		for _, s := range x.spans {
			got[s.id] = text[s.start:s.end]
		}
		for id, body := range want {
			if got[id] != string(body) {
				t.Errorf("%q = %q, want %q", id, got[id], body)
			}
		}
	})
}

func TestInterleaveKeepsEveryPrefixInProportion(t *testing.T) {
	big, small := slices.Repeat([]Entry{{ID: "a"}}, 6), slices.Repeat([]Entry{{ID: "b"}}, 2)
	var got string
	for _, entry := range interleave([][]Entry{big, nil, small}) {
		got += entry.ID
	}
	if got != "aabaaaba" {
		t.Errorf("order = %s", got)
	}
}
