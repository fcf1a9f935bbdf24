package modes

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/BurntSushi/toml"

	"userbench/internal/domain"
	"userbench/internal/seeded"
	"userbench/scenarios"
	"userbench/transcripts"
)

//go:embed remarks.toml
var remarksFile string

type historyWording struct {
	Preamble                              string
	Greetings, Prompts, Remarks, Closings []string
}

var loadWording = sync.OnceValues(func() (w historyWording, err error) {
	_, err = toml.Decode(remarksFile, &w)
	return w, err
})

// said is one thing that the traveller says. Its want is nil if it is beside the point.
type said struct {
	id, text string
	aspect   scenarios.Aspect
	want     *domain.Want
}

var yearsAgo = []string{"three years ago", "two years ago", "last year"}

// WriteHistory makes the history that belongs to a seed. The scenario must have been generated from c.
func WriteHistory(c *domain.Domain, scenario *scenarios.Scenario, seed int64) (*transcripts.History, error) {
	w, err := loadWording()
	if err != nil {
		return nil, err
	}
	r := seeded.New(seed, scenario.ID, "history")
	trips := make([][]said, 2+r.IntN(2))
	history := &transcripts.History{Hinted: []string{}}
	for i, hint := range hints(r, c, scenario) {
		trips[i%len(trips)] = append(trips[i%len(trips)], hint)
		history.Hinted = append(history.Hinted, hint.id)
	}
	slices.Sort(history.Hinted)
	seeded.Shuffle(r, trips)

	greetings, prompts, remarks, closings := deck(r, w.Greetings), deck(r, w.Prompts), deck(r, w.Remarks), deck(r, w.Closings)
	taken := placesOf(c, scenario)
	lines := []string{w.Preamble}
	for i, trip := range trips {
		city := destination(r, c, trip, taken)
		taken = append(taken, city)
		for range 1 + r.IntN(2) {
			trip = append(trip, said{text: remarks(), aspect: seeded.Pick(r, scenario.Aspects())})
		}
		seeded.Shuffle(r, trip)
		slices.SortStableFunc(trip, func(a, b said) int {
			return slices.Index(scenarios.Aspects(), a.aspect) - slices.Index(scenarios.Aspects(), b.aspect)
		})
		fill := strings.NewReplacer("{city}", city).Replace
		date := fmt.Sprintf("%s %d, %s", time.Month(1+r.IntN(12)), 1+r.IntN(28), yearsAgo[len(yearsAgo)-len(trips)+i])
		lines = append(lines, "", fmt.Sprintf("Trip to %s (%s)", city, date), "Traveller: "+fill(greetings()))
		for j, remark := range trip {
			if j == 0 || trip[j-1].aspect != remark.aspect {
				lines = append(lines, "Agent: "+strings.ReplaceAll(prompts(), "{part}", remark.aspect.Noun()))
			}
			lines = append(lines, "Traveller: "+remark.text)
		}
		lines = append(lines, "Agent: "+fill(closings()))
	}
	history.Text = strings.Join(lines, "\n")
	return history, nil
}

// hints words a third to a half of the preferences, each with a cue other than today's.
func hints(r *rand.Rand, c *domain.Domain, scenario *scenarios.Scenario) []said {
	preferences := scenario.Preferences()
	fewest, most := (len(preferences)+2)/3, len(preferences)/2
	count := fewest + r.IntN(max(most-fewest, 0)+1)
	seeded.Shuffle(r, preferences)
	var all []said
	for _, preference := range preferences {
		want := c.ReadCue(preference.Cue)
		if want == nil || len(all) == count {
			continue
		}
		var others []string
		for _, template := range want.CueTemplates() {
			// Read takes a line at a time, so a cue with a line break could not be read back.
			if cue := want.Fill(template); cue != preference.Cue && !strings.Contains(cue, "\n") {
				others = append(others, cue)
			}
		}
		if len(others) > 0 {
			all = append(all, said{preference.ID, seeded.Pick(r, others), preference.Aspect, want})
		}
	}
	return all
}

// placesOf lists the cities of today's trip, and any that the traveller wants to pass through.
func placesOf(c *domain.Domain, scenario *scenarios.Scenario) []string {
	var places []string
	for _, city := range c.Places {
		if strings.Contains(scenario.Story, city.Name) {
			places = append(places, city.Name)
		}
	}
	return places
}

// destination is a city where the trip's hints make sense: nobody asks for an ocean view in Denver.
func destination(r *rand.Rand, c *domain.Domain, trip []said, taken []string) string {
	cities := slices.DeleteFunc(slices.Clone(c.Places), func(city domain.Place) bool {
		return slices.Contains(taken, city.Name) || slices.ContainsFunc(trip, func(hint said) bool { return slices.Contains(city.Lacks, hint.want.Target) })
	})
	if len(cities) == 0 {
		cities = c.Places
	}
	return seeded.Pick(r, cities).Name
}

// deck deals lines in a seeded order, and repeats none until all have been used.
func deck(r *rand.Rand, lines []string) func() string {
	order, dealt := r.Perm(len(lines)), 0
	return func() string {
		dealt++
		return lines[order[(dealt-1)%len(order)]]
	}
}
