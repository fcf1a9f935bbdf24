package modes

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"userbench/internal/seeded"
	"userbench/transcripts"
)

// UnknownFacet is a value of every facet. A persona records it by leaving the facet out.
const UnknownFacet = "unknown"

// Facet is one side of a persona. Name is its key in files, transcripts and report --by.
type Facet struct {
	Name   string
	values []value
}

// value is an entry of a closed list, and the sentence that tells a model about it.
type value struct{ name, sentence string }

// Facets is in the order in which they are shown. Changing a list changes what a seed draws.
var Facets = []Facet{
	{"feedback", []value{
		{"silent", "They rarely say how they feel about the service, and would sooner leave than complain."},
		{"light", "They give brief, mild feedback now and then."},
		{"critical", "They point out faults readily, and have little patience with wasted turns."},
		{"lenient", "They forgive mistakes, and are slow to lose patience."},
		{"expressive", "They show pleasure and annoyance openly."},
	}},
	{"age", []value{
		{"18-24", "They are 18 to 24 years old."},
		{"25-34", "They are 25 to 34 years old."},
		{"35-49", "They are 35 to 49 years old."},
		{"50-64", "They are 50 to 64 years old."},
		{"65+", "They are 65 or older."},
	}},
	{"spending", []value{
		{"low", "Their spending power is low."},
		{"middle", "Their spending power is middling."},
		{"high", "Their spending power is high."},
	}},
	{"technology", []value{
		{"rare", "They rarely use apps or online services."},
		{"regular", "They use apps and online services regularly."},
		{"heavy", "They use apps and online services all day."},
	}},
	{"occupation", []value{
		{"student", "They are a student."},
		{"manual", "They work in a manual trade."},
		{"service", "They work in a service job."},
		{"office", "They work in an office job."},
		{"professional", "They work in a specialist profession."},
		{"manager", "They manage other people."},
		{"self-employed", "They are self-employed."},
		{"not-working", "They are retired or otherwise not in paid work."},
	}},
	{"region", []value{
		{"city", "They live in a large city."},
		{"suburb", "They live in a suburb."},
		{"town", "They live in a small town."},
		{"rural", "They live in the countryside."},
	}},
	{"schooling", []value{
		{"primary", "Their schooling ended after primary school."},
		{"secondary", "They finished secondary school."},
		{"vocational", "They have vocational training."},
		{"university", "They have been to university."},
		{"postgraduate", "They have done postgraduate study."},
	}},
}

// PersonaVersion is a digest of the lists and their sentences, which are part of a traveller's prompts.
func PersonaVersion() string { return fmt.Sprintf("%.2x", sha256.Sum256(fmt.Append(nil, Facets))) }

// Values is the facet's closed list, without Unknown.
func (f Facet) Values() []string {
	names := make([]string, len(f.values))
	for i, value := range f.values {
		names[i] = value.name
	}
	return names
}

// Of is the facet's value in p, which may be nil.
func (f Facet) Of(p *transcripts.Persona) string {
	if p == nil || p.Facets[f.Name] == "" {
		return UnknownFacet
	}
	return p.Facets[f.Name]
}

// DrawPersona gives the persona that every player meets on this seed and scenario. Each facet is drawn
// evenly from its list and apart from the others, so the result models no real population.
func DrawPersona(seed int64, scenarioID string) *transcripts.Persona {
	p := &transcripts.Persona{Facets: map[string]string{}, Drawn: true}
	for _, facet := range Facets {
		p.Facets[facet.Name] = seeded.Pick(seeded.New(seed, scenarioID, "persona", facet.Name), facet.values).name
	}
	return p
}

// DescribePersona words p for a prompt, in the third person. It is empty if p is nil or wholly unknown.
// Only the lists' own sentences are used, so nothing in an edited transcript reaches a model.
func DescribePersona(p *transcripts.Persona) string {
	var sentences []string
	for _, facet := range Facets {
		for _, value := range facet.values {
			if value.name == facet.Of(p) {
				sentences = append(sentences, value.sentence)
			}
		}
	}
	return strings.Join(sentences, " ")
}

// PersonaSummary words p for a screen: "feedback critical, age 25-34".
func PersonaSummary(p *transcripts.Persona) string {
	var known []string
	for _, facet := range Facets {
		if value := facet.Of(p); value != UnknownFacet {
			known = append(known, facet.Name+" "+value)
		}
	}
	if len(known) == 0 {
		return "every facet unknown"
	}
	return strings.Join(known, ", ")
}
