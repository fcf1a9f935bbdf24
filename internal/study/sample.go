package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"userbench/internal/seeded"
	"userbench/internal/txt"
	"userbench/scenarios"
)

// draw takes a sample stratified by tier, and practice scenarios from outside it.
func (p *plan) draw(suite *scenarios.Suite, settings Settings) error {
	sample := settings.Scenarios
	selection, err := shuffled(suite, scenarios.Selection{Envs: sample.Envs, Split: sample.Split}, settings.Seed)
	if err != nil {
		return err
	}
	count := cmp.Or(sample.Count, len(selection))
	if count > len(selection) || settings.People.Episodes > count {
		return fmt.Errorf("scenarios.count is %d and people.episodes is %d, but the selection has only %s; lower them, or widen scenarios.envs or scenarios.split",
			sample.Count, settings.People.Episodes, txt.Count(len(selection), "scenario"))
	}
	p.Selection = map[string]int{}
	for _, entry := range selection {
		p.Selection[scenarios.Tier(entry.Env)]++
	}
	places, taken := apportion(count, p.Selection), map[string]bool{}
	for _, entry := range selection {
		if tier := scenarios.Tier(entry.Env); places[tier] > 0 {
			scenario, err := suite.Load(entry.ID)
			if err != nil {
				return err
			}
			places[tier]--
			p.Scenarios, taken[entry.ID] = append(p.Scenarios, scenario), true
		}
	}
	if len(selection)-count < settings.People.Practice {
		if selection, err = shuffled(suite, scenarios.Selection{Split: "all"}, settings.Seed); err != nil {
			return err
		}
	}
	return p.drawPractice(suite, slices.DeleteFunc(selection, func(e scenarios.Entry) bool { return taken[e.ID] }), settings.People.Practice)
}

func (p *plan) drawPractice(suite *scenarios.Suite, spare []scenarios.Entry, count int) error {
	if len(spare) < count {
		return fmt.Errorf("people.practice is %d, but the sample leaves %s to practise on; lower it or scenarios.count", count, txt.Count(len(spare), "scenario"))
	}
	// Env names are a digit for each aspect's preferences, so this puts the shortest trips first.
	slices.SortStableFunc(spare, func(a, b scenarios.Entry) int {
		return cmp.Or(cmp.Compare(len(a.Env), len(b.Env)), cmp.Compare(a.Env, b.Env))
	})
	for _, entry := range spare[:count] {
		scenario, err := suite.Load(entry.ID)
		if err != nil {
			return err
		}
		p.Practice = append(p.Practice, scenario)
	}
	return nil
}

// shuffled lists each scenario once, though published data can have one under two envs.
func shuffled(suite *scenarios.Suite, selection scenarios.Selection, seed int64) ([]scenarios.Entry, error) {
	entries, err := suite.List(selection)
	slices.SortStableFunc(entries, func(a, b scenarios.Entry) int { return cmp.Compare(a.ID, b.ID) })
	entries = slices.CompactFunc(entries, func(a, b scenarios.Entry) bool { return a.ID == b.ID })
	seeded.Shuffle(seeded.New(seed, "study sample"), entries)
	return entries, err
}

// apportion shares out places in proportion to sizes, by largest remainder.
func apportion(places int, sizes map[string]int) map[string]int {
	total := 0
	for _, size := range sizes {
		total += size
	}
	shares, left := map[string]int{}, places
	for name, size := range sizes {
		shares[name] = places * size / total
		left -= shares[name]
	}
	names := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(places*sizes[b]%total, places*sizes[a]%total), cmp.Compare(a, b))
	})
	for _, name := range names[:left] {
		shares[name]++
	}
	return shares
}
