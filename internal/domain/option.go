package domain

import (
	"math"
	"slices"
)

// Unknown stands for a number that an option does not give.
const Unknown = math.MinInt32

// Unit is one hour or one rating point. Fractions are kept as whole hundredths,
// so that no result depends on a platform's floating point.
const Unit = 100

// Option is a search result in the form that rules read.
// A text that the catalogue does not know is left empty, since it may be a synonym.
type Option struct {
	ID   string
	Name string
	// Noise says why the option is off the route or absurd. It is empty for a real offer.
	Noise string
	// Cost is in dollars. A hotel's costs are in Rooms.
	Cost int

	// Features are the amenities or tags.
	Features []string
	Fees     []Fee
	// OtherFeatures and OtherFees are set when those lists are missing or hold something unknown.
	OtherFeatures, OtherFees bool

	Path, Airlines []string
	// OtherAirlines is set when an airline is unknown, and so may be a known one under another name.
	OtherAirlines bool
	// Hours alternates flights and layovers, in Units.
	Hours []int
	// Fastest is the shortest whole journey in the option's listing, in Units.
	Fastest int

	// Brand is the hotel's brand, the apartment's platform or the rental firm.
	Brand                           string
	Model, Category, Cuisine, Level string
	Rooms                           []Room
	// Capacity is how many people an apartment sleeps or a car seats.
	Bedrooms, Bathrooms, Capacity int
	// Rating is in Units.
	Rating int
	// Reviews counts the one-star reviews first.
	Reviews [5]int
}

// Room is one of a hotel's room types.
type Room struct {
	Type           string
	Capacity, Cost int
}

// Fee is an extra under service or insurance. Dollars is Unknown if its price cannot be read.
type Fee struct {
	Field, Key string
	Offered    bool
	Dollars    int
}

// Verdict is what a rule makes of an option.
type Verdict int

// Unclear covers missing data and the gap round a threshold. No built-in offer is ever Unclear.
const (
	Breaks Verdict = iota
	Unclear
	Meets
)

// Fits is the worst verdict of the wants. A hotel needs one room that suits them all.
func (o *Option) Fits(wants []*Want) Verdict {
	verdict := Meets
	for _, want := range wants {
		verdict = min(verdict, want.Judge(o))
	}
	if len(o.Rooms) > 0 {
		verdict = min(verdict, o.bestRoom(wants))
	}
	return verdict
}

func (o *Option) bestRoom(wants []*Want) Verdict {
	verdict := Breaks
	for _, room := range o.Rooms {
		verdict = max(verdict, room.fits(wants))
	}
	return verdict
}

func (r Room) fits(wants []*Want) Verdict {
	verdict := Meets
	for _, want := range wants {
		if want.AboutRoom() {
			verdict = min(verdict, want.judgeRoom(r))
		}
	}
	return verdict
}

// Room is the cheapest room that suits the wants, or failing that the cheapest of all.
// It is nil for anything but a hotel.
func (o *Option) Room(wants []*Want) *Room {
	var cheapest *Room
	anyFits := o.bestRoom(wants) == Meets
	for i := range o.Rooms {
		room := &o.Rooms[i]
		if (!anyFits || room.fits(wants) == Meets) && (cheapest == nil || room.Cost < cheapest.Cost) {
			cheapest = room
		}
	}
	return cheapest
}

// Base is the cost before fees: for a hotel, that of Room.
func (o *Option) Base(wants []*Want) int {
	if room := o.Room(wants); room != nil {
		return room.Cost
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

// Journey is a flight's whole duration, in Units.
func (o *Option) Journey() int {
	total := 0
	for _, hours := range o.Hours {
		total += hours
	}
	return total
}
