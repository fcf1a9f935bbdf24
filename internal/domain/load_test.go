package domain

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func travel(t testing.TB) *Domain {
	t.Helper()
	c, err := Open("")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// A cue may be volunteered, with no question before it to say what it is about.
var aspectWords = map[string]*regexp.Regexp{
	"flight":     regexp.MustCompile(`(?i)fl(y|ight|ew)|plane|air|cabin|landing|take-off|gate|terminal|carrier|connection|feet|clouds|\{value\}`),
	"hotel":      regexp.MustCompile(`(?i)hotel`),
	"apartment":  regexp.MustCompile(`(?i)apartment`),
	"rental_car": regexp.MustCompile(`(?i)\bcars?\b|\brent`),
	"restaurant": regexp.MustCompile(`(?i)restaurant|\beat|meal out`),
}

func TestEveryPreferenceIsComplete(t *testing.T) {
	c := travel(t)
	if len(c.Preferences) < 90 {
		t.Errorf("there are %d preferences, want at least 90", len(c.Preferences))
	}
	for _, p := range c.Preferences {
		cues := slices.Clone(p.Cues)
		for _, own := range p.CuesFor {
			cues = append(cues, own...)
		}
		if slices.Sort(cues); len(slices.Compact(cues)) < 10 {
			t.Errorf("%s has fewer than 10 different cues", p.Key)
		}
		for _, text := range append(cues, p.Question) {
			if !aspectWords[p.Aspect].MatchString(text) {
				t.Errorf("%s: %q does not make its aspect clear", p.Key, text)
			}
		}
	}
}

func TestReadCueKnowsEveryCueAndValue(t *testing.T) {
	c := travel(t)
	c.eachCue(func(cue filledCue) {
		for _, reply := range []string{cue.text, "Since you ask… " + cue.text + " That's all."} {
			if got := c.ReadCue(reply); got != cue.want {
				t.Errorf("%q was read as %+v", reply, got)
			}
		}
		if got := c.ReadCue(cue.text[:len(cue.text)-2]); got != nil {
			t.Errorf("the start of %q was read as %s", cue.text, got.Key)
		}
	})
}

func TestCatalogueCoversThePublishedPreferences(t *testing.T) {
	folder := os.Getenv("USERBENCH_TESTDATA")
	if folder == "" {
		t.Skip("set USERBENCH_TESTDATA to compare the catalogue with the published preferences")
	}
	page, err := os.ReadFile(filepath.Join(folder, "userbench", "FORMAT.md"))
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile(`\| (\w+) \| (\w+) \| (prefer .*) \|`).FindAllStringSubmatch(string(page), -1)
	if len(rows) < 71 {
		t.Fatalf("found only %d published preferences", len(rows))
	}
	for _, row := range rows {
		if p := travel(t).Find(row[1], row[3]); p == nil || p.Category != row[2] || p.Text != row[3] {
			t.Errorf("the catalogue lacks %s", row[0])
		}
	}
}

const sauna = `# A comment.
[[preference]]
key = "hotel.sauna"
category = "amenities"
text = "prefer having sauna"
question = "Would you like a sauna at the hotel?"
rule = "The amenities include Sauna."
check = { field = "amenities", has = "Sauna" }
cues = ["I end each day at a hotel by sweating on a pine bench."]
`

func TestBadCataloguesNameTheFileAndPlace(t *testing.T) {
	const check = `field = "amenities", has = "Sauna"`
	edit := func(old, replacement string) string { return strings.Replace(sauna, old, replacement, 1) }
	for want, text := range map[string]string{
		":1: there are no preferences":             "",
		":4: ":                                     edit(`"amenities"`, `amenities`),
		`:9: "preference.cuez" is not a setting`:   edit("cues", "cuez"),
		`:8: "preference.check.hass" is not`:       edit("has =", "hass ="),
		": line 5 ":                                edit(`"prefer having sauna"`, "5"),
		`:2: preference "boat.sauna": key must be`: edit("hotel.", "boat."),
		`:1: "name" belongs in domain.toml`:        "name = 'mine'" + sauna,
		`for hotel use one of amenities, name`:     edit(check, `field = "tags", has = "Sauna"`),
		`give check.meets`:                         edit(check, `field = "rating", has = "9"`),
		`"9..7" is not a range`:                    edit(check, `field = "rating", meets = "9..7"`),
		`leave a gap`:                              edit(check, `field = "rating", meets = "8..", breaks = "..8"`),
		`check.fee must be`:                        edit(check, `field = "service", has = "cost_sauna_total", fee = [9, 3]`),
		`give both or neither`:                     sauna + `values = ["Dry"]`,
		`does not carry the value`:                 edit(`"Sauna" }`, `"{value}" }`) + `values = ["Dry"]`,
		`nothing fills the braces`:                 edit("pine", "{wood}"),
		`too short`:                                edit("I end each day at a hotel by sweating on a pine bench.", "Hot."),
		`"gym" is not the key of another`:          sauna + `overlaps = ["gym"]`,
		`:11: preference "hotel.sauna": `:          sauna + sauna,
		`hotel.gym has the same text`:              edit("having sauna", "having gym"),
		`also stands for hotel.gym`:                edit("I end each day at a hotel by sweating on a pine bench.", travel(t).Find("hotel", "prefer having gym").Cues[0]),
		`is over the limit of 1 MiB`:               strings.Repeat("#", maxBytes/2+1),
	} {
		path := filepath.Join(t.TempDir(), "mine.toml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open("", path); err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent.toml")} {
		if _, err := Open("", path); err == nil || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%s gave %v", path, err)
		}
	}
}

func extend(text string) (*Domain, error) {
	return load(Default, []file{{name: "mine.toml", path: "mine.toml", text: text, custom: true}})
}

func TestTermsAloneGiveTheDomainBack(t *testing.T) {
	d, err := extend(sauna)
	if err != nil {
		t.Fatal(err)
	}
	stored, _ := json.Marshal(d.Terms)
	var terms Terms
	if err := json.Unmarshal(stored, &terms); err != nil {
		t.Fatal(err)
	}
	recent.loaded = nil
	if again, err := terms.Load(); err != nil || again.Hash != d.Hash || again.Find("hotel", "prefer having sauna") == nil {
		t.Errorf("got another domain, or %v", err)
	}
}

func FuzzDefinition(f *testing.F) {
	shipped, _ := readShipped(Default)
	i := slices.IndexFunc(shipped, func(f file) bool { return f.name == definitionFile })
	f.Add(shipped[i].text)
	f.Fuzz(func(t *testing.T, text string) {
		files := slices.Clone(shipped)
		files[i] = file{name: definitionFile, path: definitionFile, text: text, custom: true}
		d, err := assemble(files)
		if err != nil {
			return
		}
		g, err := NewGenerator(d)
		if err != nil {
			return
		}
		if draft, err := g.Draft("fuzz", []int{2, 2}, true); err == nil && !json.Valid(draft.Parts[0].Correct[0].Fields) {
			t.Errorf("%s is not JSON", draft.Parts[0].Correct[0].Fields)
		}
	})
}

func TestAUserCatalogueLeavesTheBuiltInOneAlone(t *testing.T) {
	c, err := extend(sauna + `overlaps = ["hotel.gym"]`)
	if err != nil {
		t.Fatal(err)
	}
	added := c.Find("hotel", "prefer having sauna")
	if !c.Find("hotel", "prefer having gym").Excludes(added) {
		t.Error("the overlap is not mutual")
	}
	if travel(t).Find("hotel", "prefer having gym").Excludes(added) {
		t.Error("the overlap leaked into the built-in catalogue")
	}
}

func TestTheHashIgnoresHowAccentsAreEncoded(t *testing.T) {
	var hashes []string
	for _, word := range []string{"caf\u00e9", "cafe\u0301", "cafe"} {
		c, err := extend(strings.Replace(sauna, "pine", word, 1))
		if err != nil {
			t.Fatal(err)
		}
		hashes = append(hashes, c.Hash)
	}
	if hashes[0] != hashes[1] || hashes[0] == hashes[2] {
		t.Errorf("the hashes are %v; only the first two should match", hashes)
	}
}

func FuzzCatalogueFile(f *testing.F) {
	f.Add(sauna)
	f.Add(strings.Replace(sauna, `"amenities", has = "Sauna"`, `"rating", meets = "..0.5, 8..9", breaks = "3"`, 1))
	f.Add(`preference = [{ key = "hotel.a", values = ["1..2"], cues_for.x = [] }]`)
	shipped, _ := readShipped(Default)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := assemble(append(slices.Clip(shipped), file{name: "f.toml", path: "f.toml", text: text, custom: true}))
		if err != nil && !strings.Contains(err.Error(), "f.toml") {
			t.Errorf("the error %q does not name the file", err)
		}
	})
}

func FuzzListing(f *testing.F) {
	f.Add(`{"path":["Oslo","Paris","Rome"],"time":[2,1.5,2],"company":["KLM","Delta"],"cost":5,"service":{"cost_business_total":null}}`)
	f.Add(`{"name":"Hilton Rome","room":[{"type":"King","capacity":2}],"cost":[1e99],"rating":8.5,"amenities":["Gym"]}`)
	f.Add(`{"room":"3B2B","reviews":{"5_star":3,"1_star":-1},"seats":4,"insurance":[]}`)
	c := travel(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, aspect := range c.Terms.Names() {
			o := c.ReadListing(aspect, map[string]string{"origin": "Oslo", "destination": "Rome"}, []json.RawMessage{json.RawMessage(text)})[0]
			for _, p := range c.Of(aspect) {
				if want := p.Wants[:1]; o.Fits(want) > want[0].Judge(&o) {
					t.Errorf("%s fits better than it is judged", p.Key)
				}
				if price, known := o.Price(p.Wants[:1]); known && price < -2*largest*len(text) {
					t.Errorf("an unknown figure leaked into the price %d", price)
				}
				c.Interpret(p, text)
			}
		}
	})
}

func BenchmarkReadCue(b *testing.B) {
	c := travel(b)
	reply := "Oh, before I forget. " + c.Preferences[0].Cues[0]
	for b.Loop() {
		c.ReadCue(reply)
	}
}

func BenchmarkParseBuiltIn(b *testing.B) {
	shipped, _ := readShipped(Default)
	for b.Loop() {
		if _, err := assemble(shipped); err != nil {
			b.Fatal(err)
		}
	}
}
