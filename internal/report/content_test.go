package report

import (
	"testing"

	"github.com/tidwall/gjson"
)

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
		same(t, other, hashValue(gjson.Parse(option)) == hashValue(gjson.Parse(other)), equal)
	}
}
