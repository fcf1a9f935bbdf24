package modes

import (
	"strings"

	"userbench/internal/domain"
)

// ReadHistory lists the wants that a history hints at. It needs nothing that a player cannot see.
func ReadHistory(c *domain.Domain, text string) []*domain.Want {
	var wants []*domain.Want
	for line := range strings.Lines(text) {
		if want := c.ReadCue(line); want != nil {
			wants = append(wants, want)
		}
	}
	return wants
}
