package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"userbench/env"
	"userbench/scenarios"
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
	return summarise(rows, judgements), nil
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
		verdict, err := user.JudgeSearch(ctx, env.SearchRequest{Text: row.Text, Arguments: row.Arguments, Opening: row.Opening})
		return judgement{got: labelOf(verdict)}, err
	}
	request := env.MessageRequest{Text: row.Text, Aspects: row.Aspects, Focus: row.Focus}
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

func summarise(rows []Row, judgements []judgement) AuditResult {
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
	return result
}
