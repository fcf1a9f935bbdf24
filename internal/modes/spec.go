package modes

import (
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

// Subjects lists the catalogue's subjects for the parts of a trip, in travelling order.
func Subjects(c *domain.Domain, scenario *scenarios.Scenario) []Subject {
	var all []Subject
	for _, aspect := range scenarios.Aspects() {
		if scenario.Part(aspect) == nil {
			continue
		}
		for _, p := range c.Of(string(aspect)) {
			all = append(all, Subject{aspect, nameOf(p), p.Text, p.Values})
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
	p := c.Find(string(aspect), text)
	if p == nil {
		return transcripts.Wish{Aspect: string(aspect), Subject: text}
	}
	if want := c.Interpret(p, cue); want != nil {
		return Wishes(want)[0]
	}
	return transcripts.Wish{Aspect: string(aspect), Subject: nameOf(p), Value: OtherValue}
}
