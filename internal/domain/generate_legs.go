package domain

import (
	"fmt"
	"slices"
	"sort"

	"userbench/internal/seeded"
)

// route joins two of the domain's places, by index.
type route struct {
	from, to int
	// hubs are the places that lie roughly on the way.
	hubs []int
}

// findRoutes keeps, in a domain with legs, only the journeys that are long enough to have a choice of stops.
func (g *Generator) findRoutes() error {
	const shortest, longest, detour, fewestHubs = 4 * Unit, 13 * Unit, 2 * Unit, 4
	places := g.domain.Places
	withLegs := find(g.domain.Parts, func(p *Part) bool { return p.fieldOf(Legs) != nil })
	if withLegs == nil {
		for to := range places {
			for step := 1; step < len(places); step++ {
				g.routes = append(g.routes, route{from: (to + step) % len(places), to: to})
			}
		}
		return nil
	}
	g.hours = nonstopHours(places)
	for from := range places {
		for to, direct := range g.hours[from] {
			if direct < shortest || direct > longest {
				continue
			}
			way := route{from: from, to: to}
			for hub := range places {
				first, second := g.hours[from][hub], g.hours[hub][to]
				if hub != from && hub != to && max(first, second) <= direct && first+second <= direct+detour {
					way.hubs = append(way.hubs, hub)
				}
			}
			if len(way.hubs) >= fewestHubs {
				g.routes = append(g.routes, way)
			}
		}
	}
	if len(g.routes) == 0 {
		return fmt.Errorf("%s: part %q has legs, but no two places lie 3,000 to 11,000 km apart with %d others on the way; "+
			"add places, each with lat and lon", withLegs.Source, withLegs.Name, fewestHubs)
	}
	return nil
}

// nonstopHours gives the time by air between every two places, in whole half hours.
func nonstopHours(places []Place) [][]int {
	const degreesPerHour = 8
	points := each(places, func(p Place) [3]int {
		ring := sine(90 - p.Lat)
		return [3]int{ring * sine(90-p.Lon) / radius, ring * sine(p.Lon) / radius, sine(p.Lat)}
	})
	hours := make([][]int, len(places))
	for i, a := range points {
		for _, b := range points {
			chordSquared := 0
			for axis := range a {
				chordSquared += (a[axis] - b[axis]) * (a[axis] - b[axis])
			}
			halfAngle := sort.Search(90, func(degrees int) bool { return 4*sine(degrees)*sine(degrees) >= chordSquared })
			hours[i] = append(hours[i], max(2, 1+(4*halfAngle+degreesPerHour/2)/degreesPerHour)*Unit/2)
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

var (
	stopCounts = []int{0, 0, 0, 1, 1, 1, 1, 1, 1, 2}
	waits      = []int{100, 100, 150, 150, 200, 200, 250, 300, 300, 400, 500, 800, 900, 1000}
)

func (s *setting) carrierName(r *row) string { return r.name(s.part.fieldOf(LegCarriers).Key) }

// serves reports whether a carrier is at home at one end of the route.
func (s *setting) serves(carrier *row) bool {
	region := carrier.name("region")
	return region == "" || region == s.place().Region || region == s.domain.Places[s.route.from].Region
}

// timetable is what one listing's journeys are made from.
type timetable struct {
	hubs     []int
	carriers []string
	// mixed lets a journey change its carrier.
	mixed bool
}

func (s *setting) drawTimetable(focus *Want) timetable {
	const poolSize = 3
	t := timetable{hubs: slices.Clone(s.route.hubs)}
	rows := s.part.fieldOf(LegCarriers).rows
	if serving := keep(rows, func(r row) bool { return s.serves(&r) }); len(serving) > 0 {
		rows = serving
	}
	t.carriers = each(rows, func(r row) string { return s.carrierName(&r) })
	seeded.Shuffle(s.r, t.hubs)
	seeded.Shuffle(s.r, t.carriers)
	if focus != nil {
		if i := slices.IndexFunc(t.hubs, func(hub int) bool { return s.domain.Places[hub].Name == focus.Target }); i >= 0 {
			t.hubs[0], t.hubs[i] = t.hubs[i], t.hubs[0]
		}
		if i := slices.Index(t.carriers, focus.Target); i >= 0 {
			t.carriers[0], t.carriers[i] = t.carriers[i], t.carriers[0]
		}
		t.mixed = focus.Check.measure == "carrier_changes"
	}
	t.hubs, t.carriers = t.hubs[:poolSize], t.carriers[:min(len(t.carriers), poolSize)]
	return t
}

// drawJourneys draws each option's journey again until the focus judges it as planned, if the route allows that.
func (l *listing) drawJourneys(focus *Want) {
	const tries = 60
	t, planned := l.drawTimetable(focus), l.someOptions()
	fastest := largest
	for i := range l.options {
		j, verdict := &l.options[i].journey, Breaks
		if planned.has(i) {
			verdict = Meets
		}
		l.drawJourney(j, t)
		for try := 0; focus != nil && try < tries && focus.judgeJourney(j) != verdict; try++ {
			l.drawJourney(j, t)
		}
		l.options[i].scalePrice(124 - 12*(len(j.path)-1))
		if i < offerCount {
			fastest = min(fastest, j.duration())
		}
	}
	for i := range l.options {
		l.options[i].journey.fastest = fastest
	}
}

func (s *setting) drawJourney(j *journey, t timetable) {
	places, at := s.domain.Places, s.route.from
	*j = journey{path: append(j.path[:0], places[at].Name), hours: j.hours[:0], carriers: j.carriers[:0]}
	j.fastest = s.hours[at][s.route.to]
	carrier := seeded.Pick(s.r, t.carriers)
	for _, next := range append(s.stopovers(t.hubs, seeded.Pick(s.r, stopCounts)), s.route.to) {
		if at != s.route.from {
			j.hours = append(j.hours, seeded.Pick(s.r, waits))
		}
		if t.mixed {
			carrier = seeded.Pick(s.r, t.carriers)
		}
		j.path = append(j.path, places[next].Name)
		j.hours = append(j.hours, s.hours[at][next])
		j.carriers = append(j.carriers, carrier)
		at = next
	}
}

// stopovers picks up to two hubs, nearest first. It drops a second that is too far out of the way.
func (s *setting) stopovers(hubs []int, count int) []int {
	const detour = 3 * Unit
	if count == 0 {
		return nil
	}
	from, to := s.route.from, s.route.to
	first, second := seeded.Pick(s.r, hubs), seeded.Pick(s.r, hubs)
	if count == 2 && s.hours[from][first] > s.hours[from][second] {
		first, second = second, first
	}
	if count == 1 || first == second || s.hours[from][first]+s.hours[first][second]+s.hours[second][to] > s.hours[from][to]+detour {
		return []int{first}
	}
	return []int{first, second}
}
