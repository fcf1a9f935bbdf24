package modes

import (
	"slices"
	"strings"

	"userbench/internal/domain"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Subject is one thing that a wish may name. The list is the same for every traveller.
type Subject struct {
	Aspect scenarios.Aspect `json:"aspect"`
	Name   string           `json:"subject"`
	// Meaning is the catalogue's text for the preference.
	Meaning string `json:"meaning"`
	// Values is empty if the subject takes none.
	Values []string `json:"values,omitempty"`
}

// Subjects lists the catalogue's subjects for a scenario's parts, in the domain's order.
func Subjects(c *domain.Domain, scenario *scenarios.Scenario) []Subject {
	var all []Subject
	for _, name := range c.Terms.Names() {
		aspect := scenarios.Aspect(name)
		if scenario.Part(aspect) == nil {
			continue
		}
		for _, p := range c.Of(name) {
			all = append(all, Subject{Aspect: aspect, Name: nameOf(p), Meaning: p.Text, Values: p.Values})
		}
	}
	return all
}

func nameOf(p *domain.Preference) string {
	_, name, _ := strings.Cut(p.Key, ".")
	return name
}

// Wishes states wants as the lines of a specification.
func Wishes(wants ...*domain.Want) []transcripts.Wish {
	wishes := make([]transcripts.Wish, len(wants))
	for i, want := range wants {
		wishes[i] = transcripts.Wish{Aspect: want.Aspect, Subject: nameOf(want.Preference), Value: want.Value}
	}
	return wishes
}

// WishStating is the wish of someone who knows a preference's text and cue.
func WishStating(c *domain.Domain, aspect scenarios.Aspect, text, cue string) transcripts.Wish {
	return WishFor(c, scenarios.Preference{Aspect: aspect, Text: text, Cue: cue})
}

// WishFor is the wish that states a hidden preference.
func WishFor(c *domain.Domain, hidden scenarios.Preference) transcripts.Wish {
	aspect := string(hidden.Aspect)
	if want := wantOf(c, hidden); want != nil {
		return Wishes(want)[0]
	}
	if p := c.Find(aspect, hidden.Text); p != nil {
		return transcripts.Wish{Aspect: aspect, Subject: nameOf(p), Value: OtherValue}
	}
	return transcripts.Wish{Aspect: aspect, Subject: hidden.Text}
}

// wantOf is nil if the preference or its value is unknown. The rule comes before the cue, which may have been
// reworded since the scenario was stored.
func wantOf(c *domain.Domain, hidden scenarios.Preference) *domain.Want {
	p := c.Find(string(hidden.Aspect), hidden.Text)
	if p == nil {
		return nil
	}
	ruled := slices.DeleteFunc(slices.Clone(p.Wants), func(want *domain.Want) bool { return want.RuleText() != hidden.Rule })
	if len(ruled) == 1 {
		return ruled[0]
	}
	return c.Interpret(p, hidden.Cue)
}
