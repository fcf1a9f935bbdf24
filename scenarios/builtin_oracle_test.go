package scenarios

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// offer is an option as a player reads it. The tests judge it with the code in this file,
// which shares nothing with the catalogue's rules, so that one mistake cannot pass in both.
type offer struct {
	ID, Name, Brand, Model, Categories, Cuisine, Expectation string
	Path, Company, Amenities, Tags                           []string
	Time                                                     []float64
	Capacity, Seats, Rating                                  float64
	Reviews                                                  map[string]float64
	Service, Insurance                                       map[string]*float64
	Room, Cost                                               any

	label Label
}

func readOffers(t testing.TB, part *Part) []*offer {
	t.Helper()
	offers := make([]*offer, len(part.Options))
	for i, option := range part.Options {
		offers[i] = &offer{label: option.Label}
		if err := json.Unmarshal(option.Fields, offers[i]); err != nil || offers[i].ID != option.ID {
			t.Fatalf("option %s is %s: %v", option.ID, option.Fields, err)
		}
	}
	return offers
}

type pricedRoom struct {
	kind           string
	capacity, cost float64
}

// rooms treats anything but a hotel as having one room.
func (o *offer) rooms() []pricedRoom {
	costs, isHotel := o.Cost.([]any)
	if !isHotel {
		return []pricedRoom{{cost: o.Cost.(float64)}}
	}
	var rooms []pricedRoom
	for i, room := range o.Room.([]any) {
		fields := room.(map[string]any)
		rooms = append(rooms, pricedRoom{fields["type"].(string), fields["capacity"].(float64), costs[i].(float64)})
	}
	return rooms
}

func (o *offer) fee(key string) *float64 {
	if fee := o.Service[key]; fee != nil {
		return fee
	}
	return o.Insurance[key]
}

// hours lists the flights from 0, or the layovers from 1.
func (o *offer) hours(from int) []float64 {
	var hours []float64
	for i := from; i < len(o.Time); i += 2 {
		hours = append(hours, o.Time[i])
	}
	return hours
}

func total(numbers []float64) (sum float64) {
	for _, n := range numbers {
		sum += n
	}
	return sum
}

func (o *offer) reviewCount() (sum float64) {
	for _, n := range o.Reviews {
		sum += n
	}
	return sum
}

func (o *offer) airlines() int { return len(slices.Compact(slices.Sorted(slices.Values(o.Company)))) }

func number(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64)
	return n
}

// trial is an offer with one of its rooms, the values in a rule's wording, and the listing's shortest journey.
type trial struct {
	*offer
	room    pricedRoom
	v       []string
	fastest float64
}

var (
	feeWording = regexp.MustCompile(`^(cost_\w+) is offered`)
	wordings   = map[string]func(trial) bool{
		`The amenities include (.+)\.`:         func(t trial) bool { return slices.Contains(t.Amenities, t.v[1]) },
		`The tags include (.+)\.`:              func(t trial) bool { return slices.Contains(t.Tags, t.v[1]) },
		`(cost_\w+) is offered`:                func(t trial) bool { return t.fee(t.v[1]) != nil },
		`The path has no layover`:              func(t trial) bool { return len(t.Path) == 2 },
		`The path has exactly one`:             func(t trial) bool { return len(t.Path) == 3 },
		`The path has a layover in (.+)\.`:     func(t trial) bool { return slices.Contains(t.Path[1:len(t.Path)-1], t.v[1]) },
		`Every flight is with (.+)\.`:          func(t trial) bool { return t.airlines() == 1 && t.Company[0] == t.v[1] },
		`All the flights are with one`:         func(t trial) bool { return t.airlines() == 1 },
		`Each flight is with a different`:      func(t trial) bool { return t.airlines() == len(t.Company) },
		`Every layover lasts 6 hours or more`:  func(t trial) bool { return slices.Min(t.hours(1)) >= 6 },
		`Every layover lasts 2 to 3`:           func(t trial) bool { return slices.Min(t.hours(1)) >= 2 && slices.Max(t.hours(1)) <= 3 },
		`No journey in the listing`:            func(t trial) bool { return total(t.Time) <= t.fastest },
		`No single flight .* (\d+) hours`:      func(t trial) bool { return slices.Max(t.hours(0)) <= number(t.v[1]) },
		`.* name has the \w+ (.+)\.`:           func(t trial) bool { return strings.Contains(t.Name, t.v[1]) },
		`The rating is from (\d+) to (\d+)`:    func(t trial) bool { return t.Rating >= number(t.v[1]) && t.Rating <= number(t.v[2]) },
		`The hotel has a (.+) room, and`:       func(t trial) bool { return t.room.kind == t.v[1] },
		`One room sleeps at least (\d+)`:       func(t trial) bool { return t.room.capacity >= number(t.v[1]) },
		`.* at least three bedrooms`:           func(t trial) bool { return t.Room.(string)[0] >= '3' },
		`.* at least three bathrooms`:          func(t trial) bool { return t.Room.(string)[2] >= '3' },
		`The apartment sleeps at least (\d+)`:  func(t trial) bool { return t.Capacity >= number(t.v[1]) },
		`The car is rented .* brand (.+)\.`:    func(t trial) bool { return t.Brand == t.v[1] },
		`The car's category is (.+)\.`:         func(t trial) bool { return t.Categories == t.v[1] },
		`The model is the (.+)\.`:              func(t trial) bool { return t.Model == t.v[1] },
		`The car has at least (\d+) seats`:     func(t trial) bool { return t.Seats >= number(t.v[1]) },
		`The cuisine is (.+)\.`:                func(t trial) bool { return t.Cuisine == t.v[1] },
		`The price level is (.+)\.`:            func(t trial) bool { return t.Expectation == t.v[1] },
		`More than half of the reviews give f`: func(t trial) bool { return 2*t.Reviews["5_star"] > t.reviewCount() },
		`No review gives one star`:             func(t trial) bool { return t.Reviews["1_star"] == 0 },
	}
)

// oracle judges offers by the wording of each preference's Rule.
type oracle struct{ rules map[string]func(trial) bool }

func (j *oracle) rule(t testing.TB, wording string) func(trial) bool {
	if known := j.rules[wording]; known != nil {
		return known
	}
	for pattern, holds := range wordings {
		if values := regexp.MustCompile("^" + pattern).FindStringSubmatch(wording); values != nil {
			j.rules[wording] = func(t trial) bool { t.v = values; return holds(t) }
			return j.rules[wording]
		}
	}
	t.Fatalf("the tests cannot read the rule %q", wording)
	return nil
}

// judge lists the preferences that an offer breaks, and prices it, taking its most suitable room.
func (j *oracle) judge(t testing.TB, part *Part, o *offer, fastest float64) (broken []int, price float64) {
	for i, room := range o.rooms() {
		var fails []int
		for p, preference := range part.Preferences {
			if !j.rule(t, preference.Rule)(trial{offer: o, room: room, fastest: fastest}) {
				fails = append(fails, p)
			}
		}
		if i == 0 || len(fails) < len(broken) || len(fails) == len(broken) && room.cost < price {
			broken, price = fails, room.cost
		}
	}
	for _, preference := range part.Preferences {
		if key := feeWording.FindStringSubmatch(preference.Rule); key != nil && o.fee(key[1]) != nil {
			price += *o.fee(key[1])
		}
	}
	return broken, price
}
