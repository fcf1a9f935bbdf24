package scenarios

import (
	"testing"
)

func withOption(fields string) *Scenario {
	return &Scenario{ID: "a", Description: "A trip.", Parts: []Part{{
		Aspect:      Flight,
		Arguments:   map[string]string{"origin": "Köln", "destination": "Oslo"},
		Preferences: []Preference{{ID: "P1", Aspect: Flight, Category: "stops", Text: "Direct.", Cue: "I hate waiting."}},
		Options:     []Option{{ID: "F1", Label: Best, Fields: []byte(fields)}},
	}}}
}

func TestStoredDigestsDoNotChange(t *testing.T) {
	s := withOption(`{"cost":540,"path":["Köln","Oslo"]}`)
	if got := s.Digest() + " " + s.SecretsDigest(); got != "4da1a79074b81a88 2a34c3cd7b619e2d" {
		t.Errorf("the digests are %s", got)
	}
}

func TestOptionsAreTheSameByValue(t *testing.T) {
	const option = `{"path":["Köln","Oslo"],"cost":540,"bag":40,"fees":{"wifi":null}}`
	for other, equal := range map[string]bool{
		`{ "fees": {"wifi": null}, "cost": 5.4e2, "bag": 40.0, "path": ["K\u00f6ln", "Oslo"] }`: true,
		`{"path":["Oslo","Köln"],"cost":540,"bag":40,"fees":{"wifi":null}}`:                     false,
		`{"path":["Köln","Oslo"],"cost":40,"bag":540,"fees":{"wifi":null}}`:                     false,
		`{"path":["Köln","Oslo"],"cost":541,"bag":40,"fees":{"wifi":null}}`:                     false,
		`{"path":["Köln","Oslo"],"cost":540,"bag":40,"fees":{"wifi":0}}`:                        false,
		`{"path":["Köln","Oslo"],"cost":540,"bag":40,"fees":{}}`:                                false,
	} {
		if got := withOption(option).Same(withOption(other)); got != equal {
			t.Errorf("%s: same is %t, want %t", other, got, equal)
		}
	}
}
