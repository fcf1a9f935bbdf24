package tui

import (
	"context"
	"testing"

	"userbench/env"
	"userbench/internal/runner"
	kit "userbench/internal/testkit"
	"userbench/transcripts"
)

func TestSparklinesHaveGapsAndKeepTheLatestTurns(t *testing.T) {
	curve := []*int{new(1), nil, new(2), new(3), new(9), new(4), new(5)}
	for width, want := range map[int]string{7: "▁ ▂▄ ▆█", 4: "… ▆█", 1: "…"} {
		if got := sparkline(curve, width); got != want {
			t.Errorf("in %d cells: %q; want %q", width, got, want)
		}
	}
}

func TestASpectatorSeesTheCurvesAndEvidence(t *testing.T) {
	p := replaying(t, tripSetup(t), "../transcripts/fixtures/demo-experience.jsonl", true)
	for _, window := range []size{{80, 24}, {160, 45}} {
		p.resize(window.width, window.height)
		p.sees("Goal 2 ▂▄▂▂▂", "Cognitive 2 ▆▆ ▂▂", "Engagement 1 ▆▆▄▂▁", "Still no flight", "The traveller has left.")
	}
	for width := range 40 {
		p.resize(width*4, width)
		p.screen()
	}
}

func TestAPlayerSeesOnlyThatTheTravellerLeft(t *testing.T) {
	user := runner.User{User: kit.LiteralUser{}}
	user.Rate = func(_ context.Context, _ *transcripts.Transcript, event env.Event) (transcripts.Experience, error) {
		return transcripts.Experience{Evidence: "A grumble.", Progress: new(1), Leaves: event.Turn == 2}, nil
	}
	user.With = func(transcripts.Modes) (runner.User, error) { return user, nil }
	episode, err := runner.Start("", transcripts.Header{
		Scenario: kit.Trip(t), Settings: env.DefaultSettings(), View: transcripts.Open,
		Modes: transcripts.Modes{Experience: true, Persona: &transcripts.Persona{Facets: map[string]string{"age": "65+"}}},
	}, user)
	kit.Check(t, err)
	p := sitDown(t, tripSetup(t), func(a *app) screen { return newSolo(a, episode, false) })
	p.resize(160, 45)
	p.says("Hello there").doesNotSee("grumble", "Engagement", "65+")
	p.says("Are you well?").sees("the traveller left", "Persona: age 65+").doesNotSee("grumble")
	p.press("b").sees("The traveller has left.").doesNotSee("grumble", "Engagement")
}
