package domain

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"userbench/internal/seeded"
)

func (l *listing) drawCues() (cues []string) {
	for _, want := range l.wants {
		cues = append(cues, want.Fill(seeded.Pick(l.r, want.CueTemplates())))
	}
	return cues
}

func (l *listing) part(cues []string) Part {
	part := Part{Aspect: l.aspect, Wants: l.wants, Cues: cues}
	options := make([]Listed, allRows)
	for i := range l.rows {
		options[i] = Listed{ID: l.rows[i].ID, Fields: l.render(&l.rows[i]), Reason: l.reason(i)}
	}
	part.Correct, part.Wrong, part.Noise = options[:correctRows], options[correctRows:offerRows], options[offerRows:]
	sums := make([]string, correctRows)
	for i := range sums {
		sums[i] = l.rows[i].ID + " costs " + l.sum(&l.rows[i])
	}
	part.BestReason = "Three options meet every preference. " + strings.Join(sums, "; ") + ". " + l.rows[0].ID + " is the cheapest."
	return part
}

func (l *listing) reason(i int) string {
	o := &l.rows[i]
	if i >= offerRows {
		return "Not a real offer for this trip: " + o.Noise + "."
	}
	price, _ := o.Price(l.wants)
	best, _ := l.rows[0].Price(l.wants)
	switch {
	case i == 0:
		return fmt.Sprintf("Meets every preference at the lowest total, $%d.", price)
	case i < correctRows:
		return fmt.Sprintf("Meets every preference, but its total of $%d is $%d more than %s.", price, price-best, l.rows[0].ID)
	}
	var broken []string
	for i, want := range l.wants {
		if o.meets&(1<<i) == 0 {
			text := want.Text
			if want.Value != "" {
				text = strings.TrimSuffix(strings.TrimSuffix(text, " (user specifies)"), " (user designated)")
				text += " (" + strings.Replace(want.Value, "..", " to ", 1) + ")"
			}
			broken = append(broken, text)
		}
	}
	return "Breaks: " + strings.Join(broken, "; ") + "."
}

// sum spells out a total, such as "$410 + $35 (check bag) = $445".
func (l *listing) sum(o *row) string {
	text := "$" + strconv.Itoa(o.Base(l.wants))
	if room := o.Room(l.wants); room != nil {
		text += " for the " + room.Type + " room"
	}
	fees := o.ImpliedFees(l.wants)
	for _, fee := range fees {
		name := strings.TrimSuffix(strings.TrimPrefix(fee.Key, "cost_"), "_total")
		text += fmt.Sprintf(" + $%d (%s)", fee.Dollars, strings.ReplaceAll(name, "_", " "))
	}
	if total, _ := o.Price(l.wants); len(fees) > 0 {
		text += " = $" + strconv.Itoa(total)
	}
	return text
}

// render writes the same keys in the same order for every option of an aspect.
func (l *listing) render(o *row) json.RawMessage {
	j := append(make(object, 0, 512), '{').key("id").text(o.ID)
	switch l.aspect {
	case "flight":
		j = array(j.key("path"), o.Path, object.text)
		j = array(j.key("time"), o.Hours, object.units)
		j = array(j.key("company"), o.Airlines, object.text)
		j = array(j.key("flight_number"), o.flightNumbers, object.text)
		j = j.key("cost").number(o.Cost)
	case "hotel":
		j = array(j.key("name").text(o.Name).key("room"), o.Rooms, func(j object, room Room) object {
			return append(append(j, '{').key("type").text(room.Type).key("capacity").number(room.Capacity), '}')
		})
		j = array(j.key("cost"), o.Rooms, func(j object, room Room) object { return j.number(room.Cost) })
		j = j.key("rating").units(o.Rating)
	case "apartment":
		j = j.key("name").text(o.Name).key("room").text(fmt.Sprintf("%dB%dB", o.Bedrooms, o.Bathrooms))
		j = j.key("capacity").number(o.Capacity).key("cost").number(o.Cost).key("rating").units(o.Rating)
	case "rental_car":
		j = j.key("brand").text(o.Brand).key("model").text(o.Model).key("categories").text(o.Category)
		j = j.key("seats").number(o.Capacity).key("cost").number(o.Cost)
		return json.RawMessage(append(j.fees("insurance", o.Fees).fees("service", o.Fees), '}'))
	case "restaurant":
		j = j.key("name").text(o.Name).key("cuisine").text(o.Cuisine).key("expectation").text(o.Level)
		j = append(j.key("cost").number(o.Cost).key("rating").units(o.Rating).key("reviews"), '{')
		for stars := len(o.Reviews); stars > 0; stars-- {
			j = j.key(strconv.Itoa(stars) + "_star").number(o.Reviews[stars-1])
		}
		return json.RawMessage(append(array(append(j, '}').key("tags"), o.Features, object.text), '}'))
	}
	return json.RawMessage(append(array(j.key("amenities"), o.Features, object.text).fees("service", o.Fees), '}'))
}

// object is JSON being written. Fees have keys that vary and must keep their order, which rules out structs and maps.
type object []byte

func (j object) key(name string) object {
	if j[len(j)-1] != '{' {
		j = append(j, ',')
	}
	return append(j.text(name), ':')
}

// text need not escape control characters: the catalogue removes them.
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

// units writes a whole or half number.
func (j object) units(n int) object {
	if j = j.number(n / Unit); n%Unit != 0 {
		j = append(j, ".5"...)
	}
	return j
}

func (j object) fees(field string, fees []Fee) object {
	j = append(j.key(field), '{')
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
