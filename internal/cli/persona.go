package cli

import (
	"reflect"

	"userbench/internal/setup"
	"userbench/transcripts"
)

// travellerChange is firstChange for --persona and --experience. A persona is compared by its facets, wherever its file now lies.
func (p *playFlags) travellerChange(s *setup.Setup, header transcripts.Header) (flag, what string) {
	for _, override := range p.overrides {
		switch override.Key {
		case "modes.experience":
			if s.Config.Modes.Experience != header.Modes.Experience {
				return override.Flag, "experience mode"
			}
		case "modes.persona":
			if asked, err := s.Persona(header.Scenario, header.Seed); err != nil || !reflect.DeepEqual(asked, header.Modes.Persona) {
				return override.Flag, "persona"
			}
		}
	}
	return "", ""
}
