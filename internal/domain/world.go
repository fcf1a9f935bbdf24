package domain

// World is the stock of places, brands and names that listings are made from.
type World struct {
	Cities   []City     `toml:"cities"`
	Airlines []Airline  `toml:"airlines"`
	Vehicles []Vehicle  `toml:"vehicles"`
	Cuisines []Cuisine  `toml:"cuisines"`
	Rooms    []RoomKind `toml:"rooms"`

	HotelBrands  []string `toml:"hotel_brands"`
	Platforms    []string `toml:"platforms"`
	RentalBrands []string `toml:"rental_brands"`
	PriceLevels  []string `toml:"price_levels"`

	Districts       []string `toml:"districts"`
	ApartmentStyles []string `toml:"apartment_styles"`
	RestaurantWords []string `toml:"restaurant_words"`
}

// City is a place to start from, change planes in or visit.
type City struct {
	Name   string `toml:"name"`
	Region string `toml:"region"`
	Lat    int    `toml:"lat"`
	Lon    int    `toml:"lon"`
	// Prices is the cost of a stay, as a percentage of the usual.
	Prices int `toml:"prices"`
	// Lacks lists the amenities that its geography rules out.
	Lacks []string `toml:"lacks"`
}

// Airline flies routes that start or end in its region.
type Airline struct {
	Name   string `toml:"name"`
	Code   string `toml:"code"`
	Region string `toml:"region"`
}

// Vehicle is a model of rental car.
type Vehicle struct {
	Model    string `toml:"model"`
	Category string `toml:"category"`
	Seats    int    `toml:"seats"`
}

// Cuisine is a kind of restaurant. It competes in a listing with others of its group.
type Cuisine struct {
	Name  string `toml:"name"`
	Group string `toml:"group"`
	// Signs are restaurant names, with * for a word.
	Signs []string `toml:"signs"`
}

// RoomKind is a type of hotel room.
type RoomKind struct {
	Type   string `toml:"type"`
	Sleeps []int  `toml:"sleeps"`
	// Prices is its cost, as a percentage of the plainest room's.
	Prices int `toml:"prices"`
}

// Stock lists the values that the world has for a text field, with repeats.
func (w *World) Stock(aspect, field string) []string {
	switch (aspectField{aspect, field}) {
	case aspectField{"flight", "layover_city"}:
		return names(w.Cities, func(c City) string { return c.Name })
	case aspectField{"flight", "company"}:
		return names(w.Airlines, func(a Airline) string { return a.Name })
	case aspectField{"hotel", "name"}:
		return w.HotelBrands
	case aspectField{"hotel", "room_type"}:
		return names(w.Rooms, func(r RoomKind) string { return r.Type })
	case aspectField{"apartment", "name"}:
		return w.Platforms
	case aspectField{"rental_car", "brand"}:
		return w.RentalBrands
	case aspectField{"rental_car", "model"}:
		return names(w.Vehicles, func(v Vehicle) string { return v.Model })
	case aspectField{"rental_car", "categories"}:
		return names(w.Vehicles, func(v Vehicle) string { return v.Category })
	case aspectField{"restaurant", "cuisine"}:
		return names(w.Cuisines, func(c Cuisine) string { return c.Name })
	case aspectField{"restaurant", "expectation"}:
		return w.PriceLevels
	}
	return nil
}

func names[T any](items []T, name func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = name(item)
	}
	return all
}
