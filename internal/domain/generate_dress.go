package domain

import (
	"slices"
	"strconv"
	"strings"

	"userbench/internal/seeded"
)

var idPrefixes = map[string]string{"flight": "F", "hotel": "H", "apartment": "A", "rental_car": "C", "restaurant": "R"}

// name deals out ids and names by shuffles that know nothing of the rows.
func (l *listing) name() {
	world := l.catalog.World
	ids, districts, words := l.r.Perm(allRows), l.r.Perm(len(world.Districts)), l.r.Perm(len(world.RestaurantWords))
	for i := range l.rows {
		o := &l.rows[i]
		o.ID = idPrefixes[l.aspect] + strconv.Itoa(ids[i]+1)
		area := l.city().Name + " " + world.Districts[districts[i]]
		switch l.aspect {
		case "flight":
			for _, name := range o.Airlines {
				code := "XX"
				if known := slices.IndexFunc(world.Airlines, func(a Airline) bool { return a.Name == name }); known >= 0 {
					code = world.Airlines[known].Code
				}
				o.flightNumbers = append(o.flightNumbers, code+strconv.Itoa(between(l.r, 100, 2999)))
			}
		case "hotel":
			o.Name = o.Brand + " " + area
		case "apartment":
			o.Name = seeded.Pick(l.r, world.ApartmentStyles) + ", " + area + " (" + o.Brand + ")"
		case "restaurant":
			o.Name = strings.Replace(seeded.Pick(l.r, l.cuisineOf(o.Cuisine).Signs), "*", world.RestaurantWords[words[i]], 1)
		}
	}
}

// spoil turns a row into noise, with one fault that anyone can see in the listing.
func (l *listing) spoil(o *row) {
	const badPrice, badFigure = 0, 1
	fault := l.r.IntN(4)
	switch {
	case fault == badPrice, fault > badFigure+1 && (l.aspect == "rental_car" || l.aspect == "restaurant"):
		o.Cost = between(l.r, 100_000, 999_999)
		if l.r.IntN(3) == 0 {
			o.Cost = -between(l.r, 20, 90)
		}
		for i := range o.Rooms {
			o.Rooms[i].Cost = o.Cost * (i + 1)
		}
		o.Noise = "its price is absurd"
	case l.aspect == "rental_car":
		o.Capacity, o.Noise = 0, "it has no seats"
	case fault == badFigure && l.aspect == "flight":
		o.Hours[0], o.Noise = between(l.r, 90, 400)*Unit, "its hours are absurd"
	case fault == badFigure, l.aspect == "restaurant":
		o.Rating, o.Noise = seeded.Pick(l.r, []int{-4, -2, 14, 17, 25})*Unit, "its rating is off the scale"
	case l.aspect != "flight":
		city := l.elsewhere(o)
		o.Name, o.Noise = strings.Replace(o.Name, l.city().Name, city, 1), "it is in "+city
	case l.r.IntN(2) == 0:
		o.Path[0] = l.elsewhere(o)
		o.Noise = "it leaves from " + o.Path[0]
	default:
		last := len(o.Path) - 1
		o.Path[last] = l.elsewhere(o)
		o.Noise = "it goes to " + o.Path[last]
	}
}

// elsewhere picks a city that is neither the trip's nor on the row's path.
func (l *listing) elsewhere(o *row) string {
	for {
		if city := seeded.Pick(l.r, l.catalog.World.Cities).Name; city != l.city().Name && !slices.Contains(o.Path, city) {
			return city
		}
	}
}
