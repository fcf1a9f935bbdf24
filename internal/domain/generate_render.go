package domain

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"userbench/internal/seeded"
)

// render gives the options their ids, turns the last few into noise, and writes them all as JSON.
func (l *listing) render() []Listed {
	listed := make([]Listed, optionCount)
	decks := map[string][]int{}
	for i, number := range l.r.Perm(optionCount) {
		o := &l.options[i]
		o.ID = l.part.Letter + strconv.Itoa(number+1)
		if i >= offerCount {
			l.spoil(o)
		}
		// Each option takes the next word of a shuffled list, so that names repeat only if the list is short.
		word := func(list string) string {
			words := l.domain.Lists[list]
			if len(words) == 0 {
				return ""
			}
			if decks[list] == nil {
				decks[list] = l.r.Perm(len(words))
			}
			return words[decks[list][number%len(words)]]
		}
		j := append(make(object, 0, 512), '{').key("id").text(o.ID)
		for _, f := range l.part.Fields {
			if !f.hidden {
				j = l.write(j.key(f.Key), o, f, word)
			}
		}
		listed[i] = Listed{ID: o.ID, Fields: json.RawMessage(append(j, '}'))}
	}
	return listed
}

func (l *listing) write(j object, o *draftOption, f *Field, word func(list string) string) object {
	own := &o.values[f.index]
	switch f.Kind {
	case Number:
		return j.units(own.number)
	case Name, Text:
		return j.text(l.format(o, cmp.Or(f.Format, "{value}"), own.name, word))
	case List:
		return array(j, own.items, object.text)
	case Fees:
		return j.fees(f.Key, o.Fees)
	case Variants:
		return array(j, o.Variants, func(j object, v Variant) object {
			return append(append(j, '{').key("type").text(v.Type).key("capacity").number(v.Capacity), '}')
		})
	case Reviews:
		j = append(j, '{')
		for i, count := range slices.Backward(o.reviews[:]) {
			j = j.key(strconv.Itoa(i+1) + "_star").number(count)
		}
		return append(j, '}')
	case Legs:
		return array(j, o.journey.path, object.text)
	case LegHours:
		return array(j, o.journey.hours, object.units)
	case LegCarriers:
		return array(j, o.journey.carriers, object.text)
	case LegCodes:
		return array(j, o.journey.carriers, func(j object, carrier string) object { return j.text(l.legCode(carrier)) })
	}
	if len(o.Variants) > 0 {
		return array(j, o.Variants, func(j object, v Variant) object { return j.number(v.Cost) })
	}
	return j.number(o.Cost)
}

func (l *listing) format(o *draftOption, template, own string, word func(list string) string) string {
	return Fill(template, func(name string) string {
		f, leader := l.part.field(name), l.part.leaderOf(name)
		switch {
		case name == "value":
			return own
		case name == "city":
			return o.place
		case leader == nil:
			return word(name)
		case f != nil && f.Kind == Number:
			return string(object(nil).units(o.values[f.index].number))
		case f != nil && f.Kind == Name:
			return o.values[f.index].name
		}
		if choices := o.rows[leader.index].cells[name].names; len(choices) > 0 {
			return Fill(seeded.Pick(l.r, choices), word)
		}
		return ""
	})
}

func (l *listing) legCode(carrier string) string {
	rows := l.part.fieldOf(LegCarriers).rows
	i := slices.IndexFunc(rows, func(r row) bool { return l.carrierName(&r) == carrier })
	return rows[i].name("code") + strconv.Itoa(between(l.r, 100, 2999))
}

// spoil turns an option into noise, with one fault that anyone can see in the listing.
func (l *listing) spoil(o *draftOption) {
	// A nil field stands for the price.
	faulty := []*Field{nil}
	for _, f := range l.part.Fields {
		if f.showsPlace() || f.Kind == Legs {
			faulty = append(faulty, f, f)
		} else if f.Kind == LegHours || len(f.valid) == 1 && f.valid[0].high < largest && !f.hidden {
			faulty = append(faulty, f)
		}
	}
	j := &o.journey
	switch f := seeded.Pick(l.r, faulty); {
	case f == nil:
		o.Cost = between(l.r, 2*l.part.absurdPrice, 20*l.part.absurdPrice-1)
		if l.r.IntN(3) == 0 {
			o.Cost = -between(l.r, 20, 90)
		}
		for i := range o.Variants {
			o.Variants[i].Cost = o.Cost * (i + 1)
		}
		o.Noise = "its price is absurd"
	case f.Kind == Number:
		o.values[f.index].number = seeded.Pick(l.r, []int{-2 * Unit, -4 * Unit, 2*f.valid[0].high + 5*Unit, 10*f.valid[0].high + Unit})
		o.values[f.index].number = outside(f.valid, o.values[f.index].number)
		o.Noise = absurdFigure(f)
	case f.Kind == LegHours:
		j.hours[0] = between(l.r, 90, 400) * Unit
		o.Noise = "its hours are absurd"
	case f.Kind != Legs:
		o.place = l.elsewhere(o)
		o.Noise = "it is in " + o.place
	case l.r.IntN(2) == 0:
		j.path[0] = l.elsewhere(o)
		o.Noise = "it leaves from " + j.path[0]
	default:
		j.path[len(j.path)-1] = l.elsewhere(o)
		o.Noise = "it goes to " + j.path[len(j.path)-1]
	}
}

// outside returns a number unless a range that is open below holds it, and then one above that range.
func outside(valid []span, number int) int {
	if within(valid, number) {
		return 3*valid[0].high + Unit
	}
	return number
}

// elsewhere picks a place that is neither the scenario's nor on the option's path.
func (l *listing) elsewhere(o *draftOption) string {
	for {
		name := seeded.Pick(l.r, l.domain.Places).Name
		if name != l.place().Name && !slices.Contains(o.journey.path, name) {
			return name
		}
	}
}

// object is JSON being written. Its keys vary and must keep their order, which rules out structs and maps.
type object []byte

func (j object) key(name string) object {
	if j[len(j)-1] != '{' {
		j = append(j, ',')
	}
	return append(j.text(name), ':')
}

// text need not escape control characters, since loading removes them.
func (j object) text(text string) object {
	j = append(j, '"')
	for i := range len(text) {
		if text[i] == '"' || text[i] == '\\' {
			j = append(j, '\\')
		}
		j = append(j, text[i])
	}
	return append(j, '"')
}

func (j object) number(n int) object { return strconv.AppendInt(j, int64(n), 10) }

func (j object) units(n int) object { return strconv.AppendFloat(j, float64(n)/Unit, 'f', -1, 64) }

func (j object) fees(field string, fees []Fee) object {
	j = append(j, '{')
	for _, fee := range fees {
		if fee.Field == field && fee.Offered {
			j = j.key(fee.Key).number(fee.Dollars)
		} else if fee.Field == field {
			j = append(j.key(fee.Key), "null"...)
		}
	}
	return append(j, '}')
}

func array[T any](j object, items []T, write func(object, T) object) object {
	j = append(j, '[')
	for i, item := range items {
		if i > 0 {
			j = append(j, ',')
		}
		j = write(j, item)
	}
	return append(j, ']')
}
