package scenarios

import (
	"slices"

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
