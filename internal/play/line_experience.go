package play

import (
	"userbench/internal/txt"
	"userbench/internal/view"
)

// experience tells as much of the traveller's account of a turn as the snapshot holds.
func (p *prose) experience(turn view.Turn) {
	if turn.Experience != nil {
		p.say("Ratings out of 5: %s.", turn.Ratings())
		if turn.Experience.Evidence != "" {
			p.say("Evidence: %s", txt.Stop(turn.Experience.Evidence))
		}
	}
	if turn.Left {
		p.say("The traveller has left.")
	}
}

func (p *prose) persona(s *view.Snapshot) {
	if s.Persona != "" {
		p.say("The traveller's persona: %s.", s.Persona)
	}
}
