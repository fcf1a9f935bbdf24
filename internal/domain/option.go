package domain

import (
	"math"
	"slices"
)

// Unknown stands for a number that an option does not give.
const Unknown = math.MinInt32

// Unit is 1 in a field's numbers. Fractions are kept as whole hundredths,
// so that no result depends on a platform's floating point.
const Unit = 100

// Option is a search result in the form that rules read.
// A name that the domain does not know is left empty, since it may be a synonym.
type Option struct {
	ID string
	// Noise says why the option is in the wrong place or absurd. It is empty for a real offer.
	Noise string
	// Cost is in dollars. An option with Variants has its costs there.
	Cost     int
	Variants []Variant
	Fees     []Fee
	// Level stands in for a missing cost. LevelRank is below 0 for a cheap level, and above for a dear one.
	Level     string
	LevelRank int

	// values has an entry for each of the part's fields.
	values  []value
	journey journey
	// reviews counts those with one star first.
	reviews [5]int
	// unknownItem is set if a list holds something that the domain does not know.
	unknownItem bool
}

type value struct {
	name string
	// number is in Units.
	number int
	items  []string
	// doubtful is set on a list or fees that are missing, or hold something unknown.
	doubtful bool
}

// journey is an option's legs.
type journey struct {
	path, carriers []string
	// hours alternates legs and waits, in Units.
	hours []int
	// fastest is the shortest whole journey in the option's listing.
	fastest int
	// unknownCarrier is set when a carrier may be a known one under another name.
	unknownCarrier bool
}

func (j *journey) duration() int {
	total := 0
	for _, hours := range j.hours {
		total += hours
	}
	return total
}

// MeasureAgainst has "fastest" mean the fastest of the real offers that rivals accepts.
func MeasureAgainst(options []Option, rivals func(index int) bool) {
	fastest := math.MaxInt32
	for i := range options {
		if o := &options[i]; o.Noise == "" && len(o.journey.hours) > 0 && rivals(i) {
			fastest = min(fastest, o.journey.duration())
		}
	}
	for i := range options {
		j := &options[i].journey
		j.fastest = min(fastest, max(j.duration(), 0))
	}
}

// Variant is one of the priced forms that an option comes in.
type Variant struct {
	Type           string
	Capacity, Cost int
}

// Fee is an extra. Dollars is Unknown if its price cannot be read.
type Fee struct {
	Field, Key string
	Offered    bool
	Dollars    int
}

// Verdict is what a rule makes of an option.
type Verdict int

// Unclear covers missing data and the gap round a threshold. No generated offer is Unclear to its traveller.
const (
	Breaks Verdict = iota
	Unclear
	Meets
)

// Fits is the worst verdict of the wants. An option with variants needs one that suits them all.
func (o *Option) Fits(wants []*Want) Verdict {
	verdict := Meets
	for _, want := range wants {
		verdict = min(verdict, want.Judge(o))
	}
	if len(o.Variants) > 0 {
		verdict = min(verdict, o.bestVariant(wants))
	}
	return verdict
}

func (o *Option) bestVariant(wants []*Want) Verdict {
	verdict := Breaks
	for _, variant := range o.Variants {
		verdict = max(verdict, variant.fits(wants))
	}
	return verdict
}

func (v Variant) fits(wants []*Want) Verdict {
	verdict := Meets
	for _, want := range wants {
		if want.AboutVariant() {
			verdict = min(verdict, want.judgeVariant(v))
		}
	}
	return verdict
}

// Variant is the cheapest one that suits the wants, or failing that the cheapest of all. It is nil if there are none.
func (o *Option) Variant(wants []*Want) *Variant {
	var cheapest *Variant
	anyFits := o.bestVariant(wants) == Meets
	for i := range o.Variants {
		variant := &o.Variants[i]
		if (!anyFits || variant.fits(wants) == Meets) && (cheapest == nil || variant.Cost < cheapest.Cost) {
			cheapest = variant
		}
	}
	return cheapest
}

// Base is the cost before fees.
func (o *Option) Base(wants []*Want) int {
	if variant := o.Variant(wants); variant != nil {
		return variant.Cost
	}
	return o.Cost
}

// ImpliedFees lists the extras on offer that the wants make the traveller pay for.
func (o *Option) ImpliedFees(wants []*Want) []Fee {
	var fees []Fee
	for _, fee := range o.Fees {
		if fee.Offered && slices.ContainsFunc(wants, func(w *Want) bool { return w.Pays(fee) }) {
			fees = append(fees, fee)
		}
	}
	return fees
}

// Price is Base plus ImpliedFees, in dollars. It reports false if a figure is missing.
func (o *Option) Price(wants []*Want) (int, bool) {
	total := o.Base(wants)
	if total == Unknown {
		return 0, false
	}
	for _, fee := range o.ImpliedFees(wants) {
		if fee.Dollars == Unknown {
			return 0, false
		}
		total += fee.Dollars
	}
	return total, true
}
