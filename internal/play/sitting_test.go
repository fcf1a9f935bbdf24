package play

import (
	"os"
	"strings"
	"testing"

	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/testkit"
)

func typeInProse(t *testing.T, episode *runner.Episode, input string, out *strings.Builder) {
	t.Helper()
	_, err := PlainSittings(t.Context(), setup.Sitting{Episode: episode}, nil, strings.NewReader(input), out, Player{Typed: true})
	testkit.Check(t, err)
}

func TestAScoreRunInProseReadsOneInputToItsResult(t *testing.T) {
	defaults, err := os.ReadFile("../../config.toml")
	testkit.Check(t, err)
	config, err := setup.LoadConfig(setup.Sources{Defaults: defaults})
	testkit.Check(t, err)
	config.Out = t.TempDir()
	s := setup.New(config)
	next := func() (setup.Sitting, error) { return s.ScoreRun(t.Context(), "pipe") }
	var out strings.Builder
	for _, episodes := range []int{2, 3} {
		first, err := next()
		testkit.Check(t, err)
		left, err := PlainSittings(t.Context(), first, next, strings.NewReader(strings.Repeat("/finish\n", episodes)), &out, Player{})
		testkit.Check(t, err)
		if (left != nil) != (episodes == 2) {
			t.Errorf("after %d episodes, left %v", episodes, left)
		}
	}
	for _, want := range []string{"Episode 5 of 5", "Your score: 0.00 out of 1 (95% interval 0.00 to 0.52)", "chance 0.", "buddy "} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
