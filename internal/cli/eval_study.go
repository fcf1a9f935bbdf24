package cli

import (
	"fmt"
	"reflect"
	"strings"

	"userbench/internal/setup"
	"userbench/internal/study"
	"userbench/transcripts"
)

// studySetup gives the study's conditions to the configured agent, and refuses a flag that would change them.
func (e *eval) studySetup() (*setup.Setup, error) {
	s, err := e.study(*e.studyDir)
	if err != nil {
		return nil, err
	}
	c := s.Setup.Config
	c.Eval.Limit = 0
	if flag := e.firstDeparture(c); flag != "" {
		return nil, fmt.Errorf("%s would change the study's conditions, and the gap to its people would no longer be fair; leave it out, or run without --study", flag)
	}
	if e.conditions, err = s.Conditions(); err != nil {
		return nil, err
	}
	e.cautionAbout(s)
	return s.Setup, nil
}

// firstDeparture applies the flags to c. One that repeats what the study says is fine.
func (e *eval) firstDeparture(c *setup.Config) string {
	if *e.scenario != "" {
		return "--scenario"
	}
	for _, sweep := range e.sweeps {
		if !strings.HasPrefix(sweep.key, "agent.") {
			return "--sweep " + sweep.key
		}
	}
	conditions := func() []any {
		user := c.User
		user.BaseURL = ""
		return []any{c.Seed, c.Rules, user, c.Scenarios, c.Modes, c.Eval.Limit}
	}
	for _, override := range e.overrides {
		before := conditions()
		if c.Set(override.Key, override.Value) != nil || !reflect.DeepEqual(before, conditions()) {
			if override.Flag == "--set" {
				return "--set " + override.Key
			}
			return override.Flag
		}
	}
	return ""
}

func (e *eval) cautionAbout(s *study.Study) {
	if !e.conditions.Frozen {
		e.warn("nobody has consented yet, so the study is not frozen; if you change its study.toml, run this again")
	}
	if s.Settings.View != transcripts.Blind {
		e.warn(fmt.Sprintf("the study's people have the %s view, which shows more than a model gets; report marks the gap accordingly", s.Settings.View))
	}
}
