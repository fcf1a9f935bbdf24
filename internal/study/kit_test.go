package study

import (
	"os"
	"path/filepath"
	"testing"

	"userbench/env"
	"userbench/internal/config"
	"userbench/internal/runner"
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
	check(os.WriteFile(must(Init(dir)), []byte(settings), privateFile))
	return must(Open(dir, &config.Config{}))
}

// enrol takes a new participant past the instructions.
func enrol(s *Study) (seat *Seat, code string) {
	code = must(s.Invite(1))[0]
	seat = must(s.SignIn(code))
	check(seat.Consent(true))
	check(seat.Begin())
	return seat, code
}

func open(seat *Seat) *runner.Episode {
	episode, _, err := seat.Play("json", false)
	check(err)
	return episode
}

func step(t testing.TB, episode *runner.Episode, choice env.Choice, content string) {
	check(episode.Step(t.Context(), runner.Move{Action: env.Action{Choice: choice, Content: content}}))
}
