package batch

import (
	"context"
	"slices"

	"userbench/scenarios"
	"userbench/transcripts"
)

// Preview is what Play would find.
type Preview struct {
	// Left has, for each of the plan's points, the scenario of each episode that is still to be played.
	Left     [][]scenarios.Entry
	Finished int
	// Spent is what counts against the token budget so far.
	Spent    int64
	Problems []error
}

// Preview reads what earlier sittings did, and plays and claims nothing. The batch cannot be played afterwards.
func (b *Batch) Preview(ctx context.Context) (p Preview) {
	ctx, b.stop = context.WithCancelCause(ctx)
	defer b.stop(nil)
	b.jobs = nil
	for _, run := range b.Runs {
		if run.called != (endpoints{}) {
			if !run.wasPlayed() {
				// Claim would set aside whatever an earlier address left.
				continue
			}
			if err := run.previewServers(ctx, b.plan.ServerMoved); err != nil {
				p.Problems = append(p.Problems, err)
			}
		}
		b.jobs = append(b.jobs, run.jobs...)
	}
	b.survey(ctx)
	for _, run := range b.Runs {
		var left []scenarios.Entry
		for _, j := range run.jobs {
			if j.state == pending {
				left = append(left, j.scenario)
			}
		}
		p.Left = append(p.Left, left)
	}
	p.Finished, p.Spent = len(b.in(finished)), b.spent.Load()
	p.Problems = append(p.Problems, b.Problems()...)
	return p
}

func (r *Run) wasPlayed() bool {
	paths, _ := transcripts.Find(r.Dir) // a run that has not begun has no folder
	return slices.ContainsFunc(paths, func(path string) bool {
		t, err := transcripts.Read(path)
		return err == nil && (len(t.Turns) > 0 || t.End != nil)
	})
}

// previewServers is claim without its writes.
func (r *Run) previewServers(ctx context.Context, moved bool) error {
	known, err := r.knownServers(ctx, false)
	r.recorded = known.Recorded
	if err == nil && !moved && r.called != known.Recorded && !slices.Contains(known.MovedTo, r.called) {
		return r.otherServer(known.Recorded)
	}
	return err
}
