package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/modes"
	"userbench/scenarios"
	"userbench/transcripts"
)

// ByKeys lists what a report can be broken down by.
func ByKeys() []string {
	keys := []string{"tier", "env", split, "aspect", "player", "preference"}
	for _, c := range conditions {
		if c.role == rule {
			keys = append(keys, c.name)
		}
	}
	return append(keys, modes.FacetNames()...)
}

// cutsEpisodes reports whether a key's slices hold parts of episodes.
func cutsEpisodes(by string) bool { return by == "aspect" || by == "preference" }

// splitsGroups reports whether a key makes several slices of a group. The others only name the group's value.
func splitsGroups(by string) bool {
	return by == "tier" || by == "env" || by == split || cutsEpisodes(by) || slices.Contains(modes.FacetNames(), by)
}

func slice(whole *Group, by string) []*Group {
	parts := map[string][]*Episode{}
	for _, e := range whole.Records {
		for name, part := range partsOf(e, whole, by) {
			parts[name] = append(parts[name], part)
		}
	}
	order := naturally
	if by == "tier" {
		tiers := []string{"easy", "medium", "hard", "other"}
		order = func(a, b string) int { return slices.Index(tiers, a) - slices.Index(tiers, b) }
	}
	if facet, ok := facetNamed(by); ok {
		// A facet's values sort as its list does, and any from another release first.
		values := append(facet.Values(), modes.UnknownFacet, noPersona)
		order = func(a, b string) int {
			return cmp.Or(slices.Index(values, a)-slices.Index(values, b), naturally(a, b))
		}
	}
	var groups []*Group
	for _, name := range slices.SortedFunc(maps.Keys(parts), order) {
		g := *whole
		g.Slice, g.Records = name, parts[name]
		groups = append(groups, &g)
	}
	return groups
}

// partsOf gives the slices that an episode belongs to, each with the part of the episode that belongs there.
func partsOf(e *Episode, whole *Group, by string) map[string]*Episode {
	parts := map[string]*Episode{}
	part := func(name string) *Episode {
		if parts[name] == nil {
			bare := *e
			bare.Turns, bare.Aspects, bare.Preferences = nil, nil, nil
			parts[name] = &bare
		}
		return parts[name]
	}
	if facet, ok := facetNamed(by); ok {
		return map[string]*Episode{e.valueOf(facet): e}
	}
	switch by {
	case "":
		parts[""] = e
	case "tier":
		parts[scenarios.Tier(e.Env)] = e
	case "env":
		parts[e.Env] = e
	case split:
		parts[cmp.Or(e.Split, "none")] = e
	case "player":
		parts[whole.Player] = e
	case "aspect":
		for _, aspect := range e.Aspects {
			part(string(aspect.Aspect)).Aspects = []AspectResult{aspect}
		}
		for _, preference := range e.Preferences {
			p := part(string(preference.Aspect))
			p.Preferences = append(p.Preferences, preference)
		}
	case "preference":
		// The slices' names would tell someone who is still playing what their traveller wants.
		if e.person() != "" && e.Status != transcripts.Finished {
			break
		}
		for _, preference := range e.Preferences {
			p := part(string(preference.Aspect) + ": " + preference.Text)
			p.Preferences = append(p.Preferences, preference)
		}
	default:
		parts[cmp.Or(e.Conditions[by], "none")] = e
	}
	return parts
}

// naturally orders numbers by value, and names by their stem and then the number that ends them.
func naturally(a, b string) int {
	cut := func(text string) (string, float64) {
		// A failure allocates, and nearly every text here is a name.
		if text != "" && text[0] <= '9' {
			if value, err := strconv.ParseFloat(text, 64); err == nil {
				return "", value
			}
		}
		stem := strings.TrimRight(text, "0123456789")
		value, _ := strconv.Atoi(text[len(stem):])
		return stem, float64(value)
	}
	if a == b {
		return 0
	}
	stemA, valueA := cut(a)
	stemB, valueB := cut(b)
	return cmp.Or(cmp.Compare(stemA, stemB), cmp.Compare(valueA, valueB), cmp.Compare(a, b))
}

// noPersona is the slice of an episode without that mode.
const noPersona = "none"

func facetNamed(name string) (modes.Facet, bool) {
	for _, facet := range modes.Facets {
		if facet.Name == name {
			return facet, true
		}
	}
	return modes.Facet{}, false
}

func (e *Episode) valueOf(facet modes.Facet) string {
	if e.Persona == nil {
		return noPersona
	}
	return facet.Of(e.Persona)
}
