package play

import (
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

func start(t *testing.T) *runner.Episode {
	header := transcripts.Header{Scenario: testkit.Trip(t), Settings: env.DefaultSettings(), View: transcripts.Tracked, Aids: transcripts.FullAids}
	episode, err := runner.Start("", header, runner.User{User: testkit.LiteralUser{}})
	testkit.Check(t, err)
	return episode
}

func wantTurns(t *testing.T, episode *runner.Episode, want int) {
	t.Helper()
	if got := len(episode.Transcript().Turns); got != want {
		t.Errorf("%d turns were used; want %d", got, want)
	}
}

func TestAFailedStepStopsAProgram(t *testing.T) {
	episode, out := start(t), &strings.Builder{}
	testkit.WantError(t, JSON(t.Context(), episode, strings.NewReader("fail\n[answer] F1\n"), out, Player{}), testkit.ErrUser.Error())
	testkit.WantText(t, out.String(), `{"error":`)
	wantTurns(t, episode, 0)
}

func TestAPersonCanTryAgainAfterAFailedStep(t *testing.T) {
	episode, out := start(t), &strings.Builder{}
	typeInProse(t, episode, "fail\nP1\n", out)
	testkit.WantText(t, out.String(), "No turn used.", "unreachable", "Oslo")
	wantTurns(t, episode, 1)
}

func TestADoubtfulStepMustBeRepeatedAtOnce(t *testing.T) {
	for input, turns := range map[string]int{
		"/answer F1\n":                       0,
		"/answer F1\n/answer F2\n":           0,
		"/answer F1\n/tracker\n/answer F1\n": 0,
		"/answer F1\r\n/answer F1\r\n":       1,
		"/answer R1\n/answer R1\n":           0,
	} {
		episode := start(t)
		typeInProse(t, episode, input, &strings.Builder{})
		wantTurns(t, episode, turns)
	}
}

func TestJSONTakesTheLongestStepAndNoLonger(t *testing.T) {
	episode, out := start(t), &strings.Builder{}
	longest := "[action] " + strings.Repeat("𝄞", env.MaxContent)
	input := strings.Join([]string{longest + "x", longest + longest, `{"choice":"finish"}`, longest}, "\n")
	testkit.Check(t, JSON(t.Context(), episode, strings.NewReader(input), out, Player{}))
	if got := strings.Count(out.String(), `{"error":`); got != 3 {
		t.Errorf("%d lines were refused; want 3:\n%s", got, out)
	}
	wantTurns(t, episode, 1)
}
