package study

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/setup"
	"userbench/scenarios"
)

func TestTheSampleIsStratifiedAndApartFromPractice(t *testing.T) {
	s := newStudy(t, "people.practice = 3")
	p := must(s.plan())
	tiers, ids := map[string]int{}, map[string]bool{}
	for _, scenario := range p.Scenarios {
		tiers[scenarios.Tier(scenario.Env)]++
		ids[scenario.ID] = true
	}
	// The test split has 118 easy, 201 medium and 152 hard scenarios.
	if want := map[string]int{"easy": 6, "medium": 10, "hard": 8}; !maps.Equal(tiers, want) || len(ids) != 24 {
		t.Errorf("got %v, of which %d differ", tiers, len(ids))
	}
	for _, scenario := range p.Practice {
		if ids[scenario.ID] || scenario.Env != "travel22" {
			t.Errorf("practice is on %s", scenario.ID)
		}
	}
	sample := func(settings string) []*scenarios.Scenario { return must(must(rewrite(s, settings)).plan()).Scenarios }
	if !reflect.DeepEqual(p.Scenarios, sample("")) || p.Scenarios[0].ID == sample("seed = 1")[0].ID {
		t.Error("the seed is not what decides the sample")
	}
	whole := must(newStudy(t, "[scenarios]\ncount = 0\nenvs = ['travel2222']").plan())
	if len(whole.Scenarios) != 17 || whole.scenario(whole.Practice[0].ID) != nil {
		t.Errorf("a whole selection gave %d scenarios, and practice on %s", len(whole.Scenarios), whole.Practice[0].ID)
	}
}

func TestTheLocalConfigDecidesNothing(t *testing.T) {
	local := &setup.Config{Seed: 9, User: setup.UserConfig{Name: "openai:x"}, Modes: setup.ModesConfig{Spec: true}, Scenarios: setup.ScenarioConfig{Data: "nowhere"}}
	session, _ := enrol(must(Open(newStudy(t, "").Dir, local)))
	defer func() { check(session.Close()) }()
	if h := open(session).Transcript().Header; h.Seed != 0 || h.Settings != env.DefaultSettings() || h.User.Name != "offline" || h.Modes.Spec || h.View != "blind" {
		t.Errorf("got seed %d, %+v, %v, %+v, %s", h.Seed, h.Settings, h.User, h.Modes, h.View)
	}
}

func TestConsentFreezesWhatAltersResults(t *testing.T) {
	s := newStudy(t, "")
	session, _ := enrol(s)
	check(session.Close())
	for change, was := range map[string]string{
		"seed = 1": "seed = 0", `view = "open"`: `view = "blind"`, "rules.max_steps = 30": "rules.max_steps = 20",
		"people.episodes = 5": "people.episodes = 4", "exclude.min_seconds = 9": "exclude.min_seconds = 0", `user.name = "x:y"`: `user.name = "offline"`,
		`scenarios.envs = ["travel22"]`: "scenarios.envs = []", `scenarios.data = "d"`: `scenarios.data = ""`,
		`text.consent = "ok?"`: `text.consent = "You are invited`, `text.instructions = ""`: `text.instructions = "Please`,
	} {
		_, err := rewrite(s, change)
		wantError(t, err, was, "study init")
	}
	for _, harmless := range []string{string(template), "# hello\nVIEW = ' Blind'\nuser.temperature = 0.0", "title = 'x'\nserver.max_connections = 3\n[people]\nper_scenario = 9\nabandon_minutes = 1"} {
		if _, err := rewrite(s, harmless); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryRuleIsFrozen(t *testing.T) {
	frozen := defaults().design()
	for field := range reflect.TypeFor[env.Settings]().Fields() {
		changed := defaults()
		value := reflect.ValueOf(&changed.Rules).Elem().FieldByIndex(field.Index)
		if value.Kind() == reflect.Bool {
			value.SetBool(!value.Bool())
		} else {
			check(json.Unmarshal([]byte("7"), value.Addr().Interface()))
		}
		if lines := changes(frozen, changed.design()); len(lines) != 1 || !strings.Contains(lines[0], "rules."+field.Tag.Get("toml")) {
			t.Errorf("changing %s gave %q", field.Name, lines)
		}
	}
}

func TestAnEditBeforeConsentIsNotFrozenUnseen(t *testing.T) {
	s := newStudy(t, "")
	session := must(s.SignIn(must(s.Invite(1))[0]))
	defer func() { check(session.Close()) }()
	must(rewrite(s, `text.consent = "other words"`))
	wantError(t, session.Consent(true), "start it again")
	if exists(s.path(frozenFile)) {
		t.Error("it froze")
	}
}

func TestAnotherTravellerOrWordingIsRefused(t *testing.T) {
	for want, age := range map[string]func(*plan){"version old": func(p *plan) { p.Traveller.Version = "old" }, "words the task": func(p *plan) { p.Task = "old" }} {
		s := newStudy(t, "")
		session, _ := enrol(s)
		age(must(s.plan()))
		_, err := session.Play("json", false)
		wantError(t, err, want)
		_, err = s.Conditions()
		wantError(t, err, want)
		check(session.Close())
	}
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	s := newStudy(t, "")
	for text, want := range map[string]string{
		"people.episods = 3": "did you mean people.episodes?", "people.episodes = 25": "nobody plays a scenario twice", "text.consent = ' '": "text.consent is empty",
		"rules.max_steps = 0": "rules.max_steps is 0", "exclude.min_questions = 21": "no episode could count", "user.temperature = nan": "user.temperature",
		"scenarios.count = 500": "only 471 scenarios", "scenarios.data = 'nowhere'": "nowhere", "a" + strings.Repeat(".a", 3000) + " = 1": "over the limit",
	} {
		opened, err := rewrite(s, text)
		if err == nil {
			_, err = opened.Invite(1)
		}
		wantError(t, err, settingsFile, want)
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(template)
	f.Add([]byte("user.temperature = 'none'\nscenarios.envs = ['TRAVEL22']"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text []byte) {
		check(os.WriteFile(filepath.Join(dir, settingsFile), text, privateFile))
		settings, err := readSettings(dir)
		if err != nil {
			return
		}
		var stored map[string]json.RawMessage
		check(json.Unmarshal(must(json.Marshal(settings.design())), &stored))
		if lines := changes(stored, settings.design()); len(lines) > 0 || len(stored) < 20 {
			t.Errorf("settings differ from their own %d frozen keys in %q", len(stored), lines)
		}
	})
}
