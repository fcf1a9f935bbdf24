package tui

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	kit "userbench/internal/testkit"
)

func TestAnEpisodeThatOpensAfterItsScreenClosedIsReleased(t *testing.T) {
	p := atHome(t, tripSetup(t))
	episode, err := p.app.setup.Play("", viaScreen)
	kit.Check(t, err)
	if _, err := p.app.setup.Resume(episode.Path()); err == nil {
		t.Fatal("an open episode was not locked")
	}

	closed := newHome(p.app)
	p.run(background(closed, func() tea.Msg { return openedMsg{episode: episode} }))
	resumed, err := p.app.setup.Resume(episode.Path())
	kit.Check(t, err)
	kit.Check(t, resumed.Close())
	p.sees("Set my score")
}
