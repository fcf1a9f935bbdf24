package domain

import "slices"

// Check is a preference's rule over one field, or over one measure of a field.
type Check struct {
	Field string `toml:"field"`
	// Has is the name, list item or fee key to look for.
	Has string `toml:"has"`
	// Rivals, if given, are the only names that clearly break the rule.
	Rivals []string `toml:"rivals"`
	// Meets and Breaks are ranges of a number, such as "2..3" or "..0.5, 8..".
	// Without Breaks, whatever does not meet the rule breaks it.
	Meets  string `toml:"meets"`
	Breaks string `toml:"breaks"`
	// Fee is the lowest and highest price of an extra, in dollars: for each day if Daily.
	Fee   []int `toml:"fee"`
	Daily bool  `toml:"daily"`

	fact `toml:"-" json:"-"`
}

// fact is something about an option that a check can name.
type fact struct {
	field *Field
	// measure is empty for the field's own value.
	measure string
	// names are the known values, if the fact is a name, an item or a fee.
	names spellings
}

// measures lists what can be measured of the kinds that have no single value.
var measures = map[Kind][]string{
	Variants: {"type", "capacity"},
	Reviews:  {"top_percent", "bottom_count"},
	Legs:     {"stops", "via", "carrier", "carrier_changes", "wait", "longest_leg", "over_fastest"},
}

// IsNumber reports whether the check takes ranges, and not a name.
func (c *Check) IsNumber() bool { return c.names == nil }

// Kind is the kind of the field that the check reads.
func (c *Check) Kind() Kind { return c.field.Kind }

// Pays reports whether the want implies this fee.
func (w *Want) Pays(fee Fee) bool { return fee.Key == w.Target && fee.Field == w.Check.Field }

// Judge applies the want's rule to an option of its part.
func (w *Want) Judge(o *Option) Verdict {
	own := &o.values[w.Check.field.index]
	switch w.Check.field.Kind {
	case List:
		return found(slices.Contains(own.items, w.Target), own.doubtful)
	case Fees:
		// An unknown item may be the same thing, given free.
		if i := slices.IndexFunc(o.Fees, w.Pays); i >= 0 {
			return found(o.Fees[i].Offered && o.Fees[i].Dollars != Unknown, o.Fees[i].Offered || o.unknownItem)
		}
		return found(false, own.doubtful || o.unknownItem)
	case Name:
		return w.judgeName(own.name)
	case Number:
		return w.judgeNumber(own.number)
	case Variants:
		if len(o.Variants) == 0 {
			return Unclear
		}
		return o.bestVariant([]*Want{w})
	case Reviews:
		if w.Check.measure == "bottom_count" {
			return w.judgeCount(o.reviews[0])
		}
		return w.judgeNumber(topPercent(o.reviews))
	}
	return w.judgeJourney(&o.journey)
}

func (w *Want) judgeJourney(j *journey) Verdict {
	legs := len(j.path) - 1
	if legs < 1 || len(j.hours) != 2*legs-1 || len(j.carriers) != legs {
		return Unclear
	}
	switch w.Check.measure {
	case "stops":
		return w.judgeCount(legs - 1)
	case "via":
		return found(slices.Contains(j.path[1:legs], w.Target), slices.Contains(j.path[1:legs], ""))
	case "over_fastest":
		return w.judgeNumber(j.duration() - j.fastest)
	case "longest_leg":
		longest := 0
		for leg := range legs {
			longest = max(longest, j.hours[2*leg])
		}
		return w.judgeNumber(longest)
	case "carrier":
		if j.unknownCarrier {
			return Unclear
		}
		return unanimous(legs, func(i int) Verdict { return w.judgeName(j.carriers[i]) })
	case "wait":
		return unanimous(legs-1, func(i int) Verdict { return w.judgeNumber(j.hours[2*i+1]) })
	}
	return w.judgeCarrierChanges(j.carriers)
}

// judgeCarrierChanges leaves one leg unclear, and so too three legs on two carriers.
func (w *Want) judgeCarrierChanges(carriers []string) Verdict {
	changes := 0
	for i, carrier := range carriers {
		if !slices.Contains(carriers[:i], carrier) && i > 0 {
			changes++
		}
	}
	if len(carriers) < 2 || changes > 0 && changes < len(carriers)-1 {
		return Unclear
	}
	return w.judgeCount(changes)
}

// unanimous is the verdict that all n items share. With none, or a split, it is Unclear.
func unanimous(n int, judge func(int) Verdict) Verdict {
	verdict := Unclear
	for i := range n {
		if next := judge(i); i == 0 {
			verdict = next
		} else if next != verdict {
			return Unclear
		}
	}
	return verdict
}

func found(present, doubtful bool) Verdict {
	switch {
	case present:
		return Meets
	case doubtful:
		return Unclear
	}
	return Breaks
}

func (w *Want) judgeVariant(variant Variant) Verdict {
	if w.Check.measure == "type" {
		return w.judgeName(variant.Type)
	}
	return w.judgeCount(variant.Capacity)
}

func (w *Want) judgeName(name string) Verdict {
	return found(name == w.Target, name == "" || len(w.Check.Rivals) > 0 && !slices.Contains(w.Check.Rivals, name))
}

func (w *Want) judgeCount(count int) Verdict {
	if count == Unknown {
		return Unclear
	}
	return w.judgeNumber(count * Unit)
}

func (w *Want) judgeNumber(units int) Verdict {
	if units == Unknown {
		return Unclear
	}
	return found(within(w.meets, units), len(w.breaks) > 0 && !within(w.breaks, units))
}

// topPercent rounds up, so that a bare majority stays above 50.
func topPercent(reviews [5]int) int {
	total := 0
	for _, count := range reviews {
		if count < 0 {
			return Unknown
		}
		total += count
	}
	if total == 0 {
		return Unknown
	}
	return (reviews[4]*100*Unit + total - 1) / total
}
