package setup

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

// computer starts the program in any folder, with one state folder.
type computer struct {
	*testing.T
	state    string
	defaults []byte
}

func newComputer(t *testing.T) computer {
	defaults, err := os.ReadFile("../../config.toml")
	testkit.Check(t, err)
	return computer{T: t, state: t.TempDir(), defaults: defaults}
}

func (c computer) startIn(dir string, attended bool, overrides ...Override) *Setup {
	c.Chdir(dir)
	config, err := LoadConfig(Sources{Defaults: c.defaults, WorkDir: ".", Overrides: overrides})
	testkit.Check(c, err)
	config.Scenarios.Envs = []string{"travel22"}
	s := New(config)
	s.UseStateDir(c.state)
	s.Attended = attended
	return s
}

func wantStored(t *testing.T, s *Setup, want int) []string {
	t.Helper()
	files, err := transcripts.Find(s.StoredPaths()...)
	testkit.Check(t, err)
	if saved := s.Saved(); len(saved) != want || len(files) != want {
		t.Fatalf("%d saved and %v stored; want %d", len(saved), files, want)
	}
	return files
}

func TestAPersonsEpisodesAreFoundFromAnyFolder(t *testing.T) {
	c, attended, piped := newComputer(t), t.TempDir(), t.TempDir()
	begin(t, c.startIn(attended, true), "", 1)
	if left, _ := os.ReadDir(attended); len(left) > 0 {
		t.Errorf("left %v in the working folder", left)
	}
	if path := begin(t, c.startIn(piped, false), "", 1).Path(); filepath.Dir(path) != filepath.Join("transcripts", "runs") {
		t.Errorf("piped steps went to %s", path)
	}
	script := c.startIn(piped, false)
	script.Script = true
	begin(t, script, "", 1)
	wantStored(t, c.startIn(t.TempDir(), true), 2)
	testkit.Check(t, os.RemoveAll(piped))
	wantStored(t, c.startIn(attended, true), 1)
}

func TestAFolderFromAnotherComputerIsRememberedAndCountedOnce(t *testing.T) {
	c, original, copied := newComputer(t), t.TempDir(), t.TempDir()
	path := begin(t, c.startIn(original, false), "", 1).Path()
	testkit.Check(t, os.CopyFS(copied, os.DirFS(original)))
	c.state = t.TempDir()
	wantStored(t, c.startIn(t.TempDir(), true), 0)
	wantStored(t, c.startIn(original, true), 1)
	wantStored(t, c.startIn(copied, true), 1)

	s := c.startIn(t.TempDir(), true)
	episode, err := s.Resume(wantStored(t, s, 1)[0])
	testkit.Check(t, err)
	testkit.Check(t, episode.Step(t.Context(), ask("hello")))
	testkit.Check(t, episode.Close())
	if excluded := episode.Transcript().Excluded; excluded != "" {
		t.Errorf("excluded as %q", excluded)
	}
	if files := wantStored(t, c.startIn(copied, true), 1); slices.Contains(files, path) {
		t.Errorf("the outdated copy is in %v", files)
	}
}

func TestANamedOutFolderWinsAndStaysApart(t *testing.T) {
	c := newComputer(t)
	begin(t, c.startIn(t.TempDir(), true), "", 1)
	flagged := c.startIn(t.TempDir(), true, Override{Key: "out", Value: "mine"})
	begin(t, flagged, "", 1)
	wantStored(t, flagged, 1)
	wantStored(t, c.startIn(t.TempDir(), true), 1)

	configured := c.startIn(folderWith(t, marked+"out = 'transcripts/runs'"), true)
	if path := begin(t, configured, "", 1).Path(); filepath.Dir(path) != filepath.Join("transcripts", "runs") {
		t.Errorf("saved in %s", path)
	}
	wantStored(t, configured, 1)
}

func TestAScoreRunFollowsItsPlayerBetweenFolders(t *testing.T) {
	c := newComputer(t)
	for number := 1; number <= RunLength; number++ {
		left := due(t, c.startIn(t.TempDir(), number%2 == 0)).Episode
		testkit.Check(t, left.Close())
		s := c.startIn(t.TempDir(), true)
		back := due(t, s)
		if back.Number != number || back.Episode.Transcript().ID != left.Transcript().ID {
			t.Fatalf("came back to %+v, not episode %d", back, number)
		}
		playLike(t, s, "asker", back.Episode)
	}
	if result := due(t, c.startIn(t.TempDir(), true)).Result; result == nil || result.Score == 0 {
		t.Errorf("result %+v", result)
	}
}
