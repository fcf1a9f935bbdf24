// Package history writes and reads what a returning traveller said on earlier trips.
package history

import (
	"strings"

	"userbench/internal/catalog"
)

// Read lists the wants that a history hints at. It needs nothing that a player cannot see.
func Read(c *catalog.Catalog, text string) []*catalog.Want {
	var wants []*catalog.Want
	for line := range strings.Lines(text) {
		if want := c.ReadCue(line); want != nil {
			wants = append(wants, want)
		}
	}
	return wants
}
