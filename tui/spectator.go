package tui

import (
	"strings"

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
		facts = append(facts, "traveller "+s.UserUsage.Words())
	}
	return fit(" "+t.accent.Render(txt.Line(state))+"  "+t.dim.Render(strings.Join(facts, " · ")), width)
}
