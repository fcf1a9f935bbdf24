package study

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Status is a study as it stands. docs/studies.md lists its JSON fields.
type Status struct {
	// Study and Frozen are absent until someone consents.
	Study    string        `json:"study,omitempty"`
	Frozen   time.Time     `json:"frozen,omitzero"`
	People   PeopleCounts  `json:"people"`
	Episodes EpisodeCounts `json:"episodes"`
	Target   int           `json:"per_scenario"`
	Coverage []Coverage    `json:"coverage"`
	// With and Without are report's group for the people, or nil while they have no score.
	// They are nil too in a study with several conditions, each of which has its own.
	With         *report.Group    `json:"with_exclusions"`
	Without      *report.Group    `json:"without_exclusions"`
	Participants []Participant    `json:"participants,omitempty"`
	Damaged      []report.Damaged `json:"damaged"`
	Notes        []string         `json:"notes"`

	// Each of these is absent from a study that has no such thing.
	Places     *PlaceCounts      `json:"places,omitempty"`
	Conditions []ConditionStatus `json:"conditions,omitempty"`
	// Differences and DifferencesWithout compare the conditions with and without the exclusion rules.
	Differences        []report.Comparison `json:"comparisons_with_exclusions,omitempty"`
	DifferencesWithout []report.Comparison `json:"comparisons_without_exclusions,omitempty"`
	Answers            []Tally             `json:"questions,omitempty"`
	Monitored          *MonitoredCounts    `json:"monitored,omitempty"`
}

// PeopleCounts follow people along the path. Invited and Consented include those who withdrew.
type PeopleCounts struct {
	Invited   int `json:"invited"`
	Declined  int `json:"declined"`
	Consented int `json:"consented"`
	Finished  int `json:"finished"`
	Withdrawn int `json:"withdrawn"`
	// ScreenedOut are among those who consented. Ineligible are those of them who failed an eligibility question,
	// and the rest failed the comprehension check.
	ScreenedOut int `json:"screened_out,omitempty"`
	Ineligible  int `json:"ineligible,omitempty"`
}

// PlaceCounts are the recruiting link's. Those who took a place count as invited.
type PlaceCounts struct {
	Taken int `json:"taken"`
	Of    int `json:"of"`
}

// MonitoredCounts cover the counted episodes that were played in a browser.
type MonitoredCounts struct {
	Episodes int `json:"episodes"`
	Pasted   int `json:"with_pasted_text"`
	Away     int `json:"with_time_away"`
}

// EpisodeCounts cover the assigned episodes, and never practice.
type EpisodeCounts struct {
	Finished   int `json:"finished"`
	InProgress int `json:"in_progress"`
	Abandoned  int `json:"abandoned"`
	// ByScript are among the finished ones, and in no score.
	ByScript int            `json:"by_script"`
	Excluded map[string]int `json:"excluded_by_rule"`
	// MedianSeconds covers the episodes that people finished.
	MedianSeconds *float64 `json:"median_seconds"`
}

// Coverage is how often one scenario has been played.
type Coverage struct {
	Scenario   string `json:"scenario"`
	Tier       string `json:"tier"`
	Finished   int    `json:"finished"`
	InProgress int    `json:"in_progress"`
	// Scored are the finished ones that are in the score with exclusions.
	Scored int `json:"scored"`
	// ByCondition splits Finished, since the target is for each condition.
	ByCondition map[string]int `json:"finished_by_condition,omitempty"`
}

func (c *Coverage) add(condition string) {
	if c.Finished++; condition != "" {
		c.ByCondition[condition]++
	}
}

// least is how often the scenario was finished in the condition that has it least.
func (c *Coverage) least() int {
	least := c.Finished
	for _, finished := range c.ByCondition {
		least = min(least, finished)
	}
	return least
}

// Participant is someone who has consented.
type Participant struct {
	Person          string `json:"person"`
	Finished        int    `json:"episodes_finished"`
	Assigned        int    `json:"episodes_assigned"`
	CompletionCode  string `json:"completion_code,omitempty"`
	Condition       string `json:"condition,omitempty"`
	ScreenedOut     string `json:"screened_out,omitempty"`
	FailedAttention int    `json:"failed_attention,omitempty"`
}

// Status reads and verifies every transcript. It changes nothing, and people may be playing.
func (s *Study) Status(ctx context.Context) (*Status, error) {
	r, err := s.currentResults(ctx)
	if err != nil {
		return nil, err
	}
	return r.status(), nil
}

func (s *Study) currentResults(ctx context.Context) (*results, error) {
	l, err := s.read()
	if err != nil {
		return nil, err
	}
	return s.results(ctx, l, s.path(episodesFolder))
}

func (r *results) status() *Status {
	l := r.ledger
	// Before consent, a worker has an entry for each browser.
	workers := l.workers()
	people := slices.DeleteFunc(slices.Clone(l.People), func(who *person) bool {
		return who.Worker != nil && !slices.Contains(workers, who)
	})
	st := &Status{
		Study: r.plan.ID, Frozen: r.plan.Frozen, Target: r.study.Settings.People.PerScenario,
		People:   PeopleCounts{Invited: len(people) + l.Withdrawn + l.Revoked, Consented: l.Withdrawn, Withdrawn: l.Withdrawn},
		Episodes: EpisodeCounts{Excluded: map[string]int{}},
		Damaged:  r.with.Damaged, Notes: r.notes(),
		Places: r.places, Answers: r.tallies(), Monitored: r.monitored(),
	}
	if len(r.arms) == 1 {
		st.With, st.Without = r.humans(r.with, r.arms[0].name), r.humans(r.without, r.arms[0].name)
	}
	coverage := map[string]*Coverage{}
	st.Coverage = make([]Coverage, len(r.plan.Scenarios))
	for i, scenario := range r.plan.Scenarios {
		st.Coverage[i] = Coverage{Scenario: scenario.ID, Tier: scenarios.Tier(scenario.Env)}
		st.Coverage[i].ByCondition = map[string]int{}
		for _, name := range r.study.Settings.ConditionNames() {
			st.Coverage[i].ByCondition[name] = 0
		}
		coverage[scenario.ID] = &st.Coverage[i]
	}
	for _, who := range people {
		if who.Declined {
			st.People.Declined++
		}
		if who.Consented.IsZero() {
			continue
		}
		if who.ScreenedOut != "" {
			st.People.ScreenedOut++
		}
		if who.ScreenedOut == eligibilityCheck {
			st.People.Ineligible++
		}
		p := Participant{
			Person: who.Pseudonym, Assigned: len(who.Assigned), CompletionCode: who.Completion,
			Condition: who.Condition, ScreenedOut: who.ScreenedOut, FailedAttention: who.FailedAttention,
		}
		for i, e := range r.played(who) {
			a := who.Assigned[i]
			switch c := coverage[a.Scenario]; {
			case c == nil:
			case isFinished(e):
				st.Episodes.Finished++
				c.add(who.Condition)
				p.Finished++
				if e.Player.Kind != transcripts.Human {
					st.Episodes.ByScript++
				} else if e.Standing == report.Scored && r.isInScore(e) {
					c.Scored++
				}
			case a.Finished:
				// It is listed as damaged.
			case r.study.covers(a, filepath.Join(r.folder, episodeFile(who.Pseudonym, i+1))):
				st.Episodes.InProgress++
				c.InProgress++
			default:
				st.Episodes.Abandoned++
			}
		}
		if st.People.Consented++; p.Finished == r.study.Settings.People.Episodes {
			st.People.Finished++
		}
		st.Participants = append(st.Participants, p)
	}
	for _, rule := range r.rules {
		st.Episodes.Excluded[rule]++
	}
	st.Episodes.MedianSeconds = r.medianSeconds(r.without.Records)
	st.Conditions = r.conditionStatuses(st.Participants)
	st.Differences, st.DifferencesWithout = r.differences(r.with), r.differences(r.without)
	return st
}

// monitored is nil if no episode was played in a browser.
func (r *results) monitored() *MonitoredCounts {
	var m MonitoredCounts
	for _, who := range r.ledger.People {
		for i, e := range r.played(who) {
			conduct, recorded := r.conductIn(who, i+1, e)
			if !recorded {
				continue
			}
			m.Episodes++
			if conduct.PastedCharacters > 0 {
				m.Pasted++
			}
			if conduct.AwaySeconds > 0 {
				m.Away++
			}
		}
	}
	if m.Episodes == 0 {
		return nil
	}
	return &m
}

// conductIn tells an episode in which a browser saw nothing from one that no browser watched.
func (r *results) conductIn(who *person, number int, e *report.Episode) (conduct Conduct, recorded bool) {
	conduct, recorded = r.conduct[who.Pseudonym][number]
	return conduct, e != nil && (recorded || e.Via == "web")
}

func (r *results) medianSeconds(episodes []*report.Episode) *float64 {
	var times []time.Duration
	for _, e := range episodes {
		if e.Standing == report.Scored && r.isInScore(e) {
			times = append(times, e.Elapsed)
		}
	}
	if len(times) == 0 {
		return nil
	}
	slices.Sort(times)
	return new((times[(len(times)-1)/2] + times[len(times)/2]).Seconds() / 2)
}

// notes are report's cautions about the people's scores.
func (r *results) notes() []string {
	notes := []string{}
	for _, a := range r.arms {
		if note := r.aidsNote(a); note != "" {
			notes = append(notes, note)
		}
	}
	for _, whole := range []*report.Report{r.with, r.without} {
		if !slices.ContainsFunc(r.arms, func(a arm) bool { return r.humans(whole, a.name) != nil }) {
			continue
		}
		for _, note := range whole.Notes {
			// Those about groups concern scripts that signed in, which status does not compare.
			// The count of episodes played through JSON is given once, for them all.
			if !slices.Contains(notes, note) && !strings.Contains(note, "groups") && !strings.Contains(note, "--json") {
				notes = append(notes, note)
			}
		}
	}
	if all := r.finished(r.ledger.People); all.byPeople() > 0 {
		notes = append(notes, fmt.Sprintf(
			"Of the %s that people finished, before any exclusion rule, %d came in through play --json or a pipe, which a program can drive.",
			txt.Count(all.byPeople(), "episode"), all.drivable))
	}
	return notes
}
