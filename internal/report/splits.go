package report

import (
	"slices"

	"userbench/transcripts"
)

// unknownSplit is for a scenario that was in one of the paper's splits, in a transcript that does not say which.
const unknownSplit = "unknown"

// splitOf is empty for data that has no splits.
func splitOf(t *transcripts.Transcript) string {
	name := t.Scenario.KnownSplit()
	if name == "" && t.Scenario.Paper != nil {
		return unknownSplit
	}
	return name
}

// learnSplits fills in an unknown split from any other episode of the same scenario.
func learnSplits(episodes []*Episode) {
	for _, same := range collect(episodes, func(e *Episode) string { return e.Conditions["suite"] + " " + e.Content }) {
		known := slices.IndexFunc(same, func(e *Episode) bool { return e.Split != "" && e.Split != unknownSplit })
		for _, e := range same {
			if known >= 0 && e.Split == unknownSplit {
				e.Split = same[known].Split
				e.Conditions = e.Conditions.with(split, e.Split)
			}
		}
	}
}

// uniteStudies keeps a study's sample whole. Its design chose the scenarios, so drawing from both splits makes one group.
func uniteStudies(episodes []*Episode) {
	for _, same := range collect(episodes, func(e *Episode) string { return e.Conditions["study"] }) {
		if slices.ContainsFunc(same, func(e *Episode) bool { return e.Split != same[0].Split }) {
			for _, e := range same {
				e.Conditions = e.Conditions.with(split, "all")
			}
		}
	}
}
