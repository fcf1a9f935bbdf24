package domain

import (
	"fmt"
	"slices"
	"strings"
)

// Preference is one thing that a traveller may want.
type Preference struct {
	// Key is the part, a dot and a short name.
	Key      string `toml:"key"`
	Aspect   string `toml:"-"`
	Category string `toml:"category"`
	Text     string `toml:"text"`
	// Question asks about this subject alone. Preferences that share a subject share it.
	Question string `toml:"question"`
	// Words are what people call the subject.
	Words string `toml:"words" json:",omitempty"`
	// Rule is Check in words.
	Rule  string `toml:"rule"`
	Check Check  `toml:"check"`
	// Values are what a cue may carry, such as a brand.
	Values []string `toml:"values"`
	// Conflicts are the keys that cannot hold together with this one.
	// Overlaps could, but one would blur or imply the other. Loading makes both mutual.
	Conflicts []string            `toml:"conflicts"`
	Overlaps  []string            `toml:"overlaps"`
	Cues      []string            `toml:"cues"`
	CuesFor   map[string][]string `toml:"cues_for"`

	// Wants has one entry for each value, or a single one if there are no values.
	Wants []*Want `toml:"-" json:"-"`
	// Source is the file and line that define the preference.
	Source string `toml:"-" json:"-"`
	// Custom is set on a preference from the user's own files.
	Custom bool `toml:"-" json:"-"`
}

// Fault puts the preference's file, line and key before an error.
func (p *Preference) Fault(err error) error {
	return fmt.Errorf("%s: preference %q: %w", p.Source, p.Key, err)
}

// Excludes reports whether the two are never drawn for one traveller.
func (p *Preference) Excludes(other *Preference) bool {
	return p == other || slices.Contains(p.Conflicts, other.Key) || slices.Contains(p.Overlaps, other.Key)
}

// AboutVariant reports whether the preference decides which of an option's variants is paid for.
func (p *Preference) AboutVariant() bool { return p.Check.field.Kind == Variants }

// AffectsPrice reports whether having the preference can change what an option costs.
func (p *Preference) AffectsPrice() bool { return p.AboutVariant() || p.Check.field.Kind == Fees }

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

// SplitCues lists the templates of the test split, or else of all other scenarios. The two take turns down the
// list, so that they share none unless there is only one.
func (w *Want) SplitCues(test bool) []string {
	all := w.CueTemplates()
	var own []string
	for i, cue := range all {
		if test == (i%2 == 0) || len(all) == 1 {
			own = append(own, cue)
		}
	}
	return own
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

// FeeName words a fee's key, such as "cost_child_seat_total".
func FeeName(key string) string {
	return Words(strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(key, "cost_"), "_total"), "_fee"))
}
