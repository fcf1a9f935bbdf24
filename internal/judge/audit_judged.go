package judge

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"userbench/env"
	"userbench/internal/seeded"
	"userbench/internal/txt"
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

// AuditWithModel is Run for the rows that need a judge.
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
	compared := Compared{row.Line, reply, map[string]Choice{}}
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
	*map[Choice]*int{want: &p.Right, want.Swapped(): &p.Opposite, Tie: &p.Ties, Split: &p.Splits, Unreadable: &p.Unreadable}[got]++
	if got != want {
		p.Wrong = append(p.Wrong, Wrong{Line: row.Line, Want: string(want), Got: string(got), Text: row.pair.Scenario})
	}
}

func (r *ReplyResult) add(row Compared) {
	r.Total, r.Rows = r.Total+1, append(r.Rows, row)
	for measure, verdict := range row.Verdicts {
		if r.Measures[measure] == nil {
			r.Measures[measure] = &Matches{}
		}
		m := r.Measures[measure]
		*map[Choice]*int{Same: &m.Same, Different: &m.Different, Unreadable: &m.Unreadable}[verdict]++
		if readable := m.Same + m.Different; readable > 0 {
			m.Rate = new(float64(m.Same) / float64(readable))
		}
	}
}

// WriteTable prints each kind that has rows, as plain text.
func (j Judged) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	judgedBy := func(judge transcripts.Actor) {
		fmt.Fprintf(table, "\nJudged by %s (prompt %s, %s)\n", txt.Line(judge.Name), judge.Version, judge.Setup)
	}
	if p := j.Pair; p != nil {
		fmt.Fprintf(table, "Pairs right\t%d of %d\t%s\n", p.Right, p.Total, share(p.Right, p.Total))
		fmt.Fprintf(table, "Wrong: the other side\t%d\nWrong: a tie\t%d\nWrong: the orders disagree\t%d\nWrong: unreadable\t%d\n", p.Opposite, p.Ties, p.Splits, p.Unreadable)
		fmt.Fprintf(table, "Left out: labelled neither\t%d\n", p.Neither)
		if len(p.Wrong) > 0 {
			fmt.Fprint(table, "\nLine\tWant\tGot\tScenario\n")
		}
		for _, wrong := range p.Wrong {
			fmt.Fprintf(table, "%d\t%s\t%s\t%s\n", wrong.Line, wrong.Want, wrong.Got, excerpt(wrong.Text))
		}
		judgedBy(p.Judge)
	}
	if r := j.Reply; r != nil {
		if j.Pair != nil {
			fmt.Fprintln(table)
		}
		r.write(table)
		judgedBy(r.Judge)
	}
	return table.Flush()
}

func (r *ReplyResult) write(table io.Writer) {
	fmt.Fprint(table, "Replies against references\tSame\tDifferent\tUnreadable\tSame, of the readable\n")
	for _, measure := range Measures {
		m := r.Measures[measure]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\n", measure, m.Same, m.Different, m.Unreadable, share(m.Same, m.Same+m.Different))
	}
	heading := "\nLine\t" + strings.Join(Measures, "\t") + "\tThe traveller's reply\n"
	for _, row := range r.Rows {
		cells, matched := "", true
		for _, measure := range Measures {
			cells, matched = cells+string(row.Verdicts[measure])+"\t", matched && row.Verdicts[measure] == Same
		}
		if !matched {
			fmt.Fprintf(table, "%s%d\t%s%s\n", heading, row.Line, cells, excerpt(row.Reply))
			heading = ""
		}
	}
}
