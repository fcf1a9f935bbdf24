package scenarios

import (
	"encoding/json"
	"fmt"
	"slices"

	"userbench/internal/domain"
)

// Contradiction is a label, or a pair of preferences, that the catalogue's rules show to be wrong.
type Contradiction struct {
	Aspect Aspect `json:"aspect"`
	// Option is the id of the mislabelled option. It is empty when two preferences conflict.
	Option string `json:"option,omitempty"`
	// Message is one sentence that gives the evidence.
	Message string `json:"message"`
}

// Contradictions checks a scenario's labels against its preferences, and changes nothing.
// It reports only what a rule decides beyond doubt. Undecided counts the preferences that have
// no rule, a value that the cue does not make plain, or a correct option that the rule cannot judge.
// The paths add preferences for a scenario that carries no domain, and the error is about those.
func Contradictions(s *Scenario, catalogPaths ...string) (found []Contradiction, undecided int, err error) {
	c, err := s.Domain.Load()
	if s.Domain == nil {
		c, err = domain.Open(domain.Default, catalogPaths...)
	}
	if err != nil {
		return nil, 0, err
	}
	for i := range s.Parts {
		check := newLabelCheck(c, &s.Parts[i])
		check.conflicts()
		check.labels()
		check.price()
		found, undecided = append(found, check.found...), undecided+check.undecided()
	}
	return found, undecided, nil
}

type labelCheck struct {
	part *Part
	// options runs parallel to the part's options, and rules and wants to its preferences.
	// A rule or a want is nil where it is not known.
	options []domain.Option
	rules   []*domain.Preference
	wants   []*domain.Want
	found   []Contradiction
}

func newLabelCheck(c *domain.Domain, part *Part) *labelCheck {
	listing := make([]json.RawMessage, len(part.Options))
	for i, option := range part.Options {
		listing[i] = option.Fields
	}
	check := &labelCheck{part: part, options: c.ReadListing(string(part.Aspect), part.Arguments, listing)}
	for _, preference := range part.Preferences {
		rule := c.Find(string(part.Aspect), preference.Text)
		var want *domain.Want
		if rule != nil {
			want = c.Interpret(rule, preference.Cue)
		}
		// A value picked out of someone else's cue may be a misreading, unless a correct option has it too.
		if want != nil && want.Value != "" && c.ReadCue(preference.Cue) != want && !check.anyCorrect(want, domain.Meets) {
			want = nil
		}
		check.rules, check.wants = append(check.rules, rule), append(check.wants, want)
	}
	// A quicker journey that fails on something else proves nothing.
	domain.MeasureAgainst(check.options, check.isCorrect)
	return check
}

func (c *labelCheck) isCorrect(i int) bool {
	return c.part.Options[i].Label == Best || c.part.Options[i].Label == Correct
}

func (c *labelCheck) anyCorrect(want *domain.Want, verdict domain.Verdict) bool {
	for i := range c.options {
		if c.isCorrect(i) && want.Judge(&c.options[i]) == verdict {
			return true
		}
	}
	return false
}

func (c *labelCheck) knownWants() []*domain.Want {
	return slices.DeleteFunc(slices.Clone(c.wants), func(want *domain.Want) bool { return want == nil })
}

func (c *labelCheck) report(option, format string, args ...any) {
	c.found = append(c.found, Contradiction{Aspect: c.part.Aspect, Option: option, Message: fmt.Sprintf(format, args...)})
}

func (c *labelCheck) name(preference int) string {
	return fmt.Sprintf("%s (%s)", c.part.Preferences[preference].ID, c.part.Preferences[preference].Text)
}

func (c *labelCheck) conflicts() {
	for i, rule := range c.rules {
		for j, earlier := range c.rules[:i] {
			if rule != nil && earlier != nil && slices.Contains(rule.Conflicts, earlier.Key) {
				c.report("", "%s and %s cannot both be met.", c.name(j), c.name(i))
			}
		}
	}
}

func (c *labelCheck) labels() {
	allKnown := len(c.wants) > 0 && !slices.Contains(c.wants, nil)
	for i, option := range c.part.Options {
		o := &c.options[i]
		if option.Label == Wrong && allKnown && o.Noise == "" && o.Fits(c.wants) == domain.Meets {
			c.report(option.ID, "%s is labelled wrong, but it meets every preference.", option.ID)
		}
		for j, want := range c.wants {
			if c.isCorrect(i) && want != nil && want.Judge(o) == domain.Breaks {
				c.report(option.ID, "%s is labelled %s, but it breaks %s. The rule: %s", option.ID, option.Label, c.name(j), want.RuleText())
			}
		}
	}
}

// feesKnown is false if a preference that is not understood might add a fee.
func (c *labelCheck) feesKnown() bool {
	for i, rule := range c.rules {
		if rule == nil || c.wants[i] == nil && rule.AffectsPrice() {
			return false
		}
	}
	return true
}

// price compares the best with the other correct options.
func (c *labelCheck) price() {
	if !c.feesKnown() {
		return
	}
	best := slices.IndexFunc(c.part.Options, func(o Option) bool { return o.Label == Best })
	if best < 0 {
		return
	}
	bestTotal, known := c.total(best)
	lowest, cheapest := bestTotal, ""
	for i, option := range c.part.Options {
		if total, ok := c.total(i); known && ok && option.Label == Correct && total < lowest {
			lowest, cheapest = total, option.ID
		}
	}
	if id := c.part.Options[best].ID; cheapest != "" {
		c.report(id, "%s is labelled best at $%d with the implied fees, but %s is correct too and costs $%d.", id, bestTotal, cheapest, lowest)
	}
}

// total is an option's price, if it breaks nothing and surely offers whatever must be paid for.
func (c *labelCheck) total(i int) (int, bool) {
	o, wants := &c.options[i], c.knownWants()
	paid := slices.DeleteFunc(slices.Clone(wants), func(want *domain.Want) bool { return !want.AffectsPrice() })
	if o.Noise != "" || o.Fits(wants) == domain.Breaks || o.Fits(paid) != domain.Meets {
		return 0, false
	}
	// A variant of an unknown type may be a cheaper one that fits.
	if slices.ContainsFunc(paid, (*domain.Want).AboutVariant) && slices.ContainsFunc(o.Variants, func(v domain.Variant) bool { return v.Type == "" }) {
		return 0, false
	}
	return o.Price(wants)
}

func (c *labelCheck) undecided() int {
	count := 0
	for _, want := range c.wants {
		if want == nil || c.anyCorrect(want, domain.Unclear) {
			count++
		}
	}
	return count
}
