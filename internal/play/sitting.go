package play

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"userbench/internal/runner"
	"userbench/internal/setup"
)

// PlainSittings plays in prose, and closes each episode. In a score run it goes on to what next gives, up to the result.
// It returns the episode that the player left unfinished, if any.
func PlainSittings(ctx context.Context, sitting setup.Sitting, next func() (setup.Sitting, error),
	in io.Reader, out io.Writer, player Player,
) (left *runner.Episode, err error) {
	lines, writer := newLineReader(in), bufio.NewWriter(out)
	for sitting.Result == nil {
		episode := sitting.Episode
		p := &prose{out: writer, path: episode.Path(), typed: player.Typed}
		l := loop{seat: player.seat(episode), printer: p, in: lines, out: writer, retry: player.Typed}
		if sitting.Coached {
			l.seat.Teach(false)
		}
		if sitting.Number > 0 {
			p.paragraph("Set my score. %s.", sitting.Place())
		}
		err := errors.Join(l.run(ctx), episode.Close())
		if !episode.Done() {
			return episode, err
		}
		if err != nil || sitting.Number == 0 || ctx.Err() != nil {
			return nil, err
		}
		if sitting, err = next(); err != nil {
			return nil, err
		}
	}
	p, card := &prose{out: writer}, NewScorecard(sitting.Result)
	p.paragraph("%s", card.Headline)
	p.say("%s", card.Episodes)
	p.paragraph("On the same scenarios:")
	for _, row := range card.Others {
		p.say("%s %.2f: %s.", row.Name, row.Score, row.About)
	}
	for _, note := range card.Notes {
		p.paragraph("%s", note)
	}
	return nil, flush(writer)
}

// Scorecard is a score run's result in words, for every front end.
type Scorecard struct {
	Headline, Episodes string
	// Others are the floors, then the scripted agents.
	Others []ScoreRow
	Notes  []string
}

// ScoreRow is a score to set beside the player's.
type ScoreRow struct {
	Name, About string
	Score       float64
}

var agentHabits = map[string]string{
	"random": "a script that picks at random",
	"idler":  "a script that waits for hints",
	"asker":  "a script that asks in random order",
	"buddy":  "a script that plans its questions",
}

// NewScorecard words a result.
func NewScorecard(r *setup.RunResult) Scorecard {
	card := Scorecard{Headline: fmt.Sprintf("Your score: %.2f out of 1", r.Score)}
	if r.Interval != nil {
		card.Headline += fmt.Sprintf(" (95%% interval %.2f to %.2f)", r.Interval[0], r.Interval[1])
	}
	card.Notes = []string{fmt.Sprintf("With only %d episodes the interval is wide, so a small gap means little. "+
		"Each run adds to your score on the home screen, and narrows its interval.", len(r.Episodes))}
	var scores []string
	for i, episode := range r.Episodes {
		scores = append(scores, fmt.Sprintf("%.2f", episode.Score))
		if episode.Void {
			const void = "Episode %d counts as 0 here, since its answers were shown or a script played part of it."
			card.Notes = append(card.Notes, fmt.Sprintf(void, i+1))
		}
	}
	card.Episodes = "By episode: " + strings.Join(scores, ", ")
	floor := func(name string, score *float64, about string) {
		if score != nil {
			card.Others = append(card.Others, ScoreRow{Name: name, About: about, Score: *score})
		}
	}
	floor("chance", r.Floors.Chance, "one blind guess for each part")
	floor("ceiling", r.Floors.Ceiling, "the most to expect with no hint")
	floor("in order", r.Floors.InOrder, "naming ids from 1 up, unsearched")
	for _, agent := range r.Agents {
		card.Others = append(card.Others, ScoreRow{Name: agent.Name, About: agentHabits[agent.Name], Score: agent.Score})
	}
	if len(r.Agents) < len(agentHabits) {
		card.Notes = append(card.Notes, "The scripts that read hints know only the built-in scenarios, so they did not play.")
	}
	if r.ModelUser {
		card.Notes = append(card.Notes, "You talked to a model, and the scripts to the offline simulated user.")
	}
	return card
}
