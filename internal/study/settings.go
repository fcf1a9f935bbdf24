package study

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/transcripts"
)

const settingsLimit = 1 << 20

// template is what init writes, and the default of every key.
//
//go:embed study.toml
var template []byte

// Settings mirror study.toml. Their JSON is what gets frozen, so a key that may change later is tagged json:"-".
type Settings struct {
	Title     string           `toml:"title" json:"-"`
	Seed      int64            `toml:"seed" json:"seed"`
	View      transcripts.View `toml:"view" json:"view" oneof:"blind tracked open"`
	Aids      transcripts.Aids `toml:"aids" json:"aids" oneof:"none table full"`
	Scenarios Sample           `toml:"scenarios" json:"scenarios"`
	People    People           `toml:"people" json:"people"`
	Exclude   Exclusions       `toml:"exclude" json:"exclude"`
	Text      Text             `toml:"text" json:"text"`
	User      Traveller        `toml:"user" json:"user"`
	Rules     env.Settings     `toml:"rules" json:"rules"`
	Server    Server           `toml:"server" json:"-"`

	Conditions []Condition `toml:"conditions" json:"conditions,omitempty"`
	Questions  []Question  `toml:"questions" json:"questions,omitempty"`
	Recruiting Recruiting  `toml:"recruiting" json:"-"`

	// condition is the one that Under has applied.
	condition string
}

// Sample says which scenarios to draw from, and how many.
type Sample struct {
	Count   int      `toml:"count" json:"count" range:"0 5000"`
	Domain  string   `toml:"domain" json:"domain" path:"true"`
	Data    string   `toml:"data" json:"data" path:"true"`
	Envs    []string `toml:"envs" json:"envs"`
	Split   string   `toml:"split" json:"split" oneof:"test train all"`
	Catalog []string `toml:"catalog" json:"catalog" path:"true"`
}

// People is what each participant is asked to do.
type People struct {
	Episodes       int  `toml:"episodes" json:"episodes" range:"1 500"`
	Practice       int  `toml:"practice" json:"practice" range:"0 10"`
	AskReason      bool `toml:"ask_reason" json:"ask_reason"`
	PerScenario    int  `toml:"per_scenario" json:"-" range:"1 1000"`
	AbandonMinutes int  `toml:"abandon_minutes" json:"-" range:"1 1000000"`
	// ComprehensionTries is how often the comprehension check may be taken before someone is screened out.
	ComprehensionTries int `toml:"comprehension_tries" json:"comprehension_tries" range:"1 10"`
	// AllowTraining adds TrainingNotice to the consent, and lets people's episodes be exported as training data.
	AllowTraining bool `toml:"allow_training" json:"allow_training"`
}

// Exclusions are the declared reasons to leave a finished episode out of the score.
type Exclusions struct {
	DidNotFinish bool `toml:"did_not_finish" json:"did_not_finish"`
	MinSeconds   int  `toml:"min_seconds" json:"min_seconds" range:"0 86400"`
	MinSearches  int  `toml:"min_searches" json:"min_searches" range:"0 1000"`
	MinQuestions int  `toml:"min_questions" json:"min_questions" range:"0 1000"`
	// These three are off at 0.
	FailedAttention  int `toml:"failed_attention" json:"failed_attention" range:"0 100"`
	PastedCharacters int `toml:"pasted_characters" json:"pasted_characters" range:"0 1000000"`
	AwaySeconds      int `toml:"away_seconds" json:"away_seconds" range:"0 86400"`
}

// Text is the researcher's own words.
type Text struct {
	Consent      string `toml:"consent" json:"consent"`
	Instructions string `toml:"instructions" json:"instructions"`
}

// Traveller is config.User. Prompts and Extra are frozen through the traveller's version and setup, which digest them.
type Traveller struct {
	Name        string         `toml:"name" json:"name"`
	BaseURL     string         `toml:"base_url" json:"-"`
	Temperature any            `toml:"temperature" json:"temperature"`
	MaxTokens   int            `toml:"max_tokens" json:"max_tokens" range:"1 1000000"`
	Reasks      int            `toml:"reasks" json:"reasks" range:"0 10"`
	Protocol    string         `toml:"protocol" json:"protocol" oneof:"lenient paper"`
	Prompts     setup.Prompts  `toml:"prompts" json:"-"`
	Extra       map[string]any `toml:"extra" json:"-"`
}

// Server limits study serve.
type Server struct {
	MaxConnections int `toml:"max_connections" range:"1 100000"`
	IdleMinutes    int `toml:"idle_minutes" range:"1 100000"`
}

func defaults() (s Settings) {
	if err := txt.MergeTOML(&s, settingsFile, "", template); err != nil {
		panic(err)
	}
	return s
}

// templateIn is the template with a domain filled in. A folder gets its full path, since the study is elsewhere.
func templateIn(name string) ([]byte, error) {
	if strings.TrimSpace(name) == "" {
		return template, nil
	}
	d, err := domain.Open(name)
	if err != nil {
		return nil, err
	}
	value := strings.ToLower(strings.TrimSpace(name))
	if !slices.Contains(domain.Shipped(), value) {
		if value, err = filepath.Abs(name); err != nil {
			return nil, err
		}
	}
	quoted, _ := json.Marshal(value) // a string always has JSON, which is TOML too
	text := bytes.ReplaceAll(template, []byte(`"`+domain.Default), []byte(`"`+d.Name))
	return bytes.Replace(text, []byte(`domain = ""`), append([]byte("domain = "), quoted...), 1), nil
}

func readSettings(dir string) (Settings, error) {
	path := filepath.Join(dir, settingsFile)
	text, err := txt.ReadFile(path, settingsLimit)
	if err != nil {
		return Settings{}, err
	}
	s := unstatedIn(dir, text)
	if err := txt.MergeTOML(&s, path, dir, text); err != nil {
		return s, err
	}
	s.Scenarios.Domain = setup.DomainOf(text, s.Scenarios.Domain)
	s.Text = Text{strings.TrimSpace(s.Text.Consent), strings.TrimSpace(s.Text.Instructions)}
	if s.User.Name = strings.TrimSpace(s.User.Name); strings.EqualFold(s.User.Name, "offline") {
		s.User.Name = "offline"
	}
	for i, name := range s.Scenarios.Envs {
		s.Scenarios.Envs[i] = strings.ToLower(strings.TrimSpace(name))
	}
	s.Scenarios.Envs = slices.Compact(slices.Sorted(slices.Values(s.Scenarios.Envs)))
	for i := range s.Conditions {
		s.Conditions[i].tidy()
	}
	if err := s.validate(); err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func (s Settings) validate() error {
	switch {
	case s.Text.Consent == "":
		return errors.New("text.consent is empty; say what people agree to, or leave it out for the default")
	case s.Scenarios.Domain != "" && s.Scenarios.Data != "":
		return errors.New("scenarios.domain and scenarios.data are both set, but data brings its own domain; empty one of them")
	case s.Scenarios.Count > 0 && s.People.Episodes > s.Scenarios.Count:
		return fmt.Errorf("people.episodes is %d and scenarios.count is %d, but nobody plays a scenario twice; lower the first or raise the second", s.People.Episodes, s.Scenarios.Count)
	}
	return cmp.Or(s.validateRules(), s.validateConditions(), s.validateQuestions(), s.Recruiting.validate())
}

func (s Settings) validateRules() error {
	if s.Exclude.MinSearches+s.Exclude.MinQuestions > s.Rules.MaxSteps && s.Rules.MaxSteps > 0 {
		return errors.New("exclude.min_searches and exclude.min_questions add up to more than rules.max_steps, so no episode could count; lower them")
	}
	return s.over(setup.Config{}).ValidateGame()
}

// over returns the local config with all that shapes an episode replaced by the study's.
func (s Settings) over(local setup.Config) *setup.Config {
	local.Seed = s.Seed
	local.Rules = s.Rules
	local.User = setup.UserConfig(s.User)
	local.Modes = setup.ModesConfig{}
	local.Play.View, local.Play.Aids = s.View, s.Aids
	local.SuiteSecret = ""
	local.Scenarios = setup.ScenarioConfig{
		Domain: s.Scenarios.Domain, Data: s.Scenarios.Data, Catalog: s.Scenarios.Catalog,
		Envs: s.Scenarios.Envs, Split: s.Scenarios.Split,
	}
	return &local
}

// design gives each frozen key's value as JSON, which for these values is TOML too.
func (s Settings) design() map[string]json.RawMessage {
	// Only a path's last name is kept, so the data can move and no home folder gets published.
	if s.Scenarios.Data != "" {
		s.Scenarios.Data = filepath.Base(s.Scenarios.Data)
	}
	if s.Scenarios.Domain != "" {
		s.Scenarios.Domain = filepath.Base(s.Scenarios.Domain)
	}
	catalog := []string{}
	for _, path := range s.Scenarios.Catalog {
		catalog = append(catalog, filepath.Base(path))
	}
	s.Scenarios.Catalog, s.Scenarios.Envs = catalog, append([]string{}, s.Scenarios.Envs...)
	return txt.DottedKeys(s)
}

// changes lists the frozen keys that now have another value, each as the line that would restore it.
func changes(frozen, now map[string]json.RawMessage) (lines []string) {
	frozen, now = itemized(frozen), itemized(now)
	// A key that the frozen design lacks was at its default: left out as unset, or added by a later version.
	// A rule that it lacks was off, and the aids were full, whatever the defaults are.
	usual := defaults()
	usual.Rules, usual.Aids = env.Settings{}, transcripts.FullAids
	was := usual.design()
	maps.Copy(was, frozen)
	keys := maps.Clone(now)
	maps.Copy(keys, frozen)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if old := literal(was[key]); old == "" {
			lines = append(lines, "no "+key)
		} else if old != literal(now[key]) {
			lines = append(lines, key+" = "+old)
		}
	}
	return lines
}

// itemized gives each key in a list of tables a name of its own, such as questions[2].text.
func itemized(design map[string]json.RawMessage) map[string]json.RawMessage {
	keys := map[string]json.RawMessage{}
	for key, value := range design {
		var tables []map[string]json.RawMessage
		if json.Unmarshal(value, &tables) != nil || len(tables) == 0 {
			keys[key] = value
			continue
		}
		for i, table := range tables {
			maps.Copy(keys, txt.DottedKeys(map[string]any{fmt.Sprintf("%s[%d]", key, i+1): table}))
		}
	}
	return keys
}

// literal spells a value the same way however its JSON was laid out.
func literal(raw json.RawMessage) string {
	var value any
	var text strings.Builder
	decoder, encoder := json.NewDecoder(strings.NewReader(string(raw))), json.NewEncoder(&text)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	if decoder.Decode(&value) != nil || encoder.Encode(value) != nil {
		return string(raw)
	}
	return strings.TrimSpace(text.String())
}
