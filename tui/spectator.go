package tui

import (
	"fmt"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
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
	for _, seat := range []struct {
		name  string
		usage *transcripts.Usage
	}{{"agent", s.AgentUsage}, {"traveller", s.UserUsage}} {
		if seat.usage != nil {
			facts = append(facts, fmt.Sprintf("%s %s", seat.name, seat.usage.Words()))
		}
	}
	return fit(" "+t.accent.Render(txt.Line(state))+"  "+t.dim.Render(strings.Join(facts, " · ")), width)
}
