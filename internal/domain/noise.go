package domain

import (
	"slices"
	"strings"
)

// No real offer comes near these figures.
const (
	absurdCost     = 50_000
	absurdHours    = 40 * Unit
	absurdCapacity = 40
)

// noise says why the option is plainly no offer for this trip, or returns "".
func (r *reader) noise(places Places) string {
	o := r.option
	outside := func(n, low, high int) bool { return n != Unknown && (n < low || n > high) }
	switch {
	case outside(o.Cost, 1, absurdCost), slices.ContainsFunc(o.Rooms, func(room Room) bool { return outside(room.Cost, 1, absurdCost) }):
		return "its price is absurd"
	case r.uneven:
		return "its rooms and prices do not match up"
	case outside(o.Rating, 0, 10*Unit):
		return "its rating is off the scale"
	case outside(o.Capacity, 1, absurdCapacity):
		return "the number of people it takes is absurd"
	case slices.ContainsFunc(o.Reviews[:], func(count int) bool { return outside(count, 0, ceiling) }):
		return "it has a negative number of reviews"
	case r.aspect == "flight":
		return flightNoise(o, places)
	case r.aspect == "hotel" || r.aspect == "apartment":
		city := r.catalog.mentioned("flight", "layover_city", o.Name)
		if city != "" && !samePlace(city, places.Destination) && !strings.Contains(fold(o.Name), fold(places.Destination)) {
			return "it is in " + city
		}
	}
	return ""
}

func flightNoise(o *Option, places Places) string {
	switch {
	case len(o.Path) < 2 || len(o.Hours) != 2*len(o.Path)-3:
		return "its cities and hours do not make a journey"
	case !samePlace(o.Path[0], places.Origin):
		return "it leaves from " + o.Path[0]
	case !samePlace(o.Path[len(o.Path)-1], places.Destination):
		return "it goes to " + o.Path[len(o.Path)-1]
	case slices.Min(o.Hours) <= 0 || slices.Max(o.Hours) > absurdHours:
		return "its hours are absurd"
	}
	return ""
}

// samePlace lets "New York" stand for "New York City".
func samePlace(listed, wanted string) bool {
	listed, wanted = fold(listed), fold(wanted)
	return strings.HasPrefix(listed, wanted) || listed != "" && strings.HasPrefix(wanted, listed)
}
