package tui

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/setup"
	kit "userbench/internal/testkit"
)

func specDesk(t *testing.T) *setup.Setup {
	d := tripSetup(t)
	d.Config.Modes.Spec = true
	return d
}

func (p *person) handsIn() *person {
	p.send(tea.KeyMsg{Type: tea.KeyCtrlD})
	return p.sees("It is final").press("y")
}

func TestTheFormStartsFromNotesAndResumes(t *testing.T) {
	d := specDesk(t)
	episode, err := d.Play("", viaScreen)
	kit.Check(t, err)
	p := sitDown(t, d, func(a *app) screen { return newSolo(a, episode, false) })
	p.says("/note flight nonstop", "/finish").press("enter").sees("What does the traveller want?", "[x] direct flight").doesNotSee("Score")
	p.walkAway()

	episode, err = d.Resume(episode.Path())
	kit.Check(t, err)
	p = sitDown(t, d, func(a *app) screen { return newSolo(a, episode, false) })
	p.types("hyatt").sees("[ ] brand: Hyatt").press("enter", "esc").sees("list their wishes").press("enter").sees("2 ticked")
	p.types("hotel rat").press("enter", "down", "enter").sees("[x] rating: 7 to 8")
	p.types("zzz").press("enter").sees("Nothing matches").press("esc")
	for _, at := range []size{{40, 12}, {69, 13}, {200, 60}, {80, 24}} {
		p.resize(at.width, at.height)
		p.press("end", "tab", "end", "tab", "home").sees("3 ticked")
	}
	p.handsIn().sees("Score 0.00", "1 right of 3 listed")
	p.press("d").sees("✓ Flight direct", "✗ Hotel brand: Hyatt")
	kit.Check(t, episode.Transcript().Verify())
}

func TestTakingTheSeatForTheSpecMixesTheEpisode(t *testing.T) {
	d := specDesk(t)
	agent := &rote{steps: []string{"[finish]"}}
	episode, err := d.Watch("", agent)
	kit.Check(t, err)
	p := sitDown(t, d, func(a *app) screen { return newWatch(a, agent, episode) })
	p.press(".").doesNotSee("Score").press("t", "enter").handsIn().sees("Score 0.00", "mixed seat", "Flight wifi")
}

func TestTheHistoryComesFirstAndTheBudgetIsKept(t *testing.T) {
	d := tripSetup(t)
	d.Config.Scenarios.Data, d.Config.Modes.History, d.Config.Rules.MaxQuestions = "", true, 1
	episode, err := d.Play("travel22-1", viaScreen)
	kit.Check(t, err)
	p := sitDown(t, d, func(a *app) screen { return newSolo(a, episode, false) })
	p.sees("Earlier trips", "Trip to").press("enter").sees("questions 0/1", "Traveller, today", "You may ask 1 question.")
	p.says("Hello there", "And you?").sees("questions 1/1", "turn 1/20", "no questions left").press("esc")
	p.says("/history").sees("Earlier trips").press("esc").says("/finish").press("enter").sees("hinted at beforehand")
}
