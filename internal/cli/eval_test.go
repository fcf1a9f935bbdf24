package cli

import (
	"os"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/setup"
	"userbench/internal/testkit"
	"userbench/scenarios"
)

func configWith(t testing.TB, file string) *setup.Config {
	defaults, err := os.ReadFile("../../config.toml")
	testkit.Check(t, err)
	c, err := setup.LoadConfig(setup.Sources{Defaults: defaults, File: file})
	testkit.Check(t, err)
	return c
}

func TestThePapersConfigNeverFallsBackOnTheBuiltinSuite(t *testing.T) {
	c := configWith(t, "../../docs/paper.toml")
	want := env.DefaultSettings()
	want.MaxSubjects, want.Conversation = 0, false
	if c.Rules != want || c.User.Name != "openai:gpt-4o" || c.Scenarios.Data == "" {
		t.Errorf("got %+v, %+v, %+v", c.Rules, c.User, c.Scenarios)
	}
}

func FuzzShardAndSweep(f *testing.F) {
	for _, seed := range []string{"0/1", " 2 / 3", "-1/2", "max_steps=1,2", "agent.name=a,b", "user.prompts.cue=x", "=,"} {
		f.Add(seed)
	}
	c := configWith(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		var part shard
		if part.Set(text) == nil && (len(part.of(make([]scenarios.Entry, 5))) == 0) != (part.index >= 5) {
			t.Errorf("shard %v of five scenarios", part)
		}
		var swept sweeps
		if swept.Set(text) != nil {
			return
		}
		if points, err := swept.points(setup.New(c)); err == nil && len(points) != strings.Count(text, ",")+1 {
			t.Errorf("%d points", len(points))
		}
		if c.Rules != env.DefaultSettings() {
			t.Error("the sweep changed the config that it started from")
		}
	})
}
