package tui

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/txt"
	"userbench/internal/view"
)

// spectatorLine says how the game is running, and what it has cost so far.
func spectatorLine(t *theme, s *view.Snapshot, state string, width int) string {
	var facts []string
	if s.Mixed {
		facts = append(facts, "mixed seat")
	}
	if s.Forfeit != "" {
		facts = append(facts, "forfeit: "+txt.Line(s.Forfeit))
	}
	if s.AgentUsage != nil {
		facts = append(facts, "agent "+s.AgentUsage.Words())
	}
	if s.UserUsage != nil {
		facts = append(facts, txt.Line(s.Terms.User)+" "+s.UserUsage.Words())
	}
	return fit(" "+t.accent.Render(txt.Line(state))+"  "+t.dim.Render(strings.Join(facts, " · ")), width)
}

var paceKeys = struct{ pause, faster, slower, either key.Binding }{
	pause:  bind("space", "pause", " "),
	faster: bind("+", "faster", "+", "="),
	slower: bind("-", "slower", "-", "_"),
	either: bind("+ -", "pace", "+", "-"),
}

var speeds = []float64{0.25, 0.5, 1, 2, 4, 8, 32}

// pacer spaces out the turns of a game that plays itself.
type pacer struct {
	app     *app
	playing bool
	// notch is the speed's distance from 1× in speeds.
	notch int
	// booking tells the latest timer from those that were overtaken.
	booking int
}

const normalSpeed = 2

func (p *pacer) speed() float64 { return speeds[normalSpeed+p.notch] }

func (p *pacer) change(by int) { p.notch = moved(normalSpeed+p.notch, by, len(speeds)) - normalSpeed }

// paceMsg says that a booked delay has passed.
type paceMsg struct{ booking int }

// book sends a screen a paceMsg after a delay at 1×, and voids earlier bookings.
func (p *pacer) book(delay time.Duration, to receiver) tea.Cmd {
	p.booking++
	if !p.playing {
		return nil
	}
	return p.app.later(time.Duration(float64(delay)/p.speed()), to, paceMsg{p.booking})
}

// due is false if the game was paused or booked again meanwhile.
func (p *pacer) due(msg paceMsg) bool { return p.playing && msg.booking == p.booking }

func (p *pacer) state() string {
	if p.playing {
		return fmt.Sprintf("▶ %g×", p.speed())
	}
	return fmt.Sprintf("‖ paused %g×", p.speed())
}

func (p *pacer) pauseHint() key.Binding {
	if p.playing {
		return paceKeys.pause
	}
	return reworded(paceKeys.pause, "play")
}
