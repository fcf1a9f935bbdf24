package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"userbench/internal/report"
	"userbench/internal/runner"
	"userbench/transcripts"
)

// Progress is how far a batch has got.
type Progress struct {
	// Surveyed is set once the earlier sittings' transcripts have been read.
	Surveyed bool
	// Earlier is the part of Finished that this sitting did not play.
	Total, Finished, Earlier, Errors int
	// Left is zero until there is a pace to go by.
	Elapsed, Left time.Duration
	// Usage is the selection's, and Spent counts against the Budget. Both include earlier sittings.
	Usage         *transcripts.Usage
	Spent, Budget int
	// Notice is the latest warning or error.
	Notice string
	Active []ActiveEpisode
	// Scores has one for each run and split, since they are never pooled.
	Scores []Score
}

// Score is the mean over a run's finished episodes. Mean and Interval are nil while there are too few.
type Score struct {
	Point    string
	Mean     *float64
	Interval *report.Interval
}

func (s Score) String() string {
	switch {
	case s.Mean == nil:
		return "none yet"
	case s.Interval == nil:
		return fmt.Sprintf("%.3f", *s.Mean)
	}
	return fmt.Sprintf("%.3f [%.3f, %.3f]", *s.Mean, s.Interval[0], s.Interval[1])
}

func (r *Run) addScore(e report.Episode) {
	split := e.Split
	// A study's sample is one, whichever splits it was drawn from.
	if r.Study != "" {
		split = ""
	}
	if r.scores[split] == nil {
		r.scores[split] = &report.Running{}
	}
	r.scores[split].Add(e)
}

func (r *Run) runningScores() []Score {
	if len(r.scores) == 0 {
		return []Score{{Point: r.Label}}
	}
	var scores []Score
	for _, split := range slices.Sorted(maps.Keys(r.scores)) {
		score := Score{Point: r.Label}
		if len(r.scores) > 1 {
			score.Point = strings.TrimSpace(r.Label + " split=" + cmp.Or(split, "none"))
		}
		score.Mean, score.Interval = r.scores[split].Score()
		scores = append(scores, score)
	}
	return scores
}

// ActiveEpisode is an episode under way.
type ActiveEpisode struct {
	Episode                  *runner.Episode
	Scenario, Point          string
	Attempt, Turns, MaxTurns int
}

// Progress takes time in proportion to the batch's size, so call it only as often as someone looks.
func (b *Batch) Progress() Progress {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := Progress{Surveyed: !b.began.IsZero(), Total: len(b.jobs), Notice: b.notice}
	p.Spent, p.Budget = int(b.spent.Load()), b.plan.TokenBudget
	var finishedTurns, pendingTurns int
	for _, j := range b.jobs {
		p.Usage = p.Usage.Plus(j.usage)
		switch j.state {
		case finished:
			p.Finished++
			finishedTurns += j.turns
		case errored, faulty:
			p.Errors++
		default:
			pendingTurns += j.turns
		}
	}
	p.Earlier = max(0, p.Finished-b.played)
	for _, j := range b.active {
		p.Active = append(p.Active, ActiveEpisode{
			Episode: j.episode, Scenario: j.scenario.ID, Point: j.run.Label,
			Attempt: j.attempt, Turns: j.turns, MaxTurns: j.run.Rules.MaxSteps,
		})
	}
	for _, run := range b.Runs {
		p.Scores = append(p.Scores, run.runningScores()...)
	}
	if !p.Surveyed {
		return p
	}
	p.Elapsed = time.Since(b.began)
	if open := p.Total - p.Finished - p.Errors; open > 0 && b.turnsPlayed > 0 {
		// Counting turns gives an estimate long before the first wave of episodes ends.
		length := float64(b.Runs[0].Rules.MaxSteps)
		if p.Finished > 0 {
			length = float64(finishedTurns) / float64(p.Finished)
		}
		turnsLeft := max(float64(open)*length-float64(pendingTurns), float64(open))
		p.Left = time.Duration(turnsLeft / float64(b.turnsPlayed) * float64(p.Elapsed))
	}
	return p
}

// Tokens words the usage and the budget, or is empty if no model was called.
func (p Progress) Tokens() string {
	if p.Usage == nil {
		return ""
	}
	text := p.Usage.Words()
	if p.Budget > 0 {
		text += fmt.Sprintf(", %.0f%% of the budget", 100*float64(p.Spent)/float64(p.Budget))
	}
	return text
}

// TimeLeft words the estimate, or is empty if there is none.
func (p Progress) TimeLeft() string {
	switch minutes := int(p.Left.Round(time.Minute).Minutes()); {
	case p.Left == 0:
		return ""
	case p.Left < 90*time.Second:
		return fmt.Sprintf("about %d s left", int(p.Left.Seconds())+1)
	case minutes < 90:
		return fmt.Sprintf("about %d min left", minutes)
	default:
		return fmt.Sprintf("about %d h %d min left", minutes/60, minutes%60)
	}
}
