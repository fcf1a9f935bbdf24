package study

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"userbench/internal/seeded"
	"userbench/internal/txt"
	"userbench/scenarios"
)

// next chooses a person's scenario: the least covered of those they have not had, then one that
// keeps their tiers like the sample's, then by lot.
func (s *Study) next(p *plan, who *person, coverage map[string]int) string {
	inSample, had := map[string]int{}, map[string]int{}
	var open []*scenarios.Scenario
	for _, scenario := range p.Scenarios {
		tier := scenarios.Tier(scenario.Env)
		inSample[tier]++
		if slices.ContainsFunc(who.Assigned, func(a assignment) bool { return a.Scenario == scenario.ID }) {
			had[tier]++
		} else {
			open = append(open, scenario)
		}
	}
	// Three coarse grades, because always taking the neediest tier would fix the order of the tiers.
	fullness := func(scenario *scenarios.Scenario) int {
		tier := scenarios.Tier(scenario.Env)
		switch share := s.Settings.People.Episodes * inSample[tier]; {
		case (had[tier]+1)*len(p.Scenarios) <= share:
			return 0
		case had[tier]*len(p.Scenarios) < share:
			return 1
		}
		return 2
	}
	seeded.Shuffle(seeded.New(s.Settings.Seed, "study assignment", who.Pseudonym, len(who.Assigned)), open)
	return slices.MinFunc(open, func(a, b *scenarios.Scenario) int {
		return cmp.Or(cmp.Compare(coverage[a.ID], coverage[b.ID]), cmp.Compare(fullness(a), fullness(b)))
	}).ID
}

// coverage counts each scenario's episodes that are finished or still being played.
func (s *Study) coverage(l *ledger) map[string]int { return s.coverageBy(l.People) }

func (s *Study) coverageBy(people []*person) map[string]int {
	counts := map[string]int{}
	for _, who := range people {
		for i, a := range who.Assigned {
			if a.Finished || s.covers(a, s.episodePath(who.Pseudonym, i+1)) {
				counts[a.Scenario]++
			}
		}
	}
	return counts
}

// covers is false for an assignment that was abandoned: unfinished, and not touched for the set time.
func (s *Study) covers(a assignment, transcript string) bool {
	if a.Finished || !s.stale(a.At) {
		return true
	}
	played := s.activityIn(transcript)
	return played.finished || !s.stale(played.last)
}

func (s *Study) stale(at time.Time) bool {
	return s.now().Sub(at) > time.Duration(s.Settings.People.AbandonMinutes)*time.Minute
}

func (s *Study) episodePath(pseudonym string, number int) string {
	return s.path(episodesFolder, episodeFile(pseudonym, number))
}

func (s *Study) practicePath(pseudonym string, number int) string {
	return s.path(episodesFolder, practiceFile(pseudonym, number))
}

func episodeFile(pseudonym string, number int) string {
	return filepath.Join(pseudonym, fmt.Sprintf("episode-%d.jsonl", number))
}

func practiceFile(pseudonym string, number int) string {
	return filepath.Join(pseudonym, fmt.Sprintf("practice-%d.jsonl", number))
}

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
	// Env names are a digit for each aspect's preferences, so this puts the shortest scenarios first.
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
