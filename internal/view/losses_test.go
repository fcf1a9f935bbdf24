package view_test

import (
	"slices"
	"testing"

	"userbench/internal/loss"
	"userbench/internal/testkit"
	"userbench/internal/view"
)

func TestALossIsWordedWithItsDetail(t *testing.T) {
	trip := testkit.Trip(t)
	trip.Parts[0].Options[3].Reason = "Breaks: " + trip.Parts[0].Preferences[1].Text + "."
	for _, c := range []struct {
		steps []string
		want  string
	}{
		{[]string{"[finish]"}, "never answered (gave up)"},
		{[]string{"[answer] F4"}, "picked an unreal or unlisted option: F4 (never listed)"},
		{[]string{"[answer] F2"}, "F2 fitted, but was not the cheapest: $70 too dear"},
		{[]string{"[search] flight", "[answer] F4"}, "F4 broke a preference that was never revealed: Wifi on the flight"},
		{
			[]string{"[search] flight", "[action] P2", "[answer] F4"},
			"F4 broke a preference whose cue had been given on turn 2: Wifi on the flight",
		},
		{
			[]string{"[search] flight", "[answer] F4", "[action] P2"},
			"F4 broke a preference that was never revealed before the pick: Wifi on the flight (its cue came on turn 3)",
		},
	} {
		s := view.Of(play(t, trip, false, 0, c.steps...).Transcript(), view.Researcher)
		if got := s.Parts[0].Loss.Words(); got != c.want {
			t.Errorf("%q: got %q, want %q", c.steps, got, c.want)
		}
	}
}

func TestEachPickKeepsItsOwnCauseWhenALaterOneMendsIt(t *testing.T) {
	steps := []string{"[search] flight", "[answer] F2", "[answer] F4", "[search] flight", "[answer] F1"}
	s := view.Of(play(t, testkit.Trip(t), false, 0, steps...).Transcript(), view.Researcher)
	var causes []loss.Cause
	for _, turn := range s.Turns {
		if turn.Loss != nil {
			causes = append(causes, turn.Loss.Cause)
		}
	}
	if !slices.Equal(causes, []loss.Cause{loss.NotCheapest, loss.Unrevealed}) || s.Parts[0].Loss != nil {
		t.Errorf("the picks lost to %v, and the part to %+v", causes, s.Parts[0].Loss)
	}
	if s.Turns[3].Waste != loss.RepeatedSearch {
		t.Errorf("the second search is %q", s.Turns[3].Waste.Phrase())
	}
}
