package tui

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/setup"
	kit "userbench/internal/testkit"
)

// deskWithResults holds one finished episode, which scores 0.9, by a player with an awkward name.
func deskWithResults(t *testing.T) *setup.Setup {
	d := tripSetup(t)
	d.Config.Play.Player = "ada\x1b[2J " + strings.Repeat("長い", 9)
	episode, err := d.Play("", viaScreen)
	kit.Check(t, err)
	for _, action := range []env.Action{{Choice: env.Ask, Content: "What are your preferences?"}, {Choice: env.Answer, Content: "F1"}, {Choice: env.Answer, Content: "H2"}} {
		kit.Check(t, episode.Step(t.Context(), runner.Move{Action: action}))
	}
	kit.Check(t, episode.Close())
	return d
}

func TestResultsSayHowToGetSome(t *testing.T) {
	d := tripSetup(t)
	p := atHome(t, d).press("s").sees("No episodes are saved", "userbench eval").press("b").doesNotSee("by tier")
	kit.Write(t, d.Config.Out, "torn.jsonl", "junk")
	p.press("r").sees("1 damaged", "No episode counts", "Skipped").press("esc").sees("Set my score")
}

func TestResultsCycleThroughTheBreakdowns(t *testing.T) {
	p := atHome(t, deskWithResults(t)).press("s").sees("1 scored", "Score against chance", "0.900", "b by tier")
	p.press("end").sees("--format html").press("b").sees("Results by tier", "1 scored")
	p.press("b").sees("Results by env").press("b").sees("Results by aspect", "hotel", "0.800")
	p.press("b").sees("Results by player").press("b").sees("Results by preference", "Preferences elicited", "no breakdown")
	p.press("b").doesNotSee("Results by").press("B").sees("Results by preference")
}

func TestResultsTakeKeysWhileTheyLoad(t *testing.T) {
	p := atHome(t, deskWithResults(t))
	p.holding = true
	p.press("s").sees("Reading").press("r").release()
	p.holding = true
	p.press("b", "b", "b").sees("Results by aspect", "Reading").release()
	p.sees("Results by aspect", "0.800")
	p.holding = true
	p.press("r", "esc").release()
	p.sees("Set my score")
}

func TestResultsNeverOverflowOrCutAFigure(t *testing.T) {
	d := deskWithResults(t)
	kit.Write(t, d.Config.Out, "torn.jsonl", "junk")
	rapid.Check(t, func(rt *rapid.T) {
		p := sitDown(t, d, func(a *app) screen { return newResults(a) })
		shown := p.app.top().(*results)
		fumble(rt, p, []string{"b", "b", "B", "c", "C", "n", "r", "down", "pgdown", "end", "home"}, []string{"\x1b[2J"})
		width := rapid.IntRange(smallest.inner().width, readableWidth).Draw(rt, "inner")
		for _, line := range shown.draw(width) {
			if cells(line) > width {
				rt.Fatalf("in %d cells: %q", width, line)
			}
		}
	})
}
