package play

import (
	"sync"
	"testing"

	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/transcripts"
)

func TestASeatSaysWhatBecameOfEachLine(t *testing.T) {
	seat := NewSeat(start(t), SeatOptions{})
	for _, c := range []struct {
		line  string
		want  Outcome
		turns int
	}{
		{"/nonsense", Invalid, 0}, {"/answer R1", Refused, 0}, {"/tracker", Requested, 0}, {"/note hotel gym", Saved, 0},
		{"fail", Failed, 0}, {"P1", Played, 1}, {"/finish", Doubted, 1}, {"/finish", Played, 2}, {"P2", Invalid, 2},
	} {
		if got := seat.Submit(t.Context(), c.line); got.Outcome != c.want || len(got.Snapshot.Turns) != c.turns || got.Snapshot.Labelled {
			t.Errorf("%q: outcome %d after %d turns: %v", c.line, got.Outcome, len(got.Snapshot.Turns), got.Err)
		}
	}
	if d := seat.Debrief(); d.Found != 1 || d.Total != 4 {
		t.Errorf("the debrief has %d of %d found", d.Found, d.Total)
	}
}

func TestAnAnswerSentManyTimesAtOnceUsesOneTurn(t *testing.T) {
	episode := start(t)
	seat := NewSeat(episode, SeatOptions{})
	testkit.Check(t, seat.Submit(t.Context(), "/search flight").Err)
	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() { seat.Submit(t.Context(), "/answer F2") })
	}
	senders.Wait()
	wantTurns(t, episode, 2)
}

func TestAParticipantsSeatIsAnonymousAndHasNoDebrief(t *testing.T) {
	episode := start(t)
	testkit.Check(t, episode.Exclude("practice"))
	seat := NewSeat(episode, SeatOptions{Audience: view.Participant(transcripts.Tracked), Piped: true})
	s := seat.Submit(t.Context(), "/finish").Snapshot
	if !s.Done || s.ScenarioID != "" || s.Excluded != "" || s.Labelled || seat.Debrief() != nil {
		t.Errorf("the participant sees %+v", s)
	}
}
