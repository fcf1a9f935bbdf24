package scenarios_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"golang.org/x/text/encoding/unicode"

	kit "userbench/internal/testkit"
	"userbench/scenarios"
)

func loadFrom(path, id string) (*scenarios.Scenario, error) {
	suite, err := scenarios.Open(path)
	if err != nil {
		return nil, err
	}
	return suite.Load(id)
}

func listIDs(t *testing.T, path string, selection scenarios.Selection) string {
	t.Helper()
	suite, err := scenarios.Open(path)
	kit.Check(t, err)
	entries, err := suite.List(selection)
	kit.Check(t, err)
	var ids []string
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	return strings.Join(ids, " ")
}

func TestOptionsKeepTheirOrderAndLoseTheirGiveaways(t *testing.T) {
	trip := kit.Trip(t)
	option, _ := trip.Part(scenarios.Flight).Option("F4")
	want := `{"path":["Boston","Lisbon"],"time":[7],"company":["Azores Air & Sea"],"flight_number":["S4220"],"cost":480,` +
		`"service":{"cost_check_bag_total":50,"cost_business_total":null},"legroom":"31 in","id":"F4"}`
	if string(option.Fields) != want || option.Label != scenarios.Wrong || option.Reason != "Giveaway: no wifi." {
		t.Errorf("F4 = %s, %s, %q", option.Fields, option.Label, option.Reason)
	}
	kit.WantText(t, string(trip.Part(scenarios.Hotel).Best().Fields), `"room":[{"type":"King"`)
	if got := trip.Preferences()[2]; got.ID != "P3" || got.Aspect != scenarios.Hotel {
		t.Errorf("third preference = %+v", got)
	}
	if trip.Env != "travel22" || trip.Suite != "custom" || string(trip.Extra["curator"]) != `"tests"` {
		t.Errorf("env %q, suite %q, extra %s", trip.Env, trip.Suite, trip.Extra)
	}
}

func TestFilesAsPeopleSaveThemReadTheSame(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, mark).NewEncoder().String(kit.TripJSON)
		kit.Check(t, err)
		return text
	}
	for name, content := range map[string]string{
		"BOM and CRLF": "\xef\xbb\xbf" + strings.ReplaceAll(kit.TripJSON, "\n", "\r\n"),
		"blank lines":  "\n\n" + strings.ReplaceAll(kit.TripJSON, "\n", "\n\n"),
		"UTF-16 LE":    utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":    utf16(unicode.BigEndian, unicode.UseBOM),
		"letter case":  strings.NewReplacer(`"F1"`, `"f1"`, `"reason"`, `"Reason"`, `"hotel"`, `"Hotel"`).Replace(kit.TripJSON),
	} {
		got, err := loadFrom(kit.Write(t, t.TempDir(), "trip.json", content), "trip")
		kit.Check(t, err)
		if diff := cmp.Diff(kit.Trip(t), got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestBadFilesNameThePlaceAndTheFix(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(kit.TripJSON, from, to, 1) }
	for content, want := range map[string][]string{
		"":                                     {"is empty"},
		"[1]":                                  {"bad.json:1", "from id to scenario"},
		`{"scenario": "x"}`:                    {`"scenario" is not a scenario`},
		`{"trip": {}, "trip": {}}`:             {"used twice"},
		"version https://git-lfs.example":      {"git lfs pull"},
		kit.TripJSON[:900]:                     {"cut short"},
		edit(`"cost": 540,`, `"cost": 540`):    {"bad.json:19", "not valid JSON"},
		edit(`"best_id": "F1"`, `"best_id":0`): {"flight", "best_id"},
		edit(`"id": "F3"`, `"id": "F2"`):       {"two options", "F2"},
		edit(`"id": "F3"`, `"id": "H3"`):       {`"H3" cannot be answered`},
		edit(`"hotel"]`, `"cruise"]`):          {`"cruise"`, "use one of flight"},
		edit(`"hotel"]`, `"restaurant"]`):      {"restaurant", "no block"},
	} {
		_, err := loadFrom(kit.Write(t, t.TempDir(), "bad.json", content), "trip")
		kit.WantError(t, err, want...)
	}
	_, err := scenarios.Open(t.TempDir())
	kit.WantError(t, err, "no travelgym_data_*.json")
}

func TestAFileThatChangesIsNeverReadThroughItsOldIndex(t *testing.T) {
	dir := t.TempDir()
	suite, err := scenarios.Open(kit.Write(t, dir, "trip.json", kit.TripJSON))
	kit.Check(t, err)
	_, err = suite.Load("trip")
	kit.Check(t, err)
	kit.Write(t, dir, "trip.json", "  "+kit.TripJSON)
	_, err = suite.Load("trip")
	kit.WantError(t, err, "changed while it was in use")
}

func TestExportLoadsBackToTheSameGame(t *testing.T) {
	trip := kit.Trip(t)
	var file bytes.Buffer
	kit.Check(t, scenarios.Export(&file, []*scenarios.Scenario{trip}))
	back, err := loadFrom(kit.Write(t, t.TempDir(), "travelgym_data_22.json", file.String()), "trip")
	kit.Check(t, err)
	if diff := cmp.Diff(trip.Parts, back.Parts); diff != "" || back.Opening() != trip.Opening() || back.Extra["curator"] == nil {
		t.Errorf("the export differs:\n%s", diff)
	}
}

func writeSplit(t *testing.T, path, system string, ids ...string) {
	type message struct {
		Content string `parquet:"content"`
		Role    string `parquet:"role"`
	}
	type row struct {
		Prompt []message `parquet:"prompt,list"`
		Reward struct {
			ID string `parquet:"id"`
		} `parquet:"reward_model"`
	}
	rows := make([]row, len(ids))
	for i, id := range ids {
		rows[i].Prompt, rows[i].Reward.ID = []message{{system, "system"}, {"Opening of " + id, "user"}}, id
	}
	kit.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	kit.Check(t, parquet.WriteFile(path, rows))
}

func TestEveryWayIntoACloneFindsItsSplits(t *testing.T) {
	body := strings.TrimSuffix(strings.SplitN(kit.TripJSON, ":", 2)[1], "}\n")
	for _, folder := range []string{"travelgym/data", "gyms/TravelGym/travelgym/data"} {
		clone := t.TempDir()
		file := kit.Write(t, clone, folder+"/travelgym_data_22.json", `{"a":`+body+`,"b":`+body+`,"c":`+body+"}")
		writeSplit(t, filepath.Join(clone, "data/travel22_multiturn_onechoice/test.parquet"), "Pick once.", "b", "absent")
		writeSplit(t, filepath.Join(clone, "data/travel22_multiturn_onechoice/train.parquet"), "Pick once.", "a")
		for _, path := range []string{clone, filepath.Join(clone, "data"), filepath.Dir(file), file} {
			for split, want := range map[string]string{"": "b", "Train": "a", "all": "b a c"} {
				if got := listIDs(t, path, scenarios.Selection{Split: split}); got != want {
					t.Errorf("%s, split %q: %q, want %q", path, split, got, want)
				}
			}
			scenario, err := loadFrom(path, "a")
			kit.Check(t, err)
			if scenario.Opening() != "Opening of a" || scenario.Paper.SingleChoice != "Pick once." {
				t.Errorf("%s: messages = %+v", path, scenario.Paper)
			}
		}
		kit.Write(t, clone, "data/travel22_multiturn/test.parquet", "not parquet")
		_, err := loadFrom(clone, "b")
		kit.WantError(t, err, "test.parquet", "fetch it again")
	}
}

func TestPublishedSamplesAndSplits(t *testing.T) {
	sample := kit.Shared(t, "userbench", "sample")
	whole := listIDs(t, sample, scenarios.Selection{})
	if len(strings.Fields(whole)) != 3 {
		t.Fatalf("sample ids = %q", whole)
	}
	clone := t.TempDir()
	kit.Check(t, os.CopyFS(filepath.Join(clone, "travelgym", "data"), os.DirFS(sample)))
	kit.Check(t, os.CopyFS(filepath.Join(clone, "data"), os.DirFS(kit.Shared(t, "userbench", "splits"))))
	if got := listIDs(t, clone, scenarios.Selection{Split: "train"}); got != whole {
		t.Errorf("train split = %q, want %q", got, whole)
	}
	for id := range strings.FieldsSeq(whole) {
		scenario, err := loadFrom(clone, id)
		kit.Check(t, err)
		paper := scenario.Paper
		if !strings.HasPrefix(scenario.Opening(), scenario.Description) || paper.MultiChoice == "" || paper.SingleChoice == paper.MultiChoice {
			t.Errorf("%s: messages = %+v", id, paper)
		}
		for _, part := range scenario.Parts {
			if len(part.Options) != 18 {
				t.Errorf("%s: %s has %d options", id, part.Aspect, len(part.Options))
			}
		}
	}
}

func FuzzScenarioFile(f *testing.F) {
	f.Add(kit.TripJSON)
	f.Add(`{"trip":{"dimensions":["hotel"],"hotel":{"arguments":{"a":1},"options":{"wrong":[1,[],{"id":null}]}}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		scenario, err := loadFrom(kit.Write(t, t.TempDir(), "f.json", content), "trip")
		if err == nil {
			kit.Check(t, scenarios.Export(&bytes.Buffer{}, []*scenarios.Scenario{scenario}))
		}
	})
}

// BenchmarkOpenOneScenario needs USERBENCH_FULL_DATA to name a clone with the full-size data.
func BenchmarkOpenOneScenario(b *testing.B) {
	python, clone := kit.PythonLoad(b), os.Getenv("USERBENCH_FULL_DATA")
	for b.Loop() {
		suite, err := scenarios.Open(clone)
		kit.Check(b, err)
		for entry, err := range suite.Deal(scenarios.Selection{}) {
			kit.Check(b, err)
			_, err = suite.Load(entry.ID)
			kit.Check(b, err)
			break
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(python)/float64(b.Elapsed())*float64(b.N), "x-faster-than-json.load")
	b.ReportMetric(float64(memory.Sys)/1e6, "MB-reserved")
}
