package setup

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/scenarios"
)

func due(t *testing.T, s *Setup) Sitting {
	t.Helper()
	sitting, err := s.ScoreRun(t.Context(), "screen")
	testkit.Check(t, err)
	return sitting
}

// playLike finishes an episode with a scripted agent's moves, as the person's own.
func playLike(t *testing.T, s *Setup, name string, episode *runner.Episode) {
	t.Helper()
	script, err := s.AgentNamed(name)
	testkit.Check(t, err)
	header := episode.Transcript().Header
	header.Player = script.Actor()
	model, err := runner.Start("", header, offlineUser())
	testkit.Check(t, err)
	testkit.Check(t, model.Run(t.Context(), script, nil))
	for _, turn := range model.Transcript().Turns {
		testkit.Check(t, episode.Step(t.Context(), runner.Move{Action: turn.Action}))
	}
	testkit.Check(t, episode.Close())
}

func TestAScoreRunSetsThePlayerBesideAgentsOnTheSameScenarios(t *testing.T) {
	s := setupAt(t, t.TempDir(), "ada")
	s.Config.Scenarios.Envs = nil
	var tiers, ids []string
	for range RunLength {
		episode := due(t, s).Episode
		scenario := episode.Transcript().Scenario
		tiers, ids = append(tiers, scenarios.Tier(scenario.Env)), append(ids, scenario.ID)
		playLike(t, s, "asker", episode)
	}
	if !slices.Equal(tiers, runTiers[:]) {
		t.Errorf("tiers %v", tiers)
	}
	result := due(t, s).Result
	if asker := result.Agents[2]; asker.Name != "asker" || math.Abs(asker.Score-result.Score) > 1e-9 || result.Score == 0 {
		t.Errorf("the same moves scored %v, and %+v", result.Score, asker)
	}
	if files, _ := os.ReadDir(s.Config.Out); len(files) != RunLength+1 || result.Floors.Chance == nil {
		t.Errorf("files %v, floors %+v", files, result.Floors)
	}
	again := due(t, s)
	if again.Number != 1 || slices.Contains(ids, again.Episode.Transcript().Scenario.ID) {
		t.Errorf("the next run began at %d, on %s", again.Number, again.Episode.Transcript().Scenario.ID)
	}
	testkit.Check(t, again.Episode.Close())
}

func TestABadEpisodeCannotBeDroppedFromAScoreRun(t *testing.T) {
	s := setupAt(t, t.TempDir(), "ada")
	first := due(t, s).Episode
	testkit.Check(t, first.Step(t.Context(), ask("hello")))
	testkit.Check(t, first.Close())
	seed := s.Config.Seed
	s.Config.Seed++
	s.MarkSeen(first.Transcript().Scenario)

	back := due(t, s)
	if back.Episode.Path() != first.Path() || s.SittingOf(back.Episode).Number != 1 {
		t.Fatalf("came back to %+v", back)
	}
	best := first.Transcript().Scenario.Parts[0].Best().ID
	for _, action := range []env.Action{{Choice: env.Answer, Content: best}, {Choice: env.Finish}} {
		testkit.Check(t, back.Episode.Step(t.Context(), runner.Move{Action: action}))
	}
	testkit.Check(t, back.Episode.Close())
	for range RunLength - 1 {
		episode := due(t, s).Episode
		if episode.Transcript().Seed != seed {
			t.Error("the seed changed during the run")
		}
		testkit.Check(t, episode.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Finish}}))
		testkit.Check(t, episode.Close())
	}
	result := due(t, s).Result
	if result.Score != 0 || !result.Episodes[0].Void || result.Interval[1] < 0.5 {
		t.Errorf("result %+v, interval %v", result, result.Interval)
	}
}

func TestPracticeSpoilsNoTestScenarioAndCoachesOnce(t *testing.T) {
	s := setupAt(t, t.TempDir(), "ada")
	var ids []string
	for _, coached := range []bool{true, false} {
		sitting, err := s.Practice("screen")
		testkit.Check(t, err)
		header := sitting.Episode.Transcript().Header
		scenario := header.Scenario
		if sitting.Coached != coached || header.Excluded != practice || scenario.Split != "train" ||
			scenarios.Tier(scenario.Env) != "easy" || slices.Contains(ids, scenario.ID) {
			t.Errorf("%+v on %s, excluded as %q", sitting, scenario.ID, header.Excluded)
		}
		ids = append(ids, scenario.ID)
		playLike(t, s, "asker", sitting.Episode)
	}
	if score := s.OwnScore(s.Saved()); score != "" {
		t.Errorf("practice gave %q", score)
	}
}

func TestSmallDataGetsABuiltInPracticeAndNoScoreRun(t *testing.T) {
	s := setupAt(t, t.TempDir(), "ada")
	s.Config.Scenarios.Data = testkit.Write(t, t.TempDir(), "trip.json", testkit.TripJSON)
	sitting, err := s.Practice("screen")
	testkit.Check(t, err)
	testkit.Check(t, sitting.Episode.Close())
	if suite := sitting.Episode.Transcript().Scenario.Suite; !strings.HasPrefix(suite, "builtin-") {
		t.Errorf("practised on %s", suite)
	}
	if _, err := s.ScoreRun(t.Context(), "screen"); err == nil || !strings.Contains(err.Error(), "needs 5 scenarios") {
		t.Errorf("got %v", err)
	}
}
