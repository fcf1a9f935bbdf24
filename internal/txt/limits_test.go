package txt_test

import (
	"encoding/json"
	"strings"
	"testing"

	kit "userbench/internal/testkit"
	"userbench/internal/txt"
)

func TestJSONLimits(t *testing.T) {
	limits := txt.Limits{Depth: 3, Items: 6}
	kit.Check(t, limits.CheckJSON([]byte(`{"[[[[\"[[[[":[[1,2,3,"\\"]]}`)))
	kit.WantError(t, limits.CheckJSON([]byte("]]]]\n[[[[")), "line 2", "3 levels")
	kit.WantError(t, limits.CheckJSON([]byte("[1,2,3,4,5,6,7]")), "6 items")
}

func TestTOMLLimits(t *testing.T) {
	noise := strings.Repeat("[{.", 100)
	for _, quote := range []string{`"`, `'`, `"""`, `'''`} {
		value := quote + noise + quote
		text := "[[a.b]] # it's " + noise + "\nc = [\n" + value + ",\n" + value + "]\nd = {e = [1.5, " + value + "]}\n"
		kit.Check(t, txt.SettingsLimits.CheckTOML([]byte(text)))
		for bad, want := range map[string]string{
			"f = " + strings.Repeat("[", 9):      "8 levels",
			"f = " + strings.Repeat("{f=", 9):    "8 levels",
			strings.Repeat(`"f".`, 9):            "8 dotted parts",
			"[" + strings.Repeat("f", 201) + "]": "200 bytes",
			"'" + noise + "' = 1":                "200 bytes",
		} {
			kit.WantError(t, txt.SettingsLimits.CheckTOML([]byte(text+bad)), "line 6", want)
		}
	}
	kit.WantError(t, txt.SettingsLimits.CheckTOML([]byte(strings.Repeat("a=1\n", 100_001))), "100000 items")
}

// FuzzLimits checks the depth against encoding/json's tokens.
func FuzzLimits(f *testing.F) {
	for _, seed := range []string{`{"a\\":[["]"]]}`, `[{"\"[[":1}]`, "a = \"\"\"\\", "'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		limits := txt.Limits{Depth: 2, Items: 2 * len(text)}
		if err := limits.CheckTOML([]byte(text)); err != nil {
			kit.WantError(t, err, "line ", "limit")
		}
		if !json.Valid([]byte(text)) {
			return
		}
		decoder, depth, deepest := json.NewDecoder(strings.NewReader(text)), 0, 0
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			switch token {
			case json.Delim('['), json.Delim('{'):
				depth++
			case json.Delim(']'), json.Delim('}'):
				depth--
			}
			deepest = max(deepest, depth)
		}
		if err := limits.CheckJSON([]byte(text)); (err != nil) != (deepest > limits.Depth) {
			t.Errorf("depth %d gave %v", deepest, err)
		}
	})
}
