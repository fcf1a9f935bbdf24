package report

import (
	"fmt"
	"slices"
	"strings"

	"userbench/internal/txt"
)

// notes words what a reader must know before quoting a figure.
func (r *Report) notes(wholes []*Group, contested int) []string {
	notes, user := []string{}, userOf(r.Records)
	note := func(when bool, format string, args ...any) {
		if text := fmt.Sprintf(format, args...); when && !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	for _, g := range wholes {
		g.noteForfeits(note)
		g.noteChanges(note)
		note(g.Conditions[split] == unknownSplit,
			"Some transcripts do not record their split, so test and train may be mixed in them. "+
				"To tell them apart, add a run of any scripted agent on the same data with --split all.")
	}
	played := map[string]string{}
	for _, g := range r.Groups {
		if g.Score != nil {
			slice, set := "", shortDigest(sortedKeys(byScenario(g.scored))...)
			if splitsGroups(r.By) {
				slice = g.Slice
			}
			note(played[slice] != "" && played[slice] != set,
				"The groups did not all finish the same scenarios, so their scores are not like for like. Only paired differences are.")
			played[slice] = set
		}
		note(g.Score != nil && g.ScoreCI == nil, "A score on fewer than %d scenarios has no interval.", minClusters)
	}
	r.noteSizes(note)
	for _, g := range r.Groups {
		note(g.MostAttempts > g.K,
			"%s has %d to %d finished attempts a scenario. Its score weighs episodes equally; mean and best of k weigh scenarios equally, with k = %[2]d.",
			g.Name(), g.K, g.MostAttempts)
		for _, s := range []*Spend{g.AgentSpend, g.UserSpend} {
			if s != nil {
				note(len(s.Dropped) > 0,
					"For %s, a server refused these parameters, which were left out or swapped: %s.", g.Label, strings.Join(s.Dropped, ", "))
			}
		}
	}
	several := slices.ContainsFunc(r.Groups, func(g *Group) bool { return g.Label != r.Groups[0].Label })
	note(len(r.Comparisons) == 0 && several && r.By != "preference",
		"No groups are compared. That needs a scenario that both finished, with the same data, rules and %s.", user)

	r.noteExperience(note)
	_, byFacet := facetNamed(r.By)
	note(byFacet,
		"A facet's slices can hold different scenarios, and show how a model plays a profile, not how such people behave.")
	notes = append(notes, r.TryNotes()...)

	people := 0
	for _, e := range r.Records {
		people += oneIf(e.Standing == Scored && e.person() != "")
	}
	note(people > 0,
		"%d of %s came in through play --json or a pipe, which a program can drive.", r.Totals.ViaJSON, txt.Count(people, "scored human episode"))
	note(r.Totals.UserChanged > 0,
		"The %s changed version during %s, grouped apart.", user, txt.Count(r.Totals.UserChanged, "scored episode"))
	note(contested > 0,
		"The data differs: %s came with more than one content. These are told apart by revision, and never pooled or paired.", txt.Count(contested, "scenario id"))
	return notes
}

// noter adds a note once, if it applies.
type noter = func(when bool, format string, args ...any)

// noteChanges says where the replies show that the model behind a name did not stay the same.
func (g *Group) noteChanges(note noter) {
	agent, user := spend(where(g.Records, Standing.counted))
	say := func(role string, s *Spend) {
		if s != nil {
			const changed = "For %s, the %s's %s changed within the group: %s."
			note(len(s.Models) > 1, changed, g.Label, role, "model", firstFew(s.Models))
			note(len(s.Fingerprints) > 1, changed, g.Label, role, "system fingerprint", firstFew(s.Fingerprints))
		}
	}
	say("agent", agent)
	say(userOf(g.Records), user)
}

func firstFew(texts []string) string {
	const most = 6
	if len(texts) <= most {
		return strings.Join(texts, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(texts[:most], ", "), len(texts)-most)
}
