package transcripts

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"userbench/env"
)

// Sealed returns the turn with its Check filled in. The check catches a slip of the editor;
// it is no signature, since anyone can compute it.
func (t Turn) Sealed() Turn {
	parts := append(make([]string, 0, 8), t.Content, t.Feedback, string(t.By.Kind), t.By.Name)
	if v := t.Verdict; v != nil {
		parts = append(parts, string(v.Outcome), string(v.Aspect), v.Preference)
	}
	words := make([]byte, 0, 8192)
	for _, part := range append(parts, t.Experience.sealed()...) {
		words = append(append(words, part...), 0)
	}
	// JSON replaces each invalid byte, so the digest must see the text as it will be read back.
	if !utf8.Valid(words) {
		words = []byte(string(bytes.Runes(words)))
	}
	sum := sha256.Sum256(words[:len(words)-1])
	t.Check = hex.EncodeToString(sum[:6])
	return t
}

// Verify runs the rules again on the recorded actions and verdicts, and names the first turn that differs.
func (t *Transcript) Verify() error {
	_, err := t.Restore(nil)
	return err
}

// Restore verifies the transcript and returns the game as it stood after the last turn.
// Any further steps go to user.
func (t *Transcript) Restore(user env.User) (*env.Env, error) {
	return t.replay(user, func(Judgement) {})
}

func (t *Transcript) replay(user env.User, judged func(Judgement)) (*env.Env, error) {
	replay := &replayUser{}
	game, err := env.New(t.Scenario, t.Settings, replay)
	if err != nil {
		return nil, err
	}
	game.Reset(t.Seed)
	for _, turn := range t.Turns {
		replay.User = recordedUser{turn.Event, judged}
		event, err := game.Replay(context.Background(), turn.Action)
		if err == nil {
			err = cmp.Or(t.verifyExperience(turn.Experience), compare(turn, event))
		}
		if err != nil {
			return nil, fmt.Errorf("turn %d differs: %w", turn.Turn, err)
		}
	}
	replay.User = user
	if err := t.verifyHistoryAndSpec(); err != nil {
		return nil, err
	}
	switch {
	case t.End == nil:
	case !t.played() && t.End.Forfeit == "":
		return nil, fmt.Errorf("the episode is recorded as over after turn %d, but the rules play on", len(t.Turns))
	case math.Abs(t.End.Score-game.Score()) > tolerance:
		return nil, fmt.Errorf("the score differs: %v is recorded, but the answers add up to %v", t.End.Score, game.Score())
	}
	return game, nil
}

const tolerance = 1e-9

// compare leaves the wording to the check, so that a transcript still verifies after a fixed reply is reworded.
func compare(recorded Turn, ruled env.Event) error {
	if math.Abs(recorded.Reward-ruled.Reward) <= tolerance {
		ruled.Reward = recorded.Reward
	}
	for _, field := range []struct {
		name            string
		recorded, ruled any
	}{
		{"outcome", recorded.Outcome, ruled.Outcome},
		{"verdict", recorded.Verdict != nil, ruled.Verdict != nil},
		{"aspect", recorded.Aspect, ruled.Aspect},
		{"listed", strings.Join(recorded.Listed, " "), strings.Join(ruled.Listed, " ")},
		{"picked", recorded.Picked, ruled.Picked},
		{"revealed", recorded.Revealed, ruled.Revealed},
		{"reward", recorded.Reward, ruled.Reward},
		{"terminated", recorded.Terminated, ruled.Terminated},
		{"truncated", recorded.Truncated, ruled.Truncated},
		{"active", recorded.Active, ruled.Active},
		{"passive", recorded.Passive, ruled.Passive},
	} {
		if field.recorded != field.ruled {
			return fmt.Errorf("%s is recorded as %#v, but the rules give %#v", field.name, field.recorded, field.ruled)
		}
	}
	switch {
	case recorded.Check == recorded.Sealed().Check:
		return nil
	case recorded.Experience != nil:
		return errors.New("its content, verdict, feedback, player or experience was changed after it was recorded")
	}
	return errors.New("its content, verdict, feedback or player was changed after it was recorded")
}

// replayUser lets Restore change who answers without making a new game.
type replayUser struct{ env.User }

// recordedUser repeats what the simulated user said in one turn.
type recordedUser struct {
	event  env.Event
	judged func(Judgement)
}

func (u recordedUser) JudgeSearch(_ context.Context, request env.SearchRequest) (env.Verdict, error) {
	return u.verdict(Judgement{Search: &request})
}

func (u recordedUser) JudgeMessage(_ context.Context, request env.MessageRequest) (env.Verdict, error) {
	verdict, err := u.verdict(Judgement{Message: &request})
	// The restored game must remember the recorded words, since later replies depend on them.
	verdict.Reading = u
	// A recorded cue already ends with any remark on deferred subjects.
	verdict.Deferred = verdict.Deferred && u.event.Revealed == "" && verdict.Outcome != env.Chat
	return verdict, err
}

func (u recordedUser) Reply(context.Context, env.ReplyRequest) (string, error) {
	return u.event.Feedback, nil
}

func (u recordedUser) verdict(j Judgement) (env.Verdict, error) {
	if u.event.Verdict == nil {
		return env.Verdict{}, errors.New("no verdict is recorded")
	}
	j.Turn, j.Verdict = u.event.Turn, *u.event.Verdict
	u.judged(j)
	return j.Verdict, nil
}
