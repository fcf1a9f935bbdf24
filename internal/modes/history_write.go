package modes

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"userbench/internal/domain"
	"userbench/internal/seeded"
	"userbench/internal/txt"
	"userbench/scenarios"
	"userbench/transcripts"
)

// historyWording mirrors words/history.toml.
type historyWording struct {
	Preamble, Heading                     string
	Greetings, Prompts, Remarks, Closings []string
}

func parseHistoryWording(c *domain.Domain) (*historyWording, error) {
	w := &historyWording{}
	if err := decodeWords(c, historyFile, w); err != nil {
		return nil, err
	}
	if min(len(w.Greetings), len(w.Prompts), len(w.Remarks), len(w.Closings)) == 0 {
		return nil, wordsFault(historyFile, "a list is empty, so give it a line or leave it out")
	}
	return w, nil
}

// said is one thing that the traveller says. Its want is nil if it is beside the point.
type said struct {
	id, text string
	aspect   scenarios.Aspect
	want     *domain.Want
}

var yearsAgo = []string{"three years ago", "two years ago", "last year"}

// WriteHistory makes the history that belongs to a seed. The scenario must have been generated from c.
func WriteHistory(c *domain.Domain, scenario *scenarios.Scenario, seed int64) (*transcripts.History, error) {
	w, err := parseHistoryWording(c)
	if err != nil {
		return nil, err
	}
	r := seeded.New(seed, scenario.ID, "history")
	talks := make([][]said, 2+r.IntN(2))
	history := &transcripts.History{Hinted: []string{}}
	for i, hint := range hints(r, c, scenario) {
		talks[i%len(talks)] = append(talks[i%len(talks)], hint)
		history.Hinted = append(history.Hinted, hint.id)
	}
	slices.Sort(history.Hinted)
	seeded.Shuffle(r, talks)

	greetings, prompts, remarks, closings := deck(r, w.Greetings), deck(r, w.Prompts), deck(r, w.Remarks), deck(r, w.Closings)
	taken := placesOf(c, scenario)
	user, parts := txt.Capital(c.Terms.User), c.Terms.Names()
	words := map[string]string{"user": c.Terms.User, "User": user, "task": c.Terms.Task, "Task": txt.Capital(c.Terms.Task)}
	fill := func(line string) string { return domain.Fill(line, func(name string) string { return words[name] }) }
	lines := []string{fill(w.Preamble)}
	for i, talk := range talks {
		words["city"] = placeFor(r, c, talk, taken)
		taken = append(taken, words["city"])
		for range 1 + r.IntN(2) {
			talk = append(talk, said{text: fill(remarks()), aspect: seeded.Pick(r, scenario.Aspects())})
		}
		seeded.Shuffle(r, talk)
		slices.SortStableFunc(talk, func(a, b said) int {
			return slices.Index(parts, string(a.aspect)) - slices.Index(parts, string(b.aspect))
		})
		date := fmt.Sprintf("%s %d, %s", time.Month(1+r.IntN(12)), 1+r.IntN(28), yearsAgo[len(yearsAgo)-len(talks)+i])
		lines = append(lines, "", fmt.Sprintf("%s (%s)", fill(w.Heading), date), user+": "+fill(greetings()))
		for j, remark := range talk {
			if j == 0 || talk[j-1].aspect != remark.aspect {
				words["part"] = remark.aspect.Noun()
				lines = append(lines, "Agent: "+fill(prompts()))
			}
			lines = append(lines, user+": "+remark.text)
		}
		lines = append(lines, "Agent: "+fill(closings()))
	}
	history.Text = strings.Join(lines, "\n")
	return history, nil
}

// hints words a third to a half of the preferences, with cues of the scenario's own split.
// It repeats today's cue only if too few of the preferences have another.
func hints(r *rand.Rand, c *domain.Domain, scenario *scenarios.Scenario) []said {
	preferences := scenario.Preferences()
	fewest, most := (len(preferences)+2)/3, len(preferences)/2
	count := fewest + r.IntN(max(most-fewest, 0)+1)
	seeded.Shuffle(r, preferences)
	var fresh, repeated []said
	for _, preference := range preferences {
		want := wantOf(c, preference)
		if want == nil {
			continue
		}
		var others []string
		for _, template := range want.SplitCues(scenario.KnownSplit() == "test") {
			if cue := want.Fill(template); cue != preference.Cue {
				others = append(others, cue)
			}
		}
		hint := said{id: preference.ID, text: preference.Cue, aspect: preference.Aspect, want: want}
		if len(others) == 0 {
			repeated = append(repeated, hint)
			continue
		}
		hint.text = seeded.Pick(r, others)
		fresh = append(fresh, hint)
	}
	all := slices.Concat(fresh, repeated)
	return all[:min(count, len(all))]
}

// placesOf lists the cities of today's opening. One that only a preference names is not ruled out, as that would tell on it.
func placesOf(c *domain.Domain, scenario *scenarios.Scenario) []string {
	var places []string
	for _, city := range c.Places {
		if strings.Contains(scenario.Description, city.Name) {
			places = append(places, city.Name)
		}
	}
	return places
}

// placeFor is a city where the hints make sense: nobody asks for an ocean view in Denver,
// or wants to pass through the place that they are going to.
func placeFor(r *rand.Rand, c *domain.Domain, hints []said, taken []string) string {
	cities := slices.DeleteFunc(slices.Clone(c.Places), func(city domain.Place) bool {
		return slices.Contains(taken, city.Name) || slices.ContainsFunc(hints, func(hint said) bool {
			return hint.want.Target == city.Name || slices.Contains(city.Lacks, hint.want.Target)
		})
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
