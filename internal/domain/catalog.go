package domain

import (
	"slices"
	"strings"
	"sync"
)

// Aspects lists the aspects in travelling order, spelled as in scenario files.
var Aspects = []string{"flight", "hotel", "apartment", "rental_car", "restaurant"}

// Catalog is a validated set of preferences. It is read-only, and safe for concurrent use.
type Catalog struct {
	// Preferences has the built-in ones in file order, then the user's in key order.
	Preferences []*Preference
	World       *World
	// Hash identifies the user's preferences. It is empty if there are none.
	Hash string

	byAspect map[string][]*Preference
	// spellings maps an aspect's field to its known values, keyed by their folded form.
	spellings map[aspectField]map[string]string
	cueIndex  func() map[string][]filledCue
}

type aspectField struct{ aspect, field string }

// Preference is one thing that a traveller may want.
type Preference struct {
	// Key is the aspect and a short name, such as hotel.parking.
	Key      string `toml:"key"`
	Aspect   string `toml:"-"`
	Category string `toml:"category"`
	Text     string `toml:"text"`
	// Question asks about this subject alone. Preferences that share a subject share it.
	Question string `toml:"question"`
	// Rule is Check in words.
	Rule  string `toml:"rule"`
	Check Check  `toml:"check"`
	// Values are what a cue may carry, such as an airline.
	Values []string `toml:"values"`
	// Conflicts are the keys that cannot hold together with this one.
	// Overlaps could, but one would blur or imply the other. Loading makes both mutual.
	Conflicts []string            `toml:"conflicts"`
	Overlaps  []string            `toml:"overlaps"`
	Cues      []string            `toml:"cues"`
	CuesFor   map[string][]string `toml:"cues_for"`

	// Wants has one entry for each value, or a single one if there are no values.
	Wants []*Want `toml:"-" json:"-"`
	// Place is the file and line that define the preference.
	Place string `toml:"-" json:"-"`
	// Custom is set on a user's preference.
	Custom bool `toml:"-" json:"-"`
}

// Excludes reports whether the two are never drawn for one traveller.
func (p *Preference) Excludes(other *Preference) bool {
	return p == other || slices.Contains(p.Conflicts, other.Key) || slices.Contains(p.Overlaps, other.Key)
}

// Want is a preference with its value chosen.
type Want struct {
	*Preference
	Value string
	// Target is the text that the check looks for, if it looks for one.
	Target string

	meets, breaks []span
}

// RuleText is the rule in words, with the value filled in.
func (w *Want) RuleText() string { return w.Fill(w.Rule) }

// CueTemplates lists the cues that can carry this value, before Fill.
func (w *Want) CueTemplates() []string {
	if own := w.CuesFor[w.Value]; len(own) > 0 {
		return slices.Concat(w.Cues, own)
	}
	return w.Cues
}

// Fill puts the value in place of {value}, and a range's ends in place of {low} and {high}.
func (w *Want) Fill(template string) string {
	if !strings.Contains(template, "{") {
		return template
	}
	if low, high, isRange := strings.Cut(w.Value, ".."); isRange {
		template = strings.ReplaceAll(strings.ReplaceAll(template, "{low}", low), "{high}", high)
	}
	return strings.ReplaceAll(template, "{value}", w.Value)
}

// Of lists an aspect's preferences.
func (c *Catalog) Of(aspect string) []*Preference { return c.byAspect[aspect] }

// Find returns the preference with this aspect and text, or nil.
func (c *Catalog) Find(aspect, text string) *Preference {
	text = strings.TrimSpace(text)
	for _, p := range c.byAspect[aspect] {
		if strings.EqualFold(p.Text, text) {
			return p
		}
	}
	return nil
}

func newCatalog(world *World, preferences []*Preference) *Catalog {
	c := &Catalog{World: world, Preferences: preferences, byAspect: map[string][]*Preference{}, spellings: map[aspectField]map[string]string{}}
	c.cueIndex = sync.OnceValue(c.indexCues)
	for _, aspect := range Aspects {
		for _, field := range fields {
			for _, value := range world.Stock(aspect, field.name) {
				c.learn(aspect, field.name, value)
			}
		}
	}
	for _, p := range preferences {
		c.byAspect[p.Aspect] = append(c.byAspect[p.Aspect], p)
		for _, want := range p.Wants {
			if want.Target != "" {
				want.Target = c.learn(p.Aspect, p.Check.Field, want.Target)
			}
		}
		for i, rival := range p.Check.Rivals {
			p.Check.Rivals[i] = c.learn(p.Aspect, p.Check.Field, rival)
		}
	}
	return c
}

// learn records a value of a field, and returns the spelling that was recorded first.
func (c *Catalog) learn(aspect, field, value string) string {
	key := aspectField{aspect, field}
	if c.spellings[key] == nil {
		c.spellings[key] = map[string]string{}
	}
	folded := fold(value)
	if c.spellings[key][folded] == "" {
		c.spellings[key][folded] = value
	}
	return c.spellings[key][folded]
}
