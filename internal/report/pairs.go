package report

import (
	"cmp"
	"slices"

	"userbench/internal/judge"
)

// opposed reports whether two episodes may be weighed against each other: as in a comparison of
// their groups, and with the same persona, since drawn ones vary within a group.
func opposed(a, b *Episode) bool {
	return a.Standing == Scored && b.Standing == Scored && a.Content == b.Content && groupKey(a, true) != groupKey(b, true) &&
		len(a.Conditions.differences(b.Conditions, fixed, rule)) == 0 && judge.SamePersona(a.Persona, b.Persona)
}

// Pairs lists the episodes that a judge may compare, each try against every other. The order goes round
// the scenarios, so any first part is a fair sample, and it depends on no score and no order of files.
func Pairs(episodes []Episode) []judge.Pair {
	records := standings(episodes)
	type ranked struct {
		judge.Pair
		round int
		draw  string
	}
	var all []ranked
	for content, same := range byScenario(where(records, func(s Standing) bool { return s == Scored })) {
		rounds, draw := map[[2]string]int{}, shortDigest(content)+content
		for i, a := range same {
			for _, b := range same[i+1:] {
				if !opposed(a, b) {
					continue
				}
				one, other := groupKey(a, true), groupKey(b, true)
				players := [2]string{min(one, other), max(one, other)}
				pair := judge.Pair{
					A: judge.Episode{ID: a.ID, Path: a.Path}, B: judge.Episode{ID: b.ID, Path: b.Path},
					Scenario: a.Scenario, Persona: a.Persona,
				}
				all = append(all, ranked{pair, rounds[players], draw})
				rounds[players]++
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Or(a.round-b.round, cmp.Compare(a.draw, b.draw)) })
	pairs := make([]judge.Pair, len(all))
	for i, each := range all {
		pairs[i] = each.Pair
	}
	return pairs
}

// attachVerdicts gives each episode the comparisons that name it, and returns the files that are damaged.
func attachVerdicts(episodes []Episode) []Damaged {
	paths := make([]string, len(episodes))
	for i := range episodes {
		paths[i] = episodes[i].Path
	}
	records, faults := judge.LoadRecords(paths)
	naming := map[string][]*judge.Record{}
	for _, record := range records {
		naming[record.A], naming[record.B] = append(naming[record.A], record), append(naming[record.B], record)
	}
	for i := range episodes {
		episodes[i].verdicts = naming[episodes[i].ID]
	}
	var damaged []Damaged
	for _, fault := range faults {
		damaged = append(damaged, Damaged{fault.Path, fault.Err.Error()})
	}
	return damaged
}
