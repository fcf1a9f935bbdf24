package domain

import (
	"sort"
)

const halfHour = Unit / 2

// route joins two of the world's cities, by index.
type route struct {
	from, to int
	// hubNames are the cities that lie roughly on the way.
	hubNames []string
	airlines []string
}

func findRoutes(world *World, hours [][]int) []route {
	const shortest, longest, detour, fewestHubs = 4 * Unit, 13 * Unit, 2 * Unit, 4
	var routes []route
	for from, origin := range world.Cities {
		for to, destination := range world.Cities {
			direct := hours[from][to]
			if direct < shortest || direct > longest {
				continue
			}
			way := route{from: from, to: to}
			for hub, city := range world.Cities {
				first, second := hours[from][hub], hours[hub][to]
				if hub != from && hub != to && max(first, second) <= direct && first+second <= direct+detour {
					way.hubNames = append(way.hubNames, city.Name)
				}
			}
			for _, airline := range world.Airlines {
				if airline.Region == origin.Region || airline.Region == destination.Region {
					way.airlines = append(way.airlines, airline.Name)
				}
			}
			if len(way.hubNames) >= fewestHubs {
				routes = append(routes, way)
			}
		}
	}
	return routes
}

// flyingHours gives the nonstop time between every two cities, in whole half hours.
func flyingHours(cities []City) [][]int {
	const degreesPerHour = 8
	points := make([][3]int, len(cities))
	for i, city := range cities {
		ring := sine(90 - city.Lat)
		points[i] = [3]int{ring * sine(90-city.Lon) / radius, ring * sine(city.Lon) / radius, sine(city.Lat)}
	}
	hours := make([][]int, len(cities))
	for i, a := range points {
		for _, b := range points {
			chordSquared := 0
			for axis := range a {
				chordSquared += (a[axis] - b[axis]) * (a[axis] - b[axis])
			}
			halfAngle := sort.Search(90, func(degrees int) bool { return 4*sine(degrees)*sine(degrees) >= chordSquared })
			hours[i] = append(hours[i], max(2, 1+(4*halfAngle+degreesPerHour/2)/degreesPerHour)*halfHour)
		}
	}
	return hours
}

const radius = 10_000

// sine is Bhaskara's approximation, scaled by radius. The math package's last digits vary by platform.
func sine(degrees int) int {
	degrees = (degrees%360 + 360) % 360
	if degrees > 180 {
		return -sine(degrees - 180)
	}
	product := degrees * (180 - degrees)
	return radius * 4 * product / (40500 - product)
}
