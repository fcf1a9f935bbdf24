package setup

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"userbench/env"
	"userbench/internal/agent"
	"userbench/internal/runner"
	kit "userbench/internal/testkit"
	"userbench/transcripts"
)

// setupAt gives a player a new out folder on the computer that state stands for.
func setupAt(t *testing.T, state, player string) *Setup {
	defaults, err := os.ReadFile("../../config.toml")
	kit.Check(t, err)
	c, err := LoadConfig(Sources{Defaults: defaults})
	kit.Check(t, err)
	c.Out, c.Play.Player, c.Scenarios.Envs = t.TempDir(), player, []string{"travel22"}
	s := New(c)
	s.StateDir = state
	return s
}

func begin(t *testing.T, s *Setup, id string, turns int) *runner.Episode {
	episode, err := s.Play(id, "plain")
	kit.Check(t, err)
	for range turns {
		kit.Check(t, episode.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Ask, Content: "Hello"}}))
	}
	kit.Check(t, episode.Close())
	return episode
}

func TestAScenarioThatWasMetIsAvoidedAndThenFlagged(t *testing.T) {
	state := t.TempDir()
	check := func(player, id string, turns int, want string) *runner.Episode {
		t.Helper()
		episode := begin(t, setupAt(t, state, player), id, turns)
		if header := episode.Transcript().Header; header.Scenario.ID+" "+header.Excluded != want {
			t.Errorf("%s got %s %q, want %q", player, header.Scenario.ID, header.Excluded, want)
		}
		return episode
	}
	check("ada", "", 0, "travel22-1 ")
	greeted := check("ada", "", 1, "travel22-1 ")
	check("bob", "", 1, "travel22-1 ")
	kit.Check(t, os.Remove(greeted.Path()))
	check("ada", "travel22-1", 0, "travel22-1 seen")

	agent, err := agent.NewScript("random", nil, true)
	kit.Check(t, err)
	watched, err := setupAt(t, state, "ada").Watch("travel22-2", agent)
	kit.Check(t, err)
	kit.Check(t, watched.Close())
	check("bob", "", 0, "travel22-3 ")
	check("bob", "travel22-2", 0, "travel22-2 seen")
}

func TestTheFirstReleasesListStillCounts(t *testing.T) {
	s := setupAt(t, t.TempDir(), "ada")
	const list = "{\"scen\xc3\n" + `{"scenario":"travel22-1","digest":"add8ca10852a4ed3"}`
	kit.Check(t, os.WriteFile(s.seenPath(), []byte(list), 0o600))
	released, err := transcripts.Read("../cli/testdata/release/runs/asker-e3842ca072/travel22-1-a1.jsonl")
	kit.Check(t, err)
	met, err := s.historyOf("ada")
	kit.Check(t, err)
	if !met.spoils(released.Scenario, "") {
		t.Error("the scenario that was met counts as fresh")
	}
	if got := begin(t, s, "travel22-1", 0).Transcript().Excluded; got != "" {
		t.Errorf("another suite's scenario of the same id is excluded as %q", got)
	}
}

func TestAnswersShownDuringAnEpisodeExcludeIt(t *testing.T) {
	state := t.TempDir()
	s := setupAt(t, state, "ada")
	episode, err := s.Play("", "plain")
	kit.Check(t, err)
	defer func() { kit.Check(t, episode.Close()) }()
	for _, want := range []string{"", seen} {
		kit.Check(t, s.ExcludeIfSeen(episode))
		if got := episode.Transcript().Excluded; got != want {
			t.Errorf("excluded = %q, want %q", got, want)
		}
		setupAt(t, state, "bob").MarkSeen(episode.Transcript().Scenario)
	}
}

func TestOnlyAPersonNeedsTheList(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	kit.Check(t, os.WriteFile(file, nil, 0o600))
	s := setupAt(t, file, "ada")
	if _, err := s.Play("", "plain"); !errors.Is(err, transcripts.ErrNotSaved) {
		t.Errorf("a person got %v", err)
	}
	s.Script = true
	begin(t, s, "", 1)
}

func TestReplayingYourOwnUnfinishedEpisodeExcludesIt(t *testing.T) {
	s := setupAt(t, t.TempDir(), "ada")
	path := begin(t, s, "", 1).Path()
	for _, want := range []string{"", "seen"} {
		episode, err := s.Resume(path)
		kit.Check(t, err)
		kit.Check(t, episode.Close())
		saved, err := transcripts.Read(path)
		kit.Check(t, err)
		if saved.Excluded != want {
			t.Errorf("excluded = %q, want %q", saved.Excluded, want)
		}
		_, err = s.ReadAndMarkSeen(path)
		kit.Check(t, err)
	}
}
