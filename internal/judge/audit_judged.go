package judge

import (
	"context"
	"fmt"

	"userbench/env"
	"userbench/internal/seeded"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Judged is the result of the rows that need a third-person judge. A kind with no rows is nil.
type Judged struct {
	Pair  *PairResult        `json:"pair,omitempty"`
	Reply *ReplyResult       `json:"reply,omitempty"`
	Usage *transcripts.Usage `json:"judge_usage,omitempty"`
}

// PairResult measures the judge against people's preferences.
type PairResult struct {
	Judge transcripts.Actor `json:"judge"`
	// Total is the sum of Right and the four ways of being wrong.
	Tally
	Opposite   int `json:"opposite"`
	Ties       int `json:"ties"`
	Splits     int `json:"splits"`
	Unreadable int `json:"unreadable"`
	// Neither counts the rows left out because the person preferred neither side. With a tie wrong, they have no right answer.
	Neither int     `json:"neither"`
	Wrong   []Wrong `json:"wrong"`
}

// ReplyResult measures the simulated traveller against reference replies.
type ReplyResult struct {
	Judge    transcripts.Actor   `json:"judge"`
	Total    int                 `json:"total"`
	Measures map[string]*Matches `json:"measures"`
	Rows     []Compared          `json:"rows"`
}

// Matches counts the verdicts on one measure. Rate is the share of the readable ones that are Same.
type Matches struct {
	Same       int      `json:"same"`
	Different  int      `json:"different"`
	Unreadable int      `json:"unreadable"`
	Rate       *float64 `json:"rate"`
}

// Compared is the traveller's reply to a row, and the verdict on each measure.
type Compared struct {
	Line     int               `json:"line"`
	Reply    string            `json:"reply"`
	Verdicts map[string]Choice `json:"verdicts"`
}

// Traveller gives the simulated user as it speaks for a persona, which may be nil.
type Traveller func(*transcripts.Persona) (env.User, error)

// AuditWithModel is Audit for the rows that need a judge.
func AuditWithModel(ctx context.Context, traveller Traveller, judge *Model, rows []Row, concurrency int) (Judged, error) {
	outcomes, compared := make([]Choice, len(rows)), make([]Compared, len(rows))
	err := eachRow(ctx, rows, concurrency, func(ctx context.Context, i int) (err error) {
		if row := rows[i]; row.reply != nil {
			compared[i], err = compareReply(ctx, traveller, judge, row)
		} else if row.pair.Want != Neither {
			outcomes[i], err = judgePair(ctx, judge, row)
		}
		return err
	})
	result := Judged{Usage: judge.Used()}
	if err != nil {
		return result, err
	}
	for i, row := range rows {
		if row.pair != nil {
			if result.Pair == nil {
				result.Pair = &PairResult{Judge: judge.OfPairs(), Wrong: []Wrong{}}
			}
			result.Pair.add(row, outcomes[i])
			continue
		}
		if result.Reply == nil {
			result.Reply = &ReplyResult{Judge: judge.OfReplies(), Measures: map[string]*Matches{}}
		}
		result.Reply.add(compared[i])
	}
	return result, nil
}

func judgePair(ctx context.Context, judge *Model, row Row) (Choice, error) {
	one, err := judge.Prefer(ctx, row.persona, *row.pair.A, *row.pair.B, false)
	if err != nil {
		return "", err
	}
	other, err := judge.Prefer(ctx, row.persona, *row.pair.A, *row.pair.B, true)
	return Agreed(one.Choice, other.Choice), err
}

func compareReply(ctx context.Context, traveller Traveller, judge *Model, row Row) (Compared, error) {
	user, err := traveller(row.persona)
	if err != nil {
		return Compared{}, err
	}
	r := row.reply
	request := env.ReplyRequest{Text: r.Text, Opening: r.Opening, Volunteered: r.Volunteered, Draw: seeded.New("audit", r.Text).Uint64()}
	for _, turn := range r.Turns {
		request.History = append(request.History, env.Exchange{Action: env.Action{Choice: turn.Choice, Content: turn.Text}, Feedback: turn.Reply})
	}
	if p := r.Preference; p != nil {
		request.Preference = &scenarios.Preference{ID: "P1", Aspect: p.Aspect, Category: p.Category, Text: p.Text, Cue: p.Cue}
	}
	reply, err := user.Reply(ctx, request)
	if err != nil {
		return Compared{}, fmt.Errorf("the traveller: %w", err)
	}
	replies := Replies{Persona: row.persona, Before: Conversation{Opening: r.Opening, Turns: r.Turns}, Text: r.Text, Reply: reply, Reference: r.Reference}
	compared := Compared{Line: row.Line, Reply: reply, Verdicts: map[string]Choice{}}
	for _, measure := range Measures {
		verdict, err := judge.Match(ctx, replies, measure)
		if err != nil {
			return Compared{}, err
		}
		compared.Verdicts[measure] = verdict.Choice
	}
	return compared, nil
}

func (p *PairResult) add(row Row, got Choice) {
	want := row.pair.Want
	if want == Neither {
		p.Neither++
		return
	}
	p.Total++
	counts := map[Choice]*int{
		want: &p.Right, want.Swapped(): &p.Opposite, Tie: &p.Ties, Split: &p.Splits, Unreadable: &p.Unreadable,
	}
	*counts[got]++
	if got != want {
		p.Wrong = append(p.Wrong, Wrong{Line: row.Line, Want: string(want), Got: string(got), Text: row.pair.Scenario})
	}
}

func (r *ReplyResult) add(row Compared) {
	r.Total++
	r.Rows = append(r.Rows, row)
	for measure, verdict := range row.Verdicts {
		if r.Measures[measure] == nil {
			r.Measures[measure] = &Matches{}
		}
		m := r.Measures[measure]
		counts := map[Choice]*int{Same: &m.Same, Different: &m.Different, Unreadable: &m.Unreadable}
		*counts[verdict]++
		if readable := m.Same + m.Different; readable > 0 {
			m.Rate = new(float64(m.Same) / float64(readable))
		}
	}
}
