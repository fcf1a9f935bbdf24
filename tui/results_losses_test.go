package tui

import (
	"os"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/setup"
	kit "userbench/internal/testkit"
)

// deskWithLosses has ada, who picks a dearer flight and no hotel, and bob, who answers nothing.
func deskWithLosses(t *testing.T) (d *setup.Setup, bobsPath string) {
	d = tripSetup(t)
	recorded(t, d, "ada", "[action] What are your preferences?", "[answer] F2", "[finish]")
	return d, recorded(t, d, "bob", "[finish]").Path()
}

func byPlayer(t *testing.T, d *setup.Setup) *person {
	p := sitDown(t, d, func(a *app) screen { return newResults(a) })
	p.resize(80, 24)
	return p.press("B", "B").sees("Results by player", "enter episodes", "c cause", "n row")
}

func TestACauseOpensAtItsTurnAndLeadsBackToTheSamePlace(t *testing.T) {
	d, _ := deskWithLosses(t)
	p := byPlayer(t, d).sees("▸ No pick 0.500").press("c").sees("▸0.100", "Dearer")
	before := p.screen()
	p.press("enter").sees("Loss 1 of 1", "Turn 2 of 3", "Flight, turn 2: F2 fitted, but was not the cheapest: $70 too dear")
	p.press("v").sees("Loss 1 of 1").doesNotSee("too dear")
	p.press("v", "e").sees("Turn 3 of 3", "✗ Hotel: never answered").press("e").sees("Vague question (wasted)")
	if after := p.press("esc").screen(); after != before {
		t.Errorf("the way back leads to\n%s\nand not to\n%s", after, before)
	}
}

func TestAClickOpensACauseAndKeysGoRoundItsLosses(t *testing.T) {
	d, _ := deskWithLosses(t)
	p := byPlayer(t, d).press("n").sees("▸1.000").pointsAt("▸1.000", tea.MouseButtonLeft)
	p.sees("Loss 1 of 2", "Flight, turn 1: never answered (gave up)").press("n").sees("Loss 2 of 2", "Hotel, turn 1")
	p.press("n").sees("Loss 1 of 2").press("p").sees("Loss 2 of 2").press("esc").sees("Results by player")
}

func TestACauseWhoseTranscriptHasGoneSaysSo(t *testing.T) {
	d, path := deskWithLosses(t)
	p := byPlayer(t, d)
	kit.Check(t, os.Remove(path))
	p.press("n", "enter").sees("Results by player", "folder again")
}
