package spec

import (
	"userbench/internal/catalog"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Match returns the wishes, each with the hidden preference that it states. No preference matches twice.
func Match(c *catalog.Catalog, scenario *scenarios.Scenario, wishes []transcripts.Wish) []transcripts.Wish {
	marked := &transcripts.Spec{Wishes: make([]transcripts.Wish, 0, len(wishes))}
	for _, wish := range wishes {
		wish.Matches, wish.Lenient = "", false
		for _, hidden := range scenario.Preferences() {
			p := c.Find(wish.Aspect, hidden.Text)
			if p == nil || p.Aspect != string(hidden.Aspect) || nameOf(p) != wish.Subject || marked.States(hidden.ID) {
				continue
			}
			if want := c.Interpret(p, hidden.Cue); want == nil || want.Value == wish.Value {
				wish.Matches, wish.Lenient = hidden.ID, want == nil
			}
		}
		marked.Wishes = append(marked.Wishes, wish)
	}
	return marked.Wishes
}
