package tui

import (
	"testing"

	"userbench/env"
	"userbench/internal/runner"
	kit "userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

func TestReplayShowsTheGridOfEachTurn(t *testing.T) {
	d := tripSetup(t)
	episode := recorded(t, d, "ann")
	view := func(name string, percent int) []transcripts.Dimension {
		return []transcripts.Dimension{{Name: "view", Heard: percent == 100, Choices: []transcripts.Share{{Name: name, Percent: percent}}}}
	}
	for _, grids := range [][]transcripts.Grid{
		{
			{Aspect: scenarios.Hotel, Travellers: 212, Picks: []transcripts.Share{{Name: "H3", Percent: 40}}, Dimensions: view("Ocean", 20)},
			{Aspect: scenarios.Flight, Travellers: 9},
		},
		{{Aspect: scenarios.Hotel, Travellers: 31, Dimensions: view("Ocean", 100)}},
		{{Aspect: "moon"}, {Aspect: scenarios.Hotel, Travellers: -1, Picks: []transcripts.Share{{Name: "H\x1b]0;x\a\n1", Percent: 900}}, Dimensions: view("\x1b[2JSea", -5)}},
	} {
		kit.Check(t, episode.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Ask, Content: "Hello."}, Grid: grids}))
	}
	kit.Check(t, episode.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Ask, Content: "Me now."}, By: transcripts.Actor{Kind: transcripts.Human, Name: "bo"}}))
	log, err := transcripts.Read(episode.Path())
	kit.Check(t, err)

	p := sitDown(t, d, func(a *app) screen { return newReplay(a, "", log, false) })
	p.resize(80, 24)
	p.doesNotSee("Simulated travellers")
	p.press(".").sees("going into turn 1", "▸ Hotel", "212 left", "H3 40%", "20% view: Ocean", "9 left")
	p.press(".").sees("31 left", "●100% view: Ocean", "9 left").doesNotSee("212 left")
	p.press("tab").doesNotSee("Simulated travellers")
	p.press("shift+tab", ".").sees("0 left", "1 100%", "0% view: ").doesNotSee("\x1b]", "\x1b[2J", "moon")
	p.press(".").doesNotSee("Simulated travellers")
}
