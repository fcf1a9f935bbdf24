package transcripts_test

import (
	"context"
	"slices"
	"testing"

	"userbench/env"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

// talker defers part of every message, words its own replies, and keeps the history that it was last shown.
type talker struct {
	testkit.LiteralUser
	history []env.Exchange
}

func (u *talker) JudgeMessage(ctx context.Context, request env.MessageRequest) (env.Verdict, error) {
	u.history = request.History
	verdict, err := u.LiteralUser.JudgeMessage(ctx, request)
	verdict.Reading, verdict.Deferred = u, true
	return verdict, err
}

func (*talker) Reply(_ context.Context, request env.ReplyRequest) (string, error) {
	return "You said " + request.Text + ".", nil
}

func TestARestoredGameRemembersWhatWasSaid(t *testing.T) {
	for _, conversation := range []bool{true, false} {
		log := &transcripts.Transcript{Header: transcripts.Header{Scenario: testkit.Trip(t), Settings: env.DefaultSettings()}}
		log.Settings.Conversation = conversation
		user := &talker{}
		game, err := env.New(log.Scenario, log.Settings, user)
		testkit.Check(t, err)
		var said []env.Exchange
		for _, text := range []string{"P1", "miss", "vague", "miss", "hello"} {
			event, err := game.Step(t.Context(), env.Action{Choice: env.Ask, Content: text})
			testkit.Check(t, err)
			log.Turns = append(log.Turns, transcripts.Turn{Event: event}.Sealed())
			said = append(said, env.Exchange{Action: event.Action, Feedback: event.Feedback})
		}
		game, err = log.Restore(user)
		testkit.Check(t, err)
		_, err = game.Step(t.Context(), env.Action{Choice: env.Ask, Content: "miss"})
		testkit.Check(t, err)
		if !slices.Equal(user.history, said) {
			t.Errorf("with conversation %v, it remembers %q; want %q", conversation, user.history, said)
		}
	}
}
