package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/seeded"
	"userbench/scenarios"
	"userbench/transcripts"
)

// AuditResult is how a judge did.
type AuditResult struct {
	Ask    Tally `json:"ask"`
	Search Tally `json:"search"`
	// FalseReveals counts the hits among the questions that should get none.
	FalseReveals FalseReveals `json:"false_reveals"`
	// Confusions counts each pair of wanted and given verdict, the right ones included.
	Confusions []Confusion `json:"confusions"`
	Wrong      []Wrong     `json:"wrong"`
}

// Tally counts the rows of one kind.
type Tally struct {
	Total int `json:"total"`
	Right int `json:"right"`
}

// FalseReveals has no Rate when Total is 0.
type FalseReveals struct {
	Total int      `json:"total"`
	Count int      `json:"count"`
	Rate  *float64 `json:"rate,omitempty"`
}

// Confusion is one cell of a confusion matrix.
type Confusion struct {
	Kind  string `json:"kind"`
	Want  string `json:"want"`
	Got   string `json:"got"`
	Count int    `json:"count"`
}

// Wrong is a row that the judge got wrong.
type Wrong struct {
	Line int    `json:"line"`
	Want string `json:"want"`
	Got  string `json:"got"`
	Text string `json:"text"`
	// Revealed is the text of the preference that a hit gave away.
	Revealed string `json:"revealed,omitempty"`
}

// otherHit is what a row got if it wanted a hit, but not on the preference that was revealed.
const otherHit = "other_hit"

type judgement struct{ got, revealed string }

// Audit judges asks and searches, up to concurrency at a time. It stops at the first error from the judge,
// since a figure with rows missing would mislead.
func Audit(ctx context.Context, user env.User, rows []Row, concurrency int) (AuditResult, error) {
	judgements := make([]judgement, len(rows))
	err := eachRow(ctx, rows, concurrency, func(ctx context.Context, i int) (err error) {
		judgements[i], err = judge(ctx, user, rows[i])
		return err
	})
	if err != nil {
		return AuditResult{}, err
	}
	result := AuditResult{Confusions: []Confusion{}, Wrong: []Wrong{}}
	cells := map[Confusion]int{}
	for i, row := range rows {
		got := judgements[i].got
		cells[Confusion{Kind: row.Kind, Want: row.Want, Got: got}]++
		tally := &result.Ask
		if row.Kind == SearchKind {
			tally = &result.Search
		}
		tally.Total++
		if got == row.Want {
			tally.Right++
		} else {
			wrong := Wrong{Line: row.Line, Want: row.Want, Got: got, Text: row.Text, Revealed: judgements[i].revealed}
			result.Wrong = append(result.Wrong, wrong)
		}
		if row.Kind == AskKind && row.Want != string(env.Hit) {
			result.FalseReveals.Total++
			if got == string(env.Hit) {
				result.FalseReveals.Count++
			}
		}
	}
	if reveals := &result.FalseReveals; reveals.Total > 0 {
		reveals.Rate = new(float64(reveals.Count) / float64(reveals.Total))
	}
	for cell, count := range cells {
		cell.Count = count
		result.Confusions = append(result.Confusions, cell)
	}
	slices.SortFunc(result.Confusions, func(a, b Confusion) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Want, b.Want), cmp.Compare(a.Got, b.Got))
	})
	return result, nil
}

func eachRow(ctx context.Context, rows []Row, concurrency int, do func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(concurrency, 1))
	for i, row := range rows {
		group.Go(func() error {
			if err := groupCtx.Err(); err != nil {
				return err
			}
			if err := do(groupCtx, i); err != nil {
				return fmt.Errorf("line %d could not be judged: %w", row.Line, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// labelOf words a verdict as a row's Want does.
func labelOf(verdict env.Verdict) string {
	if verdict.Outcome == env.Results {
		return string(verdict.Aspect)
	}
	return string(verdict.Outcome)
}

func judge(ctx context.Context, user env.User, row Row) (judgement, error) {
	if row.Kind == SearchKind {
		verdict, err := user.JudgeSearch(ctx, env.SearchRequest{Text: row.Text, Arguments: row.Arguments, Opening: row.Opening, Domain: row.Domain})
		return judgement{got: labelOf(verdict)}, err
	}
	request := env.MessageRequest{Text: row.Text, Aspects: row.Aspects, Focus: row.Focus, Domain: row.Domain}
	request.MaxSubjects = row.MaxSubjects
	for i, p := range row.Preferences {
		request.Hidden = append(request.Hidden, scenarios.Preference{ID: fmt.Sprint("P", i+1), Aspect: p.Aspect, Category: p.Category, Text: p.Text})
	}
	verdict, err := user.JudgeMessage(ctx, request)
	if err != nil || verdict.Outcome != env.Hit {
		return judgement{got: string(verdict.Outcome)}, err
	}
	index := slices.IndexFunc(request.Hidden, func(p scenarios.Preference) bool { return p.ID == verdict.Preference })
	switch {
	case index < 0:
		return judgement{}, fmt.Errorf("the verdict is a hit on %q, which is not one of the row's preferences", verdict.Preference)
	case row.Want == string(env.Hit) && !slices.Contains(row.Accept, index):
		return judgement{got: otherHit, revealed: row.Preferences[index].Text}, nil
	}
	return judgement{got: string(env.Hit), revealed: row.Preferences[index].Text}, nil
}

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
	pairJudge, replyJudge := judge.OfPairs(), judge.OfReplies()
	for i, row := range rows {
		if row.pair != nil {
			result.Pair = cmp.Or(result.Pair, &PairResult{Judge: pairJudge, Wrong: []Wrong{}})
			result.Pair.add(row, outcomes[i])
			continue
		}
		result.Reply = cmp.Or(result.Reply, &ReplyResult{Judge: replyJudge, Measures: map[string]*Matches{}})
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
	request.Domain = row.Domain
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
	before := Conversation{Domain: llm.WordsOf(row.Domain), Opening: r.Opening, Turns: r.Turns}
	replies := Replies{Persona: row.persona, Before: before, Text: r.Text, Reply: reply, Reference: r.Reference}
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
		m := cmp.Or(r.Measures[measure], &Matches{})
		r.Measures[measure] = m
		counts := map[Choice]*int{Same: &m.Same, Different: &m.Different, Unreadable: &m.Unreadable}
		*counts[verdict]++
		if readable := m.Same + m.Different; readable > 0 {
			m.Rate = new(float64(m.Same) / float64(readable))
		}
	}
}
