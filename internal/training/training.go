// Package training writes episodes as JSON Lines in TRL's conversational format.
package training

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"userbench/internal/report"
	"userbench/scenarios"
)

// SFT has a row for each episode, and DPO one for each pair of a better and a worse attempt.
const (
	SFT = "sft"
	DPO = "dpo"
)

// AllSplits also takes the scenarios that are in no split.
const AllSplits = "all"

// tolerance keeps rounding in a mean from deciding between scores.
const tolerance = 1e-9

// Options say what to export.
type Options struct {
	// As is SFT or DPO.
	As    string
	Split string
	// MinScore is the least that an episode, or the chosen side of a pair, must have scored.
	MinScore float64
}

// Plan is an export that is ready to be written. It holds no conversation, so its size is a few words a turn.
type Plan struct {
	options Options
	rows    []row
	// leftOut counts episodes by reason, and caveats those in the rows.
	leftOut, caveats map[string]int
	// otherSplits counts the episodes that only their split kept out.
	otherSplits int
}

// row is an episode, or a pair if it has a rejected side.
type row struct {
	chosen, rejected *attempt
	// prompt is the number of messages that a pair shares.
	prompt int
}

func (r row) attempts() []*attempt {
	if r.rejected == nil {
		return []*attempt{r.chosen}
	}
	return []*attempt{r.chosen, r.rejected}
}

// NewPlan chooses the rows. The order of the episodes makes no difference.
func NewPlan(ctx context.Context, episodes []report.Episode, options Options) (*Plan, error) {
	p := &Plan{options: options, leftOut: map[string]int{}, caveats: map[string]int{}}
	attempts, err := p.admit(ctx, episodes)
	if err != nil {
		return nil, err
	}
	if options.As == DPO {
		p.rows = pairs(ctx, attempts, options.MinScore)
	} else {
		for _, a := range attempts {
			if a.reaches(options.MinScore) {
				p.rows = append(p.rows, row{chosen: a})
			}
		}
	}
	p.account(attempts)
	p.leadWithEveryField()
	return p, ctx.Err()
}

// leadWithEveryField moves up the first row that has a tool's reply in each column. A loader such as datasets
// takes a column's type from the start of the file, and fails on a field that only appears later.
func (p *Plan) leadWithEveryField() {
	for _, hasReply := range []func(row) bool{
		func(r row) bool { return r.prompt > opening },
		func(r row) bool { return len(r.chosen.messages) > max(r.prompt, opening)+1 },
		func(r row) bool { return r.rejected != nil && len(r.rejected.messages) > r.prompt+1 },
	} {
		if i := slices.IndexFunc(p.rows, hasReply); i > 0 {
			first := p.rows[i]
			copy(p.rows[1:], p.rows[:i])
			p.rows[0] = first
		}
	}
}

// Write writes the rows, reading each one's transcripts as it goes. It calls showing before a scenario is written.
func (p *Plan) Write(ctx context.Context, w io.Writer, showing func(...*scenarios.Scenario)) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, r := range p.rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		var sides []conversation
		for _, a := range r.attempts() {
			c, err := a.reread()
			if err != nil {
				return errors.Join(err, errors.New("the output is incomplete; export again"))
			}
			sides = append(sides, c)
		}
		showing(sides[0].scenario)
		if err := encoder.Encode(r.line(sides)); err != nil {
			return fmt.Errorf("cannot write the output: %w", err)
		}
	}
	return nil
}
