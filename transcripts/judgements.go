package transcripts

import (
	"context"

	"userbench/env"
)

// Judgement is a recorded verdict, with exactly what the simulated user was asked.
type Judgement struct {
	Turn    int
	Verdict env.Verdict
	// One of these is set.
	Search  *env.SearchRequest
	Message *env.MessageRequest
}

// Judgements verifies the transcript, and lists the turns on which the simulated user gave a verdict.
func (t *Transcript) Judgements() ([]Judgement, error) {
	var all []Judgement
	_, err := t.replay(nil, func(j Judgement) { all = append(all, j) })
	return all, err
}

// Again puts the same request to a simulated user, and reports whether its verdict would change the turn.
func (j Judgement) Again(ctx context.Context, user env.User) (verdict env.Verdict, changed bool, err error) {
	if j.Search != nil {
		verdict, err = user.JudgeSearch(ctx, *j.Search)
	} else {
		verdict, err = user.JudgeMessage(ctx, *j.Message)
	}
	was := j.Verdict
	changed = verdict.Outcome != was.Outcome || verdict.Preference != was.Preference || was.Outcome == env.Results && verdict.Aspect != was.Aspect
	return verdict, changed && err == nil, err
}
