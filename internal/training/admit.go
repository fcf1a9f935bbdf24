package training

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"userbench/internal/agent"
	"userbench/internal/report"
	"userbench/internal/study"
	"userbench/transcripts"
)

// attempt is an episode that may be exported, with digests in place of its words.
type attempt struct {
	path  string
	seed  int64
	score float64
	// game is the same for the attempts that can be paired.
	game uint64
	// messages leave out the ids of calls, which a server draws at random.
	messages []uint64
	// moves has each turn's choice and content.
	moves   []uint64
	caveats []string
}

func (a *attempt) reaches(least float64) bool { return a.score >= least-tolerance }

// admit returns the episodes that may be exported, and counts each of the others under its first reason.
func (p *Plan) admit(ctx context.Context, episodes []report.Episode) (attempts []*attempt, err error) {
	episodes, _, err = study.Screen(episodes)
	if err != nil {
		return nil, err
	}
	// This comes before the standings, in which a stray copy could displace the study's own.
	episodes, refused, err := study.ForTraining(episodes)
	if err != nil {
		return nil, err
	}
	for reason, count := range refused {
		p.leftOut[string(reason)] = count
	}
	for _, e := range report.Standings(episodes) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if reason := uncounted(e); reason != "" {
			p.leftOut[reason]++
			continue
		}
		if p.options.Split != AllSplits && e.Split != p.options.Split {
			p.leftOut[inSplit(e.Split)]++
			p.otherSplits++
			continue
		}
		t, err := transcripts.Read(e.Path)
		if err != nil {
			return nil, err
		}
		c := conversationOf(t)
		if reason := unfit(e, t, c); reason != "" {
			p.leftOut[reason]++
			continue
		}
		attempts = append(attempts, newAttempt(e, t, c))
	}
	return attempts, nil
}

const retried = "a retry by a player who had met the scenario"

// uncounted is empty for a finished episode that a report scores.
func uncounted(e *report.Episode) string {
	switch {
	case e.Standing == report.Duplicate:
		return "a copy or a rerun of another"
	case e.Standing == report.Excluded:
		return fmt.Sprintf("excluded from reports as %.40q", e.Excluded)
	case e.Standing == report.Mixed:
		return "played by more than one player"
	case e.Standing == report.Repeat:
		return retried
	case e.Status != transcripts.Finished:
		return "unfinished or errored"
	}
	return ""
}

func inSplit(name string) string {
	if name == "train" || name == "test" {
		return "in the " + name + " split"
	}
	return "in no known split"
}

// unfit is empty if the conversation holds nothing hidden, and accounts for the score.
func unfit(e *report.Episode, t *transcripts.Transcript, c conversation) string {
	switch oracle := agent.IsOracle(t); {
	case oracle && agent.OracleTells(t):
		return "the oracle's, in which it quotes a hidden preference or picks an option that was never listed"
	case !oracle && t.View != transcripts.Blind:
		return "played in the open or tracked view, which shows what a model is not sent (play with --view blind)"
	case e.Forfeit:
		return "forfeited, by a reply that is not recorded"
	case math.Abs(e.Score()-t.Score()) > tolerance:
		// A report gives no points to a try that overlapped another.
		return retried
	case len(c.messages) == 0:
		return "given up before any turn"
	}
	return ""
}

func newAttempt(e *report.Episode, t *transcripts.Transcript, c conversation) *attempt {
	// A drawn persona is one population in a report, but each draw is another traveller.
	traveller := []any{e.Conditions["user"], e.Conditions["modes"], t.Modes.Persona}
	a := &attempt{
		path: e.Path, seed: e.Seed, score: t.Score(),
		game:     digest(e.Content, t.Settings, traveller, c.messages[:opening], c.tools),
		messages: c.digests(), caveats: caveatsOf(e, t),
	}
	for _, turn := range t.Turns[:len(c.messages)/2] {
		a.moves = append(a.moves, digest(turn.Action))
	}
	return a
}

// reread returns the conversation, unless it is no longer the one that was planned for.
func (a *attempt) reread() (conversation, error) {
	t, err := transcripts.Read(a.path)
	if err != nil {
		return conversation{}, err
	}
	c := conversationOf(t)
	if !slices.Equal(c.digests(), a.messages) {
		return conversation{}, fmt.Errorf("%s changed during the export", a.path)
	}
	return c, nil
}

func (c conversation) digests() []uint64 {
	digests := make([]uint64, len(c.messages))
	for i, m := range c.messages {
		said := []any{m.Role, m.Content}
		for _, call := range m.ToolCalls {
			said = append(said, call.Function)
		}
		digests[i] = digest(said...)
	}
	return digests
}

func digest(values ...any) uint64 {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // they were all read from JSON
	return binary.BigEndian.Uint64(hash.Sum(nil))
}
