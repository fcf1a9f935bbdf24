package setup

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"

	"userbench/env"
	"userbench/internal/testkit"
	"userbench/internal/txt"
)

const marked = "app = 'userbench'\n"

func defaults(t testing.TB) []byte {
	text, err := os.ReadFile("../../config.toml")
	testkit.Check(t, err)
	return text
}

func load(t testing.TB, sources Sources) *Config {
	t.Helper()
	sources.Defaults = defaults(t)
	c, err := LoadConfig(sources)
	testkit.Check(t, err)
	return c
}

func folderWith(t *testing.T, text string) string {
	return filepath.Dir(testkit.Write(t, t.TempDir(), fileName, text))
}

func TestDefaultsAreCompleteAndCommented(t *testing.T) {
	if got := load(t, Sources{}).Rules; got != env.DefaultSettings() {
		t.Errorf("config.toml has %+v, env has %+v", got, env.DefaultSettings())
	}
	text := defaults(t)
	meta, err := toml.Decode(string(text), &map[string]any{})
	testkit.Check(t, err)
	for _, key := range txt.TOMLKeys(Config{}) {
		path := strings.Split(key, ".")
		commented := regexp.MustCompile(`(?m)^` + path[len(path)-1] + ` = .* # \S`).Match(text)
		if !meta.IsDefined(path...) || meta.Type(path...) != "Hash" && !commented {
			t.Errorf("config.toml lacks %s or its comment", key)
		}
	}
}

func TestEachLayerBeatsTheOnesBefore(t *testing.T) {
	user := folderWith(t, "seed = 1\nout = 'runs'\n[rules]\nmax_steps = 1\nstep_penalty = 1\nreward_scale = 9")
	c := load(t, Sources{
		UserDir:   user,
		WorkDir:   folderWith(t, marked+"[rules]\nmax_steps = 2\nstep_penalty = 2\nreward_scale = 2"),
		File:      testkit.Write(t, t.TempDir(), "mine.toml", "[rules]\nmax_steps = 3\nstep_penalty = 3"),
		Overrides: []Override{{Key: "max_steps", Value: "5"}, {Key: "rules.max_steps", Value: "4"}},
	})
	want := load(t, Sources{})
	want.outIsDefault = false
	want.Out, want.Seed, want.Rules.RewardScale, want.Rules.StepPenalty, want.Rules.MaxSteps = filepath.Join(user, "runs"), 1, 2, 3, 4
	if !reflect.DeepEqual(c, want) {
		t.Errorf("got %+v\nwant %+v", c, want)
	}
}

func TestWorkingFolderNeedsTheMarker(t *testing.T) {
	for _, c := range []struct {
		text   string
		seed   int64
		warned bool
	}{
		{marked + "seed = 2", 2, false},
		{"\ufeff# mine\r\nseed = 2\r\nAPP=\"UserBench\"\r\n[rules]\r\n", 2, false},
		{"baseURL = not even TOML", 1, false},
		{"# " + marked + "seed = 2", 1, false},
		{"seed = 2\n[rules]\nmax_steps = 3", 1, true},
		{"[deploy]\n" + marked, 1, true},
		{string(defaults(t)), 1, false},
	} {
		warned := false
		got := load(t, Sources{UserDir: folderWith(t, "seed = 1"), WorkDir: folderWith(t, c.text), Warn: func(string) { warned = true }})
		if got.Seed != c.seed || warned != c.warned {
			t.Errorf("%.50q: seed %d, warned %v", c.text, got.Seed, warned)
		}
	}
}

func TestEncodingsReadAlike(t *testing.T) {
	const text = marked + "[play]\r\nplayer = 'Zoë'\r\n\r\nView = 'BLIND'\r\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	testkit.Check(t, err)
	for _, saved := range []string{text, "\ufeff" + text, utf16} {
		if got := load(t, Sources{WorkDir: folderWith(t, saved)}).Play; got.Player != "Zoë" || got.View != "blind" {
			t.Errorf("%q gives %+v", saved, got)
		}
	}
}

func TestErrorsNameFileKeyAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"[rules]\nmax_step = 3":               "no key rules.max_step; did you mean rules.max_steps?",
		"max_steps = 3":                       "no key max_steps; did you mean rules.max_steps?",
		"play.colour = 1":                     "no key play.colour; remove it, or use one of player, view",
		"rules.max_steps = '3'":               `rules.max_steps is the text "3"; it must be a whole number`,
		"rules.max_steps = 2.5":               "rules.max_steps is 2.5; it must be a whole number",
		"rules.max_steps = 0":                 "rules.max_steps is 0; set it between 1 and 1000",
		"rules.reward_scale = nan":            "rules.reward_scale is NaN; it must be a number",
		"rules.normalize_rewards = 1":         "rules.normalize_rewards is 1; it must be true or false",
		"[[rules]]":                           "rules is a list; it must be a table",
		"play.view = 'all'":                   `play.view is "all"; use blind or tracked or open`,
		"scenarios.envs = 'travel22'":         `scenarios.envs is the text "travel22"; it must be a list`,
		"scenarios.envs = [22]":               "scenarios.envs[1] is 22; it must be text",
		"scenarios.envs = ['easy']":           `scenarios.envs: "easy" is not an env; envs look like`,
		"scenarios.catalog = ['']":            "scenarios.catalog has an empty path; remove it",
		strings.Repeat("a.", 20000) + "a = 1": "over the limit of 8 ",
		"out = ''":                            "out is empty; give it a value",
		`out = "C:\temp\runs"`:                "control character; put a Windows path in 'single' quotes",
		"seed = 1\nSeed = 2":                  "seed is also set as Seed; remove one",
		"seed = 1\n[play]\nview = open":       ":3: play.view is not valid TOML",
		strings.Repeat("#", 1<<20+1):          "over the limit of 1 MiB",
	} {
		path := testkit.Write(t, t.TempDir(), "mine.toml", text)
		_, err := LoadConfig(Sources{Defaults: defaults(t), File: path})
		testkit.WantError(t, err, path, want)
	}
	_, err := LoadConfig(Sources{Defaults: defaults(t), File: "missing.toml"})
	testkit.WantError(t, err, "missing.toml", "check the path")
	_, err = LoadConfig(Sources{Defaults: defaults(t), Overrides: []Override{{"--seed", "seed", "x"}}})
	testkit.WantError(t, err, "--seed: seed is", "whole number")
}

func TestSetTakesTheKeysType(t *testing.T) {
	c, want := load(t, Sources{}), load(t, Sources{})
	for key, value := range map[string]string{
		"max_steps": "30.0", "reward_scale": "2", "one_choice_per_aspect": "False", "normalize_rewards": "1",
		"seed": "9007199254740993", "play.player": "007", "scenarios.envs": `["travel22", travel33]`,
	} {
		testkit.Check(t, c.Set(key, value))
	}
	for _, bad := range [][3]string{{"max_steps", "0", "between"}, {"max_steps", "many", "whole number"}, {"", "1", "KEY=VALUE"}, {"view", "open", "play.view?"}} {
		testkit.WantError(t, c.Set(bad[0], bad[1]), bad[2])
	}
	want.Rules.MaxSteps, want.Rules.RewardScale, want.Rules.OneChoicePerAspect, want.Rules.NormalizeRewards = 30, 2, false, true
	want.Seed, want.Play.Player, want.Scenarios.Envs = 9007199254740993, "007", []string{"travel22", "travel33"}
	if !reflect.DeepEqual(c, want) {
		t.Errorf("got %+v\nwant %+v", c, want)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(string(defaults(f)), "max_steps", "3")
	f.Add("[[rules]]\nx = 1979-05-27", "scenarios.envs", "[travel22]")
	base := load(f, Sources{})
	f.Fuzz(func(t *testing.T, text, key, value string) {
		fromFile, fromFlag := *base, *base
		if err := fromFile.addTOML("name", "dir", []byte(text)); err != nil {
			testkit.WantError(t, err, "name:")
		}
		if err := fromFlag.Set(key, value); err != nil && !reflect.DeepEqual(&fromFlag, base) {
			t.Errorf("%v, yet the config changed", err)
		}
		testkit.Check(t, fromFlag.validate())
	})
}
