package domain

import (
	"slices"

	"userbench/internal/seeded"
)

// facet draws some fields that depend on each other, such as a car's model and seats.
type facet struct {
	fields []string
	draw   func(*row)
}

// fillDetails draws each facet of each row again and again until the rules agree with the row's plan.
func (l *listing) fillDetails() bool {
	const tries = 250
	for _, f := range l.facets() {
		var wants uint
		for i, want := range l.wants {
			if slices.Contains(f.fields, want.Check.Field) {
				wants |= 1 << i
			}
		}
		for i := range l.rows {
			row := &l.rows[i]
			f.draw(row)
			for try := 0; !l.asPlanned(row, wants); try++ {
				if try == tries {
					return false
				}
				f.draw(row)
			}
		}
	}
	return true
}

func (l *listing) facets() []facet {
	switch l.aspect {
	case "flight":
		return []facet{l.itinerary()}
	case "hotel":
		return []facet{l.brand("name"), l.rating(), l.rooms()}
	case "apartment":
		return []facet{l.brand("name"), l.rating(), l.layout()}
	case "rental_car":
		return []facet{l.brand("brand"), l.vehicle()}
	}
	return []facet{l.cuisine(), l.level(), l.rating(), l.reviews()}
}

// pool gives the values that a text field takes in this listing. A wanted value fills half
// of the offers, so one rival fills the other half, or the commonest value would be the answer.
// Half of the other listings also have just two values, so that two is no sure sign of a want.
func (l *listing) pool(field string, stock []string) []string {
	want := l.wanted(field)
	if want == nil {
		if l.r.IntN(2) == 0 {
			return stock
		}
		order := l.r.Perm(len(stock))
		return []string{stock[order[0]], stock[order[1]]}
	}
	rivals := want.Check.Rivals
	if len(rivals) == 0 {
		for _, other := range l.suitable(want.Preference) {
			if other != want {
				rivals = append(rivals, other.Target)
			}
		}
	}
	if len(rivals) == 0 {
		rivals = keep(stock, func(value string) bool { return value != want.Target })
	}
	return []string{want.Target, seeded.Pick(l.r, rivals)}
}

func (l *listing) stockPool(field string) []string {
	return l.pool(field, l.catalog.World.Stock(l.aspect, field))
}

func (l *listing) brand(field string) facet {
	brands := l.stockPool(field)
	return facet{[]string{field}, func(o *row) { o.Brand = seeded.Pick(l.r, brands) }}
}

// rating gives the offers outside a wanted range one rival range, as pool does for names.
func (l *listing) rating() facet {
	var ratings []int
	for points := 5; points <= 10; points++ {
		ratings = append(ratings, points*Unit)
	}
	accepts := func(want *Want, rating int) bool {
		return want.Judge(&Option{Rating: rating}) == Meets
	}
	if want := l.wanted("rating"); want == nil {
		ratings = ratings[1:]
	} else if rivals := keep(want.Wants, func(other *Want) bool {
		return !slices.ContainsFunc(ratings, func(rating int) bool { return accepts(want, rating) && accepts(other, rating) })
	}); len(rivals) > 0 {
		rival := seeded.Pick(l.r, rivals)
		ratings = keep(ratings, func(rating int) bool { return accepts(want, rating) || accepts(rival, rating) })
	}
	return facet{[]string{"rating"}, func(o *row) {
		if len(ratings) > 0 {
			o.Rating = seeded.Pick(l.r, ratings)
		}
	}}
}

// rooms gives each hotel half of the room types.
func (l *listing) rooms() facet {
	kinds := l.catalog.World.Rooms
	return facet{[]string{"room_type", "room_capacity"}, func(o *row) {
		o.Rooms = o.Rooms[:0]
		left := len(kinds) / 2
		for i, kind := range kinds {
			if l.r.IntN(len(kinds)-i) < left {
				left--
				// Cost holds the room's relative price until setPrices scales it.
				o.Rooms = append(o.Rooms, Room{Type: kind.Type, Capacity: seeded.Pick(l.r, kind.Sleeps), Cost: kind.Prices + l.r.IntN(8)})
			}
		}
	}}
}

// layout sleeps two to a bedroom, so a cue about three couples cannot also ask for more capacity.
func (l *listing) layout() facet {
	return facet{[]string{"bedrooms", "bathrooms", "capacity"}, func(o *row) {
		o.Bedrooms = between(l.r, 1, 4)
		o.Bathrooms = between(l.r, max(1, o.Bedrooms-2), o.Bedrooms)
		o.Capacity = between(l.r, 2*o.Bedrooms, 2*o.Bedrooms+1)
	}}
}

func (l *listing) vehicle() facet {
	vehicles := l.catalog.World.Vehicles
	if l.wanted("categories") != nil {
		categories := l.stockPool("categories")
		vehicles = keep(vehicles, func(v Vehicle) bool { return slices.Contains(categories, v.Category) })
	} else if l.wanted("model") != nil || l.wanted("seats") == nil && l.r.IntN(2) == 0 {
		models := l.stockPool("model")
		vehicles = keep(vehicles, func(v Vehicle) bool { return slices.Contains(models, v.Model) })
	}
	return facet{[]string{"model", "categories", "seats"}, func(o *row) {
		if len(vehicles) > 0 {
			v := seeded.Pick(l.r, vehicles)
			o.Model, o.Category, o.Capacity = v.Model, v.Category, v.Seats
		}
	}}
}

// cuisineOf finds a cuisine. One that only a user's catalogue knows counts as a country's.
func (l *listing) cuisineOf(name string) Cuisine {
	for _, cuisine := range l.catalog.World.Cuisines {
		if cuisine.Name == name {
			return cuisine
		}
	}
	return Cuisine{Name: name, Group: "country", Signs: []string{"* Kitchen", "The * Table"}}
}

// cuisine keeps snack places and sit-down restaurants in separate listings, since their prices differ.
func (l *listing) cuisine() facet {
	var stock []string
	want := l.wanted("cuisine")
	for _, cuisine := range l.catalog.World.Cuisines {
		if want == nil && cuisine.Group != "casual" || want != nil && cuisine.Group == l.cuisineOf(want.Target).Group {
			stock = append(stock, cuisine.Name)
		}
	}
	cuisines := l.pool("cuisine", stock)
	if want != nil && len(want.Check.Rivals) == 0 && slices.Contains(stock, want.Target) {
		cuisines[1] = seeded.Pick(l.r, keep(stock, func(name string) bool { return name != want.Target }))
	}
	return facet{[]string{"cuisine"}, func(o *row) { o.Cuisine = seeded.Pick(l.r, cuisines) }}
}

// level matters only when it is wanted. Otherwise setPrices derives it from the cost.
func (l *listing) level() facet {
	levels := l.stockPool("expectation")
	return facet{[]string{"expectation"}, func(o *row) { o.Level = seeded.Pick(l.r, levels) }}
}

// reviews keeps the five-star share well away from a half, so that nobody needs a calculator.
func (l *listing) reviews() facet {
	return facet{[]string{"five_star_percent", "one_star_reviews"}, func(o *row) {
		total, points := between(l.r, 80, 900), o.Rating/Unit
		share := between(l.r, 2*points+4, 4*points)
		if l.r.IntN(2) == 0 && (points >= 8 || l.wanted("five_star_percent") != nil) {
			share = between(l.r, 60, 40+4*points)
		}
		five := total * share / 100
		four := (total - five) * (13*points - 45) / 100
		rest := total - five - four
		one := l.r.IntN(2) * (1 + rest*between(l.r, 5, 20)/100)
		two := (rest - one) * between(l.r, 20, 40) / 100
		o.Reviews = [5]int{one, two, rest - one - two, four, five}
	}}
}

var (
	stopCounts   = []int{0, 0, 0, 1, 1, 1, 1, 1, 1, 2}
	layoverHours = []int{50, 100, 150, 150, 200, 200, 250, 300, 300, 400, 500, 800, 900, 1000}
)

func (l *listing) itinerary() facet {
	cities := l.catalog.World.Cities
	var hubs []int
	for _, name := range l.pool("layover_city", l.route.hubNames) {
		if hub := slices.IndexFunc(cities, func(c City) bool { return c.Name == name }); hub >= 0 {
			hubs = append(hubs, hub)
		}
	}
	airlines := l.pool("company", l.route.airlines)
	stops := stopCounts
	if l.wanted("layover_city") != nil {
		stops = []int{1}
	}
	fields := []string{"stops", "layover_city", "company", "airline_changes", "layover_hours", "longest_flight_hours", "hours_over_fastest"}
	return facet{fields, func(o *row) {
		o.Path, o.Hours, o.Airlines = append(o.Path[:0], cities[l.route.from].Name), o.Hours[:0], o.Airlines[:0]
		o.Fastest = l.hours[l.route.from][l.route.to]
		airline, oneAirline := seeded.Pick(l.r, airlines), l.r.IntN(3) > 0
		at := l.route.from
		for _, next := range append(l.stopovers(hubs, seeded.Pick(l.r, stops)), l.route.to) {
			if at != l.route.from {
				o.Hours = append(o.Hours, seeded.Pick(l.r, layoverHours))
			}
			if !oneAirline {
				airline = seeded.Pick(l.r, airlines)
			}
			o.Path, o.Hours, o.Airlines = append(o.Path, cities[next].Name), append(o.Hours, l.hours[at][next]), append(o.Airlines, airline)
			at = next
		}
	}}
}

// stopovers picks up to two hubs, nearest first. It drops a second that is too far out of the way.
func (l *listing) stopovers(hubs []int, count int) []int {
	const detour = 3 * Unit
	if count == 0 {
		return nil
	}
	from, to := l.route.from, l.route.to
	first, second := seeded.Pick(l.r, hubs), seeded.Pick(l.r, hubs)
	if count == 2 && l.hours[from][first] > l.hours[from][second] {
		first, second = second, first
	}
	if count == 1 || first == second || l.hours[from][first]+l.hours[first][second]+l.hours[second][to] > l.hours[from][to]+detour {
		return []int{first}
	}
	return []int{first, second}
}
