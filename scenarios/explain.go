package scenarios

import (
	"slices"
	"strings"

	"userbench/internal/domain"
)

// Explanation is what a domain's rules can say of a part's labels. Where they leave doubt, it says nothing.
type Explanation struct{ check *labelCheck }

// Explain reads a part by its domain's rules.
func Explain(d *domain.Domain, part *Part) Explanation {
	return Explanation{check: newLabelCheck(d, part)}
}

// Want is the part's nth preference with its value, or nil if that is not known.
func (e Explanation) Want(n int) *domain.Want { return e.check.wants[n] }

func (e Explanation) index(id string) int {
	return slices.IndexFunc(e.check.part.Options, func(o Option) bool { return o.ID == id })
}

// Judge says whether an option meets the nth preference. A rule that the labels contradict decides nothing.
func (e Explanation) Judge(id string, n int) domain.Verdict {
	c, i, want := e.check, e.index(id), e.Want(n)
	switch {
	case i < 0 || c.part.Options[i].Label == Noise:
		return domain.Unclear
	case c.isCorrect(i):
		return domain.Meets
	case want == nil || c.anyCorrect(want, domain.Breaks):
		return domain.Unclear
	}
	return want.Judge(&c.options[i])
}

// Bill is what an option costs the user, in dollars.
type Bill struct {
	Total, Base int
	// Variant names the form that Base pays for, if the option has several.
	Variant string
	// Fees are the extras that the preferences call for.
	Fees []domain.Fee
}

// Bill prices a best or correct option. It is nil for any other, and where a figure or a fee is in doubt.
func (e Explanation) Bill(id string) *Bill {
	c, i := e.check, e.index(id)
	if i < 0 || !c.isCorrect(i) || !c.feesKnown() {
		return nil
	}
	total, known := c.total(i)
	if !known {
		return nil
	}
	option, wants := &c.options[i], c.knownWants()
	bill := &Bill{Total: total, Base: option.Base(wants), Fees: option.ImpliedFees(wants)}
	if variant := option.Variant(wants); variant != nil {
		bill.Variant = variant.Type
	}
	return bill
}

// Verdicts says whether an option meets each of a part's preferences, in their order. A generated option records
// what it breaks, which holds whatever has become of the domain's rules since. Any other is read by those rules.
func (s *Scenario) Verdicts(part *Part, id string) []domain.Verdict {
	option, _ := part.Option(id)
	if verdicts := recordedVerdicts(part, option.Reason); verdicts != nil {
		return verdicts
	}
	verdicts := slices.Repeat([]domain.Verdict{domain.Unclear}, len(part.Preferences))
	if d, err := s.Domain.Load(); err == nil {
		rules := Explain(d, part)
		for n := range verdicts {
			verdicts[n] = rules.Judge(id, n)
		}
	}
	return verdicts
}

// recordedVerdicts reads a reason such as "Breaks: prefer a garden; prefer an airline (Delta).".
// It is nil unless every item names exactly one preference.
func recordedVerdicts(part *Part, reason string) []domain.Verdict {
	list, generated := strings.CutPrefix(reason, "Breaks: ")
	if !generated {
		return nil
	}
	verdicts := slices.Repeat([]domain.Verdict{domain.Meets}, len(part.Preferences))
	for item := range strings.SplitSeq(strings.TrimSuffix(list, "."), "; ") {
		named := func(p Preference) bool { return describes(item, p.Text) }
		n := slices.IndexFunc(part.Preferences, named)
		if n < 0 || slices.ContainsFunc(part.Preferences[n+1:], named) {
			return nil
		}
		verdicts[n] = domain.Breaks
	}
	return verdicts
}

// describes reports whether an item is what domain.Want.Describe makes of a preference's text, with any value.
func describes(item, text string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(text, " (user specifies)"), " (user designated)")
	value, found := strings.CutPrefix(item, stem)
	return item == text || found && strings.HasPrefix(value, " (")
}
