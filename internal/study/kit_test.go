package study

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/setup"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// newStudy opens a study whose file holds only these settings.
func newStudy(t testing.TB, settings string) *Study {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "study")
	check(os.WriteFile(must(Init(dir, "")), []byte(settings), privateFile))
	return must(Open(dir, &setup.Config{}))
}

// enrol takes a new participant past the instructions.
func enrol(s *Study) (session *Session, code string) {
	code = must(s.Invite(1))[0]
	session = must(s.SignIn(code))
	check(session.Consent(true))
	check(session.Begin())
	return session, code
}

func open(session *Session) *runner.Episode {
	episode, err := session.Play("json", false)
	check(err)
	return episode
}

func step(t testing.TB, episode *runner.Episode, choice env.Choice, content string) {
	check(episode.Step(t.Context(), runner.Move{Action: env.Action{Choice: choice, Content: content}}))
}

// finish plays the episode that is due: a search, and then the best option or nothing for every part.
func finish(t testing.TB, session *Session, search, well bool) {
	episode := open(session)
	if search {
		step(t, episode, env.Search, "a hotel")
	}
	for _, part := range episode.Transcript().Scenario.Parts {
		if well {
			step(t, episode, env.Answer, part.Best().ID)
		}
	}
	if !episode.Done() {
		step(t, episode, env.Finish, "")
	}
}

func rewrite(s *Study, settings string) (*Study, error) {
	check(os.WriteFile(s.path(settingsFile), []byte(settings), privateFile))
	return Open(s.Dir, &setup.Config{})
}

// contents gives every file below a folder.
func contents(dir string) map[string]string {
	files := map[string]string{}
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must(os.ReadFile(path)))
		}
		return err
	}))
	return files
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v; want an error with %q", err, part)
		}
	}
}
