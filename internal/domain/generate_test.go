package domain

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"

	"userbench/internal/seeded"
)

func eachShipped(t *testing.T, test func(*testing.T, *Generator)) {
	for _, name := range Shipped() {
		t.Run(name, func(t *testing.T) {
			d, err := Open(name)
			if err != nil {
				t.Fatal(err)
			}
			g, err := NewGenerator(d)
			if err != nil {
				t.Fatal(err)
			}
			test(t, g)
		})
	}
}

func eachPart(t *testing.T, g *Generator, drafts int, visit func(DraftPart)) {
	for i := range drafts {
		draft, err := g.Draft(fmt.Sprint("test ", i), []int{2, 3, 4}, i%2 == 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, part := range draft.Parts {
			visit(part)
		}
	}
}

// reread gives a part's options as a player's program would read them: the correct, the wrong, then the noise.
func reread(d *Domain, part DraftPart) []Option {
	listed := slices.Concat(part.Correct, part.Wrong, part.Noise)
	return d.ReadListing(part.Name, part.Arguments, each(listed, func(l Listed) json.RawMessage { return l.Fields }))
}

func TestLabelsFollowFromTheListedText(t *testing.T) {
	eachShipped(t, func(t *testing.T, g *Generator) {
		eachPart(t, g, 300, func(part DraftPart) {
			options, suitable := reread(g.domain, part), len(part.Correct)
			if suitable < 1 || suitable > 3 || suitable+len(part.Wrong) != 13 || len(part.Noise) != 5 {
				t.Fatalf("%d correct, %d wrong and %d noise", suitable, len(part.Wrong), len(part.Noise))
			}
			lowest, _ := options[0].Price(part.Wants)
			soleFault := map[*Want]bool{}
			for i, o := range options {
				price, _ := o.Price(part.Wants)
				broken := keep(part.Wants, func(w *Want) bool { return w.Judge(&o) == Breaks })
				switch {
				case (o.Noise != "") != (i >= 13):
					t.Fatalf("option %d of %s reads as %q", i, part.Name, o.Noise)
				case i >= 13:
				case i < suitable && (o.Fits(part.Wants) != Meets || i > 0 && price <= lowest):
					t.Fatalf("%s is labelled correct: %s", o.ID, part.BestReason)
				case i >= suitable && len(broken) == 0:
					t.Fatalf("%s is labelled wrong: %s", o.ID, part.Wrong[i-suitable].Fields)
				case len(broken) == 1:
					soleFault[broken[0]] = true
				}
			}
			if len(soleFault) != len(part.Wants) {
				t.Fatalf("only %d of %d preferences rule an offer out alone", len(soleFault), len(part.Wants))
			}
		})
	})
}

// The stated ceiling is checked against travellers who are really drawn, many to one listing.
func TestTheCeilingIsTheBestOffersExpectedScore(t *testing.T) {
	const travellers = 20_000
	eachShipped(t, func(t *testing.T, g *Generator) {
		r := seeded.New("ceiling")
		for i, part := range g.domain.Parts {
			s := &setting{Generator: g, r: r, route: seeded.Pick(r, g.routes), part: part, days: 3, count: 2 + i%3}
			l, crowd, err := s.balancedListing()
			if err != nil {
				t.Fatal(err)
			}
			var scores [offerCount]float64
			for range travellers {
				wants, _ := crowd.draw(r)
				best, lowest := 0, math.MaxInt
				for offer := range scores {
					o := &l.options[offer].Option
					if price, _ := o.Price(wants); o.Fits(wants) == Meets {
						scores[offer] += 0.8 / travellers
						if price < lowest {
							best, lowest = offer, price
						}
					}
				}
				scores[best] += 0.2 / travellers
			}
			if got, stated := slices.Max(scores[:]), float64(crowd.ceiling)/million; math.Abs(got-stated) > 0.012 {
				t.Errorf("%s: the best offer scores %.3f, and the ceiling is %.3f", part.Name, got, stated)
			}
		}
	})
}

func TestWhatAPlayerSeesIgnoresTheTraveller(t *testing.T) {
	eachShipped(t, func(t *testing.T, g *Generator) {
		listings, travellers := map[string]bool{}, map[string]bool{}
		for i := range 20 {
			r := seeded.New("one listing")
			s := &setting{Generator: g, r: r, route: g.routes[0], part: g.domain.Parts[0], days: 3, count: 3}
			l, crowd, err := s.balancedListing()
			if err != nil {
				t.Fatal(err)
			}
			part := l.label(crowd, seeded.New("traveller", i), true)
			texts := each(slices.Concat(part.Correct, part.Wrong, part.Noise), func(l Listed) string { return string(l.Fields) })
			slices.Sort(texts)
			listings[fmt.Sprint(texts)] = true
			travellers[fmt.Sprint(each(part.Wants, (*Want).Describe))] = true
		}
		if len(listings) != 1 || len(travellers) < 10 {
			t.Errorf("%d listings for %d travellers", len(listings), len(travellers))
		}
	})
}

func TestEveryPreferenceIsSometimesDrawn(t *testing.T) {
	eachShipped(t, func(t *testing.T, g *Generator) {
		drawn := map[*Preference]int{}
		eachPart(t, g, 1500, func(part DraftPart) {
			for _, want := range part.Wants {
				drawn[want.Preference]++
			}
		})
		for _, p := range g.domain.Preferences {
			t.Log(p.Key, drawn[p])
			if drawn[p] == 0 {
				t.Errorf("%s is never drawn", p.Key)
			}
		}
	})
}

func TestNonstopHoursAreBelievable(t *testing.T) {
	hours := nonstopHours([]Place{{Lat: 41, Lon: -74}, {Lat: 52, Lon: 0}, {Lat: 49, Lon: 2}})
	if hours[0][1] < 6*Unit || hours[0][1] > 8*Unit || hours[1][2] != Unit {
		t.Errorf("New York, London and Paris are %v apart", hours)
	}
}

func TestDates(t *testing.T) {
	for day, want := range map[int]string{0: "January 1st", 10: "January 11th", 21: "January 22nd", 59: "March 1st", 367: "January 3rd"} {
		if got := date(day); got != want {
			t.Errorf("day %d is %s, want %s", day, got, want)
		}
	}
}
