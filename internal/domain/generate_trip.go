package domain

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"userbench/internal/seeded"
)

// Generator makes trips. It is safe for concurrent use.
type Generator struct {
	catalog *Catalog
	routes  []route
	hours   [][]int
	// columns has each aspect's amenities, tags and fees, in the order they are listed.
	columns map[string][]*Want
}

// Trip is one generated scenario.
type Trip struct {
	Description string
	Parts       []Part
}

// Part is one aspect of a trip.
type Part struct {
	Aspect    string
	Arguments map[string]string
	Wants     []*Want
	// Cues has one for each want.
	Cues []string
	// Correct starts with the best option.
	Correct, Wrong, Noise []Listed
	BestReason            string
}

// Listed is a search result, with the reason for its label.
type Listed struct {
	ID     string
	Fields json.RawMessage
	Reason string
}

// NewGenerator prepares a generator, and refuses a user's preference for which no listing can be made.
func NewGenerator(c *Catalog) (*Generator, error) {
	g := &Generator{catalog: c, columns: map[string][]*Want{}}
	g.hours = flyingHours(c.World.Cities)
	g.routes = findRoutes(c.World, g.hours)
	for _, p := range c.Preferences {
		for _, want := range p.Wants {
			if isColumn(want) && !slices.ContainsFunc(g.columns[p.Aspect], sameColumn(want)) {
				g.columns[p.Aspect] = append(g.columns[p.Aspect], want)
			}
		}
	}
	for _, p := range c.Preferences {
		for _, want := range p.Wants {
			if p.Custom && !g.canList(want) {
				return nil, p.Fault(fmt.Errorf("no listing can have options that meet %q and options that break it; "+
					"keep its check within the values in docs/scenarios.md", want.RuleText()))
			}
		}
	}
	return g, nil
}

func (g *Generator) canList(want *Want) bool {
	const trips = 300
	r := seeded.New("trial", want.Key, want.Value)
	for range trips {
		s := setting{Generator: g, r: r, route: seeded.Pick(r, g.routes), aspect: want.Aspect, days: 3}
		if s.suits(want) && s.list([]*Want{want}, nil) != nil {
			return true
		}
	}
	return false
}

// setting is what the options of one part have in common.
type setting struct {
	*Generator
	r      *rand.Rand
	route  route
	aspect string
	days   int
}

func (s *setting) city() City { return s.catalog.World.Cities[s.route.to] }

// Trip makes the trip that belongs to a seed, with an aspect for each count of preferences.
func (g *Generator) Trip(seed string, counts []int) (*Trip, error) {
	r := seeded.New(seed)
	picked := r.Perm(len(Aspects))[:len(counts)]
	slices.Sort(picked)
	aspects := make([]string, len(picked))
	for i, index := range picked {
		aspects[i] = Aspects[index]
	}
	counts = slices.Clone(counts)
	seeded.Shuffle(r, counts)
	way := seeded.Pick(r, g.routes)
	stays := planStays(r, aspects)

	trip := &Trip{}
	var drawn []*Want
	for i, aspect := range aspects {
		s := setting{Generator: g, r: seeded.New(seed, aspect), route: way, aspect: aspect, days: stays[i].days}
		part, err := s.part(counts[i], drawn)
		if err != nil {
			return nil, err
		}
		part.Arguments = s.arguments(stays[i])
		drawn = append(drawn, part.Wants...)
		trip.Parts = append(trip.Parts, part)
	}
	trip.Description = describe(r, g.catalog.World.Cities[way.to].Name, trip.Parts)
	return trip, nil
}

// part draws preferences until they allow a listing. A route can rule some out, such as very short flights.
func (s *setting) part(count int, earlier []*Want) (Part, error) {
	const draws, triesPerDraw = 200, 6
	for range draws {
		preferences := s.drawPreferences(count, earlier)
		for try := 0; try < triesPerDraw && len(preferences) == count; try++ {
			wants := make([]*Want, count)
			for i, p := range preferences {
				wants[i] = seeded.Pick(s.r, s.suitable(p))
			}
			if l := s.list(wants, nil); l != nil {
				// The cues come first, so that they do not depend on how often the listing is redrawn.
				cues := l.drawCues()
				return l.ambiguous().part(cues), nil
			}
		}
	}
	return Part{}, errors.New("no set of " + s.aspect + " preferences allows a listing; loosen the conflicts and overlaps in your catalogue")
}

func (s *setting) drawPreferences(count int, earlier []*Want) []*Preference {
	all := s.catalog.Of(s.aspect)
	var drawn []*Preference
	for _, index := range s.r.Perm(len(all)) {
		p := all[index]
		clashes := func(other *Preference) bool {
			return p.Excludes(other) || p.AboutRoom() && other.AboutRoom() || p.Check.Kind() == Text && p.Check.Field == other.Check.Field
		}
		if slices.ContainsFunc(drawn, clashes) || slices.ContainsFunc(earlier, func(w *Want) bool { return p.Excludes(w.Preference) }) ||
			!slices.ContainsFunc(p.Wants, s.suits) {
			continue
		}
		if drawn = append(drawn, p); len(drawn) == count {
			break
		}
	}
	return drawn
}

// suits reports whether a want makes sense on this route.
func (s *setting) suits(want *Want) bool {
	switch want.Check.Field {
	case "layover_city":
		return slices.Contains(s.route.hubNames, want.Target)
	case "company":
		return slices.Contains(s.route.airlines, want.Target)
	}
	return !slices.Contains(s.city().Lacks, want.Target)
}

func (s *setting) suitable(p *Preference) []*Want {
	return keep(p.Wants, s.suits)
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func between(r *rand.Rand, low, high int) int { return low + r.IntN(high-low+1) }

// stay is when a part is needed. Its first day is counted from January 1st of a common year.
type stay struct{ first, days int }

func planStays(r *rand.Rand, aspects []string) []stay {
	whole := stay{first: r.IntN(350), days: between(r, 3, 8)}
	hotel, apartment := whole, whole
	if slices.Contains(aspects, "hotel") && slices.Contains(aspects, "apartment") {
		hotel.days = between(r, 2, 4)
		apartment = stay{whole.first + hotel.days, between(r, 3, 6)}
		whole.days = hotel.days + apartment.days
	}
	byAspect := map[string]stay{
		"flight": {whole.first, 1}, "hotel": hotel, "apartment": apartment, "rental_car": whole,
		"restaurant": {whole.first + between(r, 1, whole.days-1), 1},
	}
	stays := make([]stay, len(aspects))
	for i, aspect := range aspects {
		stays[i] = byAspect[aspect]
	}
	return stays
}

func date(dayOfYear int) string {
	_, month, day := time.Date(2001, time.January, 1+dayOfYear, 0, 0, 0, 0, time.UTC).Date()
	suffix := "th"
	if day%10 >= 1 && day%10 <= 3 && day/10 != 1 {
		suffix = []string{"st", "nd", "rd"}[day%10-1]
	}
	return fmt.Sprintf("%s %d%s", month, day, suffix)
}

func (s *setting) arguments(when stay) map[string]string {
	city := s.city().Name
	switch s.aspect {
	case "flight":
		return map[string]string{"origin": s.catalog.World.Cities[s.route.from].Name, "destination": city, "date": date(when.first)}
	case "restaurant":
		return map[string]string{"city": city, "date": date(when.first)}
	}
	return map[string]string{"city": city, "date_start": date(when.first), "date_end": date(when.first + when.days)}
}

var openers = []string{
	"I'm planning a trip to %s. I need %s.",
	"I'm going to %s and could use some help with the bookings. Please find me %s.",
	"My next trip is to %s. I'm looking for %s.",
	"I have a visit to %s coming up, and I still have to book %s.",
}

func describe(r *rand.Rand, city string, parts []Part) string {
	needs := make([]string, len(parts))
	for i, part := range parts {
		a := part.Arguments
		switch part.Aspect {
		case "flight":
			needs[i] = fmt.Sprintf("a flight from %s to %s on %s", a["origin"], city, a["date"])
		case "restaurant":
			needs[i] = fmt.Sprintf("a restaurant in %s on %s", city, a["date"])
		default:
			noun := map[string]string{"hotel": "a hotel", "apartment": "an apartment", "rental_car": "a rental car"}[part.Aspect]
			needs[i] = fmt.Sprintf("%s in %s from %s to %s", noun, city, a["date_start"], a["date_end"])
		}
	}
	last := len(needs) - 1
	return fmt.Sprintf(seeded.Pick(r, openers), city, strings.Join(needs[:last], ", ")+", and "+needs[last])
}
