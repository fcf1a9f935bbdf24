package play

import (
	"testing"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

func startWith(t *testing.T, aids transcripts.Aids) *runner.Episode {
	header := transcripts.Header{Scenario: testkit.Trip(t), Settings: env.DefaultSettings(), View: transcripts.Tracked, Aids: aids}
	episode, err := runner.Start("", header, runner.User{User: testkit.LiteralUser{}})
	testkit.Check(t, err)
	return episode
}

func TestAMistakeIsFreeOnlyWithFullAids(t *testing.T) {
	for aids, turns := range map[transcripts.Aids]int{transcripts.NoAids: 1, transcripts.TableAids: 1, transcripts.FullAids: 0} {
		for _, line := range []string{"/answer R1", "/answer F1", "/finish", "F1"} {
			episode := startWith(t, aids)
			NewSeat(episode, SeatOptions{}).Submit(t.Context(), line)
			if got := len(episode.Transcript().Turns); got != turns {
				t.Errorf("with aids %s, %q used %d turns; want %d", aids, line, got, turns)
			}
		}
	}
}

func TestAGuestInAnAgentsSeatHasTheirOwnAids(t *testing.T) {
	seat := NewSeat(startWith(t, ""), SeatOptions{GuestAids: transcripts.FullAids})
	if got := seat.Submit(t.Context(), "/answer R1"); got.Outcome != Refused || got.Snapshot.Aids != transcripts.FullAids {
		t.Errorf("outcome %d with aids %s", got.Outcome, got.Snapshot.Aids)
	}
}
