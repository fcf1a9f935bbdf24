package domain

import (
	"slices"
)

// Check is a preference's rule over one field.
type Check struct {
	Field string `toml:"field"`
	// Has is the text, list item or fee key to look for.
	Has string `toml:"has"`
	// Rivals, if given, are the only texts that clearly break the rule.
	Rivals []string `toml:"rivals"`
	// Meets and Breaks are ranges of a number, such as "2..3" or "..0.5, 8..".
	// Without Breaks, whatever does not meet the rule breaks it.
	Meets  string `toml:"meets"`
	Breaks string `toml:"breaks"`
	// Fee is the lowest and highest price of an extra, in dollars: for each day if Daily.
	Fee   []int `toml:"fee"`
	Daily bool  `toml:"daily"`
}

// Kind is the way that a field is checked.
type Kind int

// A Feature is an item of a list, an Extra is a fee, a Text is one of several names, and a Number has ranges.
const (
	Feature Kind = iota
	Extra
	Text
	Number
)

type field struct {
	name    string
	kind    Kind
	aspects string
}

var fields = []field{
	{"amenities", Feature, "flight hotel apartment"},
	{"tags", Feature, "restaurant"},
	{"service", Extra, "flight hotel apartment rental_car"},
	{"insurance", Extra, "rental_car"},
	{"company", Text, "flight"},
	{"layover_city", Text, "flight"},
	{"name", Text, "hotel apartment"},
	{"room_type", Text, "hotel"},
	{"brand", Text, "rental_car"},
	{"model", Text, "rental_car"},
	{"categories", Text, "rental_car"},
	{"cuisine", Text, "restaurant"},
	{"expectation", Text, "restaurant"},
	{"stops", Number, "flight"},
	{"airline_changes", Number, "flight"},
	{"layover_hours", Number, "flight"},
	{"longest_flight_hours", Number, "flight"},
	{"hours_over_fastest", Number, "flight"},
	{"rating", Number, "hotel apartment restaurant"},
	{"room_capacity", Number, "hotel"},
	{"capacity", Number, "apartment"},
	{"bedrooms", Number, "apartment"},
	{"bathrooms", Number, "apartment"},
	{"seats", Number, "rental_car"},
	{"five_star_percent", Number, "restaurant"},
	{"one_star_reviews", Number, "restaurant"},
}

// Kind is the kind of the check's field.
func (c *Check) Kind() Kind {
	return fields[slices.IndexFunc(fields, func(f field) bool { return f.name == c.Field })].kind
}

// AboutRoom reports whether the want decides which of a hotel's rooms is paid for.
func (p *Preference) AboutRoom() bool {
	return p.Check.Field == "room_type" || p.Check.Field == "room_capacity"
}

// Pays reports whether the want implies this fee.
func (w *Want) Pays(fee Fee) bool { return fee.Key == w.Target && fee.Field == w.Check.Field }

// Judge applies the want's rule to an option.
func (w *Want) Judge(o *Option) Verdict {
	switch w.Check.Field {
	case "amenities", "tags":
		return found(slices.Contains(o.Features, w.Target), o.OtherFeatures)
	case "service", "insurance":
		// An unknown amenity may be the same thing, given free.
		maybeFree := slices.Contains(o.Features, "")
		if i := slices.IndexFunc(o.Fees, w.Pays); i >= 0 {
			return found(o.Fees[i].Offered && o.Fees[i].Dollars != Unknown, o.Fees[i].Offered || maybeFree)
		}
		return found(false, o.OtherFees || maybeFree)
	case "room_type", "room_capacity":
		if len(o.Rooms) == 0 {
			return Unclear
		}
		return o.bestRoom([]*Want{w})
	case "name", "brand":
		return w.judgeText(o.Brand)
	case "model":
		return w.judgeText(o.Model)
	case "categories":
		return w.judgeText(o.Category)
	case "cuisine":
		return w.judgeText(o.Cuisine)
	case "expectation":
		return w.judgeText(o.Level)
	case "rating":
		return w.judgeNumber(o.Rating)
	case "capacity", "seats":
		return w.judgeCount(o.Capacity)
	case "bedrooms":
		return w.judgeCount(o.Bedrooms)
	case "bathrooms":
		return w.judgeCount(o.Bathrooms)
	case "one_star_reviews":
		return w.judgeCount(o.Reviews[0])
	case "five_star_percent":
		return w.judgeNumber(fiveStarPercent(o.Reviews))
	}
	return w.judgeItinerary(o)
}

func (w *Want) judgeItinerary(o *Option) Verdict {
	legs := len(o.Path) - 1
	if legs < 1 || len(o.Hours) != 2*legs-1 || len(o.Airlines) != legs {
		return Unclear
	}
	switch w.Check.Field {
	case "stops":
		return w.judgeCount(legs - 1)
	case "layover_city":
		return found(slices.Contains(o.Path[1:legs], w.Target), slices.Contains(o.Path[1:legs], ""))
	case "hours_over_fastest":
		return w.judgeNumber(o.Journey() - o.Fastest)
	case "longest_flight_hours":
		longest := 0
		for leg := range legs {
			longest = max(longest, o.Hours[2*leg])
		}
		return w.judgeNumber(longest)
	case "company":
		if o.OtherAirlines {
			return Unclear
		}
		return unanimous(legs, func(i int) Verdict { return w.judgeText(o.Airlines[i]) })
	case "layover_hours":
		return unanimous(legs-1, func(i int) Verdict { return w.judgeNumber(o.Hours[2*i+1]) })
	}
	return w.judgeAirlineChanges(o.Airlines)
}

// judgeAirlineChanges leaves one flight unclear, and so too three flights on two airlines.
func (w *Want) judgeAirlineChanges(airlines []string) Verdict {
	changes := 0
	for i, airline := range airlines {
		if !slices.Contains(airlines[:i], airline) && i > 0 {
			changes++
		}
	}
	if len(airlines) < 2 || changes > 0 && changes < len(airlines)-1 {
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

func (w *Want) judgeRoom(room Room) Verdict {
	if w.Check.Field == "room_type" {
		return w.judgeText(room.Type)
	}
	return w.judgeCount(room.Capacity)
}

func (w *Want) judgeText(text string) Verdict {
	return found(text == w.Target, text == "" || len(w.Check.Rivals) > 0 && !slices.Contains(w.Check.Rivals, text))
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

// fiveStarPercent rounds up, so that a bare majority stays above 50.
func fiveStarPercent(reviews [5]int) int {
	var total int64
	for _, count := range reviews {
		if count < 0 {
			return Unknown
		}
		total += int64(count)
	}
	if total == 0 {
		return Unknown
	}
	return int((int64(reviews[4])*100*Unit + total - 1) / total)
}
