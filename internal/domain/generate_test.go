package domain

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFlyingHoursAreBelievable(t *testing.T) {
	c, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	hours := flyingHours(c.World.Cities)
	index := func(name string) int {
		return slices.IndexFunc(c.World.Cities, func(city City) bool { return city.Name == name })
	}
	for route, want := range map[[2]string]int{
		{"New York", "London"}: 7, {"London", "Paris"}: 1, {"San Francisco", "Tokyo"}: 10, {"Dubai", "Singapore"}: 7, {"Honolulu", "Seoul"}: 9,
	} {
		if got := hours[index(route[0])][index(route[1])]; got < (want-1)*Unit || got > (want+1)*Unit {
			t.Errorf("%v takes %d hundredths of an hour, want about %d hours", route, got, want)
		}
	}
}

func TestDates(t *testing.T) {
	for day, want := range map[int]string{0: "January 1st", 10: "January 11th", 21: "January 22nd", 59: "March 1st", 122: "May 3rd", 364: "December 31st"} {
		if got := date(day); got != want {
			t.Errorf("day %d is %s, want %s", day, got, want)
		}
	}
}

// A user's rule must be refused at once, or else give listings whose labels hold when read back.
func TestUnusualRules(t *testing.T) {
	for _, c := range []struct {
		aspect, check string
		usable        bool
	}{
		{"flight", `field = "stops", meets = "2"`, true},
		{"flight", `field = "layover_hours", meets = "..1", breaks = "3.."`, true},
		{"flight", `field = "company", has = "klm"`, true},
		{"flight", `field = "company", has = "Air Nowhere"`, false},
		{"flight", `field = "layover_city", has = "Atlantis"`, false},
		{"hotel", `field = "name", has = "The \"Grand\" \\ Co"`, true},
		{"hotel", `field = "room_type", has = "Queen"`, true},
		{"hotel", `field = "room_type", has = "Igloo"`, false},
		{"hotel", `field = "amenities", has = "gym"`, true},
		{"hotel", `field = "service", has = "cost_butler_total", fee = [1, 1000], daily = true`, true},
		{"hotel", `field = "service", has = "cost_parking_total", fee = [1, 2]`, true},
		{"apartment", `field = "rating", meets = "9.5.."`, true},
		{"apartment", `field = "rating", meets = "0.."`, false},
		{"apartment", `field = "bedrooms", meets = "1"`, true},
		{"rental_car", `field = "categories", has = "SUV", rivals = ["Tank"]`, false},
		{"rental_car", `field = "model", has = "Fiat 500"`, true},
		{"restaurant", `field = "cuisine", has = "Korean"`, true},
		{"restaurant", `field = "expectation", has = "Normal"`, true},
		{"restaurant", `field = "rating", meets = "..1"`, false},
	} {
		t.Run(c.check, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "mine.toml")
			text := fmt.Sprintf("[[preference]]\nkey = '%s.mine'\ncategory = 'c'\ntext = 't'\nquestion = 'q'\nrule = 'r'\n"+
				"cues = ['A sentence of my own.']\ncheck = { %s }\n", c.aspect, c.check)
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			loaded, err := Load(path)
			if err != nil {
				t.Fatal(err)
			}
			g, err := NewGenerator(loaded)
			if (err == nil) != c.usable || err != nil && !strings.HasPrefix(err.Error(), path+":1:") {
				t.Fatalf("got the error %v", err)
			}
			if c.usable {
				checkCustomParts(t, g)
			}
		})
	}
}

func checkCustomParts(t *testing.T, g *Generator) {
	t.Helper()
	drawn := 0
	for seed := range 50 {
		trip, err := g.Trip(fmt.Sprint(seed), []int{4, 4, 4, 4})
		if err != nil {
			t.Fatal(err)
		}
		for _, part := range trip.Parts {
			if !slices.ContainsFunc(part.Wants, func(w *Want) bool { return w.Custom }) {
				continue
			}
			drawn++
			var listing []json.RawMessage
			for _, option := range slices.Concat(part.Correct, part.Wrong) {
				listing = append(listing, option.Fields)
			}
			for i, o := range g.catalog.ReadListing(part.Aspect, Places{}, listing) {
				if fits := o.Fits(part.Wants); !json.Valid(listing[i]) || o.Noise != "" || fits == Unclear || (fits == Meets) != (i < correctRows) {
					t.Errorf("row %d has the verdict %d: %s", i, fits, listing[i])
				}
			}
		}
	}
	if drawn == 0 {
		t.Error("the preference was never drawn")
	}
}
