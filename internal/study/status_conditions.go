package study

import (
	"fmt"
	"slices"

	"userbench/internal/report"
	"userbench/transcripts"
)

// ConditionStatus is one condition's people and score. Those who withdrew are in none.
type ConditionStatus struct {
	Name        string           `json:"name"`
	View        transcripts.View `json:"view"`
	Aids        transcripts.Aids `json:"aids"`
	Consented   int              `json:"consented"`
	ScreenedOut int              `json:"screened_out"`
	Finished    int              `json:"finished"`
	// Excluded counts episodes.
	Excluded      map[string]int `json:"excluded_by_rule"`
	MedianSeconds *float64       `json:"median_seconds"`
	With          *report.Group  `json:"with_exclusions"`
	Without       *report.Group  `json:"without_exclusions"`
}

func (r *results) conditionStatuses(participants []Participant) (all []ConditionStatus) {
	for _, a := range r.arms {
		if a.name == "" {
			continue
		}
		c := ConditionStatus{
			Name: a.name, View: a.View, Aids: a.Aids, Excluded: map[string]int{},
			MedianSeconds: r.medianSeconds(r.peoplesEpisodes(a.name)),
			With:          r.humans(r.with, a.name), Without: r.humans(r.without, a.name),
		}
		for _, p := range participants {
			if p.Condition != a.name {
				continue
			}
			c.Consented++
			if p.ScreenedOut != "" {
				c.ScreenedOut++
			}
			if p.Finished == a.People.Episodes {
				c.Finished++
			}
		}
		for path, rule := range r.rules {
			if r.conditionOf(r.records[path]) == a.name {
				c.Excluded[rule]++
			}
		}
		all = append(all, c)
	}
	return all
}

// differences are a report's comparisons between conditions. A and B become their names,
// and GroupA and GroupB their places in the status's Conditions.
func (r *results) differences(of *report.Report) (between []report.Comparison) {
	groups := make([]*report.Group, len(r.arms))
	for i, a := range r.arms {
		groups[i] = r.humans(of, a.name)
	}
	for _, c := range of.Comparisons {
		c.GroupA, c.GroupB = slices.Index(groups, of.Groups[c.GroupA]), slices.Index(groups, of.Groups[c.GroupB])
		if c.GroupA >= 0 && c.GroupB >= 0 {
			c.A, c.B = r.arms[c.GroupA].name, r.arms[c.GroupB].name
			between = append(between, c)
		}
	}
	return between
}

func (st *Status) conditionTable() report.Table {
	t := report.Table{
		Title:       "Conditions",
		Head:        []string{"Condition", "View", "Aids", "Consented", "Screened out", "Finished", "Median time"},
		TextColumns: 3,
	}
	for _, c := range st.Conditions {
		row := append([]string{c.Name, string(c.View), string(c.Aids)}, counts(c.Consented, c.ScreenedOut, c.Finished)...)
		t.Rows = append(t.Rows, append(row, clock(c.MedianSeconds)))
	}
	if p := st.People; p.Withdrawn > 0 {
		t.Notes = []string{fmt.Sprintf("The conditions hold %d of the %d who consented, and leave out the %d who withdrew.",
			p.Consented-p.Withdrawn, p.Consented, p.Withdrawn)}
	}
	return t
}

func (st *Status) differenceTable() report.Table {
	t := report.Table{
		Title:       "Differences between conditions, on the finished scenarios that they share",
		Head:        []string{"A - B", "Rules", "Shared", "Difference", "95% interval", "p", "Holm p"},
		TextColumns: 2,
	}
	add := func(rules string, comparisons []report.Comparison) {
		for _, c := range comparisons {
			t.Rows = append(t.Rows, []string{
				c.A + " - " + c.B, rules, fmt.Sprint(c.Scenarios), fmt.Sprintf("%+.3f", c.Difference),
				intervalCell(c.DifferenceCI), report.PValue(c.P), report.PValue(c.PHolm),
			})
		}
	}
	add("applied", st.Differences)
	add("not applied", st.DifferencesWithout)
	t.Notes = []string{"Holm p allows for the other comparisons under the same rules, so judge by it. The intervals and p do not."}
	return t
}
