package setup

import (
	"context"
	"fmt"

	"userbench/internal/agent"
	"userbench/internal/report"
	"userbench/internal/runner"
	"userbench/transcripts"
)

// RunResult is how a score run went.
type RunResult struct {
	Score float64
	// Interval is nil if the data repeats a scenario, which leaves too few.
	Interval *report.Interval
	Episodes []RunEpisode
	Floors   report.Floors
	// Agents are the scripted agents that can play these scenarios.
	Agents []AgentScore
	// ModelUser is set if the player had a model as the simulated user, which the agents did not.
	ModelUser bool
}

// RunEpisode is one episode of a score run.
type RunEpisode struct {
	Score float64
	// Void is set if the episode is excluded or mixed. It scores 0, since leaving it out would be a way to drop a bad one.
	Void bool
}

// AgentScore is a scripted agent's mean on a run's scenarios.
type AgentScore struct {
	Name  string
	Score float64
}

func (s *Setup) resultOf(ctx context.Context, played []*transcripts.Transcript) (*RunResult, error) {
	result := &RunResult{ModelUser: played[0].User.Kind == transcripts.Model}
	var summaries []report.Episode
	for _, t := range played {
		if err := t.Verify(); err != nil {
			return nil, fmt.Errorf("%s gives no score: %w", s.episodePath(t.ID), err)
		}
		summary := report.Summarize(s.episodePath(t.ID), t)
		void := summary.Excluded != "" || summary.Mixed
		if void {
			summary.Excluded, summary.Mixed = "", false
			for i := range summary.Aspects {
				summary.Aspects[i].Score = 0
			}
		}
		if len(summaries) > 0 {
			// An upgrade in the middle of a run must not split it in two.
			summary.Conditions = summaries[0].Conditions
		}
		summaries = append(summaries, summary)
		result.Episodes = append(result.Episodes, RunEpisode{Score: summary.Score(), Void: void})
		result.Score += summary.Score() / RunLength
	}
	built, err := report.Build(summaries, nil, report.Options{Context: ctx})
	if err != nil {
		return nil, err
	}
	result.Interval, result.Floors = built.Groups[0].ScoreCI, built.Groups[0].Floors

	builtin := s.Config.Scenarios.Data == ""
	for _, name := range []string{"random", "idler", "asker", "buddy"} {
		if agent.NeedsExactCues(name) && !builtin {
			continue
		}
		script, err := agent.NewScript(name, s.Config.Scenarios.Catalog, builtin)
		if err != nil {
			return nil, err
		}
		score, err := s.scoreInMemory(ctx, script, played)
		if err != nil {
			return nil, fmt.Errorf("%s could not play the run's scenarios: %w", name, err)
		}
		result.Agents = append(result.Agents, AgentScore{Name: name, Score: score})
	}
	return result, nil
}

// scoreInMemory is an agent's mean on some episodes' scenarios, rules and seeds. It records nothing and calls no model.
func (s *Setup) scoreInMemory(ctx context.Context, script runner.Agent, played []*transcripts.Transcript) (float64, error) {
	user := offlineUser()
	user.Catalog = s.Config.Scenarios.Catalog
	sum := 0.0
	for _, t := range played {
		episode, err := runner.Start("", transcripts.Header{
			ID: runner.NewID(), Scenario: t.Scenario, Settings: t.Settings, Seed: t.Seed,
			Modes: transcripts.Modes{History: t.Modes.History}, Player: script.Actor(), View: script.Audience().View,
		}, user)
		if err != nil {
			return 0, err
		}
		if err := episode.Run(ctx, script, nil); err != nil {
			return 0, err
		}
		sum += episode.Transcript().Score()
	}
	return sum / float64(len(played)), nil
}
