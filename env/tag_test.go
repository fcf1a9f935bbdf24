package env_test

import (
	"testing"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/testkit"
)

func TestContentMayRepeatItsChoicesTag(t *testing.T) {
	game, err := env.New(testkit.Trip(t), env.DefaultSettings(), offline.New())
	testkit.Check(t, err)
	for _, c := range []struct {
		choice            env.Choice
		content, recorded string
		want              env.Outcome
	}{
		{env.Answer, "[answer] H1", "H1", env.Best},
		{env.Answer, " [Answer]h1\n", "h1", env.Best},
		{env.Answer, "[search] H1", "[search] H1", env.Malformed},
		{env.Search, "[search] hotel in Lisbon, May 3-9", "hotel in Lisbon, May 3-9", env.Results},
		{env.Ask, "[action] Do you need a gym at the hotel?", "Do you need a gym at the hotel?", env.Hit},
	} {
		game.Reset(0)
		event, err := game.Step(t.Context(), env.Action{Choice: c.choice, Content: c.content})
		if err != nil || event.Outcome != c.want || event.Content != c.recorded {
			t.Errorf("%q gave %s for %q, %v", c.content, event.Outcome, event.Content, err)
		}
	}
	if event, err := game.Replay(t.Context(), env.Action{Choice: env.Answer, Content: "[answer] H1"}); err != nil || event.Outcome != env.Malformed {
		t.Errorf("a recorded turn was replayed as %s, %v", event.Outcome, err)
	}
}
