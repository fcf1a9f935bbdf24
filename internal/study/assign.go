package study

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"userbench/internal/seeded"
	"userbench/scenarios"
	"userbench/transcripts"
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
func (s *Study) coverage(l *ledger) map[string]int {
	counts := map[string]int{}
	for _, who := range l.People {
		for i, a := range who.Assigned {
			if s.covers(a, s.episodePath(who.Pseudonym, i+1)) {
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
	t, err := transcripts.Read(transcript)
	return err == nil && (t.Status() == transcripts.Finished || !s.stale(t.Started) ||
		slices.ContainsFunc(t.Turns, func(turn transcripts.Turn) bool { return !s.stale(turn.At) }) ||
		slices.ContainsFunc(t.Resumes, func(resume transcripts.Resume) bool { return !s.stale(resume.At) }))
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
