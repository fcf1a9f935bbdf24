package scenarios_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	kit "userbench/internal/testkit"
	"userbench/scenarios"
)

func TestFilesPastALimitOrInAnotherEncodingAreRefused(t *testing.T) {
	add := func(members string) string {
		return strings.Replace(kit.TripJSON, `"cost": 540,`, `"cost": 540,`+members, 1)
	}
	unmarked, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(kit.TripJSON)
	kit.Check(t, err)
	for content, want := range map[string]string{
		add(`"a":` + strings.Repeat("[", 101)):               "bad.json:19: brackets nest",
		add(`"a":[` + strings.Repeat("0,", 100_000) + "0],"): "100000 items",
		add(`"a":"` + strings.Repeat("x", 20_000) + `",`):    "an option is over the limit of 20000 characters",
		add("\"a\":\"caf\xe9\","):                            "bad.json:19: this is not UTF-8",
		"\ufeff{\n\"caf\xe9\": {}}":                          "bad.json:2: this is not UTF-8",
		unmarked:                                             "bad.json:1: this is not UTF-8",
		"{" + strings.Repeat(`"a":{},`, 250_001):             "250000 scenarios",
	} {
		_, err := loadFrom(kit.Write(t, t.TempDir(), "bad.json", content), "trip")
		kit.WantError(t, err, want)
	}
}

func TestTextsAndCountsHaveLimits(t *testing.T) {
	longest := strings.Repeat("月", 20_000)
	for want, edit := range map[string]func(*scenarios.Scenario){
		"initial_description": func(s *scenarios.Scenario) { s.Description += "." },
		"paper's messages":    func(s *scenarios.Scenario) { s.Paper = &scenarios.PaperMessages{Opening: longest + "."} },
		"a preference's":      func(s *scenarios.Scenario) { s.Parts[0].Preferences[0].Cue += longest },
		"50 preferences":      func(s *scenarios.Scenario) { s.Parts[0].Preferences = make([]scenarios.Preference, 51) },
		"200 options":         func(s *scenarios.Scenario) { s.Parts[0].Options = make([]scenarios.Option, 201) },
	} {
		trip := kit.Trip(t)
		trip.Description = longest
		kit.Check(t, trip.Validate())
		edit(trip)
		kit.WantError(t, trip.Validate(), want, "over the limit")
	}
}

func TestASplitFileHasLimits(t *testing.T) {
	dir := t.TempDir()
	kit.Write(t, dir, "travelgym_data_22.json", kit.TripJSON)
	writeSplit(t, dir+"/travel22_multiturn/test.parquet", strings.Repeat("x", 20_001), "trip")
	_, err := loadFrom(dir, "trip")
	kit.WantError(t, err, "test.parquet", "row 1", "20000 characters")
}
