package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"userbench/internal/stats"
	"userbench/transcripts"
)

// Options shape a report. The zero value is the default report.
type Options struct {
	// By is one of ByKeys, or empty.
	By string
	// Seed and Resamples drive the bootstrap of an agent's score. No Resamples means DefaultResamples.
	Seed      int64
	Resamples int
	// Paper adds the paper's figures.
	Paper bool
	// Rows names some groups, and puts them first in this order.
	Rows []Row
	// Context stops Build when it is done. With none, Build runs to the end.
	Context context.Context
}

// DefaultResamples is the bootstrap's size.
const DefaultResamples = 4000

const minResamples, maxResamples = 200, 1_000_000

// Validate names an option that Build would refuse.
func (o Options) Validate() error {
	if o.By != "" && !slices.Contains(ByKeys(), o.By) {
		return fmt.Errorf("a report cannot be broken down by %.60q; use one of %s", o.By, strings.Join(ByKeys(), ", "))
	}
	if o.Resamples != 0 && (o.Resamples < minResamples || o.Resamples > maxResamples) {
		return fmt.Errorf("the number of resamples is %d; set it between %d and %d", o.Resamples, minResamples, maxResamples)
	}
	return nil
}

// stopped lets a long stage give up. Build then discards what was computed.
func (o Options) stopped() bool { return o.Context != nil && o.Context.Err() != nil }

// Report is the data behind every format. Its texts come from outside, so each writer must escape them.
type Report struct {
	Groups      []*Group     `json:"groups"`
	Comparisons []Comparison `json:"comparisons"`
	Wins        []Wins       `json:"win_rates,omitempty"`
	By          string       `json:"by,omitempty"`
	// Shared holds the conditions that all groups have in common.
	Shared  Conditions `json:"shared_conditions"`
	Totals  Counts     `json:"totals"`
	Damaged []Damaged  `json:"damaged"`
	// Notes are the cautions that must be shown with the figures.
	Notes     []string `json:"notes"`
	Seed      int64    `json:"seed"`
	Resamples int      `json:"resamples"`
	Paper     *Paper   `json:"paper,omitempty"`
	// Records holds every episode once, counted or not.
	Records []*Episode `json:"-"`
}

// Group is a player under one set of conditions, or one slice of that in a breakdown.
type Group struct {
	// Player is "human" for several people.
	Player string           `json:"player"`
	Kind   transcripts.Kind `json:"kind"`
	// Label is what people are shown: the name that a Row gave, or else FullLabel. Slices of one group share both.
	Label string `json:"name"`
	// FullLabel is the player, with the conditions that set the group apart.
	FullLabel string `json:"label"`
	// Slice is the group's value of the report's By key.
	Slice      string     `json:"slice,omitempty"`
	Conditions Conditions `json:"conditions"`
	Counts
	// People and Scenarios count those of the scored episodes.
	People    int `json:"people,omitempty"`
	Scenarios int `json:"scenarios"`
	Metrics
	Findings
	ScoreCI *Interval `json:"score_ci"`
	// ScoreWithFailures counts errored and unfinished episodes as zero.
	ScoreWithFailures   *float64  `json:"score_with_failures"`
	ScoreWithFailuresCI *Interval `json:"score_with_failures_ci"`
	Attempts
	Forfeiture
	// Experience is nil unless the group has that mode.
	Experience *Experience `json:"experience,omitempty"`
	// AgentSpend and UserSpend are totals over the scored, errored and unfinished episodes.
	AgentSpend *Spend `json:"agent_usage"`
	UserSpend  *Spend `json:"user_usage"`
	// Records holds the group's episodes, counted or not. In a slice by aspect or preference, they are cut down to it.
	Records []*Episode `json:"-"`

	scored, counted []*Episode
	// place is that of the group's Row, from 1. It is 0 without one.
	place int
}

// Name is the label, with the slice unless the label already shows it.
func (g *Group) Name() string {
	if g.Slice == "" || g.Slice == g.Player || strings.Contains(g.FullLabel, "="+g.Slice) {
		return g.Label
	}
	return g.Label + " / " + g.Slice
}

// Build makes a report. The order of the episodes makes no difference, and they are left as they are.
func Build(episodes []Episode, damaged []Damaged, options Options) (*Report, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	options.Resamples = cmp.Or(options.Resamples, DefaultResamples)
	r := &Report{Groups: []*Group{}, By: options.By, Damaged: append([]Damaged{}, damaged...), Seed: options.Seed, Resamples: options.Resamples}
	slices.SortFunc(r.Damaged, func(a, b Damaged) int { return cmp.Compare(a.Path, b.Path) })
	r.Records = Standings(episodes)
	contested := markRevisions(r.Records)
	r.Totals = count(r.Records)

	wholes := groupsOf(r.Records, options.By == "player")
	r.Shared = label(wholes)
	if err := nameRows(wholes, options.Rows); err != nil {
		return nil, err
	}
	for _, whole := range wholes {
		r.Groups = append(r.Groups, slice(whole, options.By)...)
	}
	for _, g := range r.Groups {
		if options.stopped() {
			return nil, options.Context.Err()
		}
		g.measure(options)
	}
	r.Comparisons = compareAll(r.Groups, options)
	r.Notes = r.notes(wholes, contested)
	r.addWins(options)
	if options.stopped() {
		return nil, options.Context.Err()
	}
	if len(options.Rows) > 0 {
		r.orderRows()
		r.Notes = append(r.Notes, r.nameNotes()...)
	}
	if options.Paper {
		r.Paper = &paper
	}
	return r, nil
}

// Standings copies the episodes, puts them in a fixed order and says how each counts.
func Standings(episodes []Episode) (records []*Episode) {
	for _, e := range episodes {
		records = append(records, &e)
	}
	slices.SortFunc(records, func(a, b *Episode) int {
		return cmp.Or(naturally(a.Scenario, b.Scenario), cmp.Compare(a.Content, b.Content), cmp.Compare(a.Player.Name, b.Player.Name),
			cmp.Compare(a.Attempt, b.Attempt), cmp.Compare(a.Seed, b.Seed), earlier(a, b))
	})
	learnSplits(records)
	uniteStudies(records)
	markReplays(records)
	assignStandings(records)
	return records
}

// groupsOf puts people first, then models, then scripts.
func groupsOf(episodes []*Episode, byPerson bool) []*Group {
	var groups []*Group
	for _, same := range collect(episodes, func(e *Episode) string { return groupKey(e, byPerson) }) {
		named := where(same, Standing.counted)
		if len(named) == 0 {
			named = same
		}
		g := &Group{Player: named[0].Player.Name, Kind: same[0].Player.Kind, Conditions: same[0].Conditions, Records: same}
		if len(collect(named, (*Episode).person)) > 1 {
			g.Player = "human"
		}
		groups = append(groups, g)
	}
	begun := map[string]time.Time{}
	for id, same := range collect(episodes, func(e *Episode) string { return e.Conditions[studyID] }) {
		if id != "" {
			begun[id] = slices.MinFunc(same, func(a, b *Episode) int { return a.Started.Compare(b.Started) }).Started
		}
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(chosenOrder(a, b, byPerson),
			begun[a.Conditions[studyID]].Compare(begun[b.Conditions[studyID]]),
			cmp.Compare(a.Conditions.key(), b.Conditions.key()))
	})
	return groups
}

// chosenOrder decides which side of a comparison is A, by what the researcher chose.
// It passes over what chance decides: a study's id, who took part and the scenarios that they drew.
func chosenOrder(a, b *Group, byPerson bool) int {
	people := a.Kind == transcripts.Human
	order := cmp.Compare(a.Kind, b.Kind)
	if !people || byPerson {
		order = cmp.Or(order, naturally(a.Player, b.Player))
	}
	order = cmp.Or(order, naturally(a.Conditions[studyCondition], b.Conditions[studyCondition]))
	for _, c := range conditions {
		if byChance := c.name == studyID || people && c.role == sampled; !byChance {
			order = cmp.Or(order, naturally(a.Conditions[c.name], b.Conditions[c.name]))
		}
	}
	return order
}

func where(episodes []*Episode, keep func(Standing) bool) []*Episode {
	return slices.DeleteFunc(slices.Clone(episodes), func(e *Episode) bool { return !keep(e.Standing) })
}

// label names each group by what sets it apart, and returns the conditions that all share.
func label(groups []*Group) Conditions {
	shared := Conditions{}
	for _, g := range groups {
		apart := Conditions{}
		for _, c := range conditions {
			value := g.Conditions[c.name]
			differs := func(other *Group) bool { return other.Conditions[c.name] != value }
			switch {
			case slices.ContainsFunc(groups, func(other *Group) bool { return differs(other) && c.tellsApart(g, other) }):
				apart[c.name] = cmp.Or(value, "none")
			case value != "" && c.role != own && !slices.ContainsFunc(groups, differs):
				shared[c.name] = value
			}
		}
		g.Label = g.Player
		if slices.ContainsFunc(groups, func(other *Group) bool { return other.Player == g.Player && other.Kind != g.Kind }) {
			g.Label += " [" + string(g.Kind) + "]"
		}
		if len(apart) > 0 {
			g.Label += " (" + apart.String() + ")"
		}
		g.FullLabel = g.Label
	}
	return shared
}

// tellsApart reports whether a difference in the condition belongs in two groups' labels.
// People nearly always have other aids than models, which a comparison marks, so that alone lengthens no label.
func (c condition) tellsApart(a, b *Group) bool {
	switch {
	case c.role == own:
		return a.Kind == b.Kind && a.Player == b.Player
	case c.name == aids:
		return a.Kind == b.Kind
	case c.name == studyCondition:
		return a.Kind == b.Kind || a.Conditions[c.name] != ""
	}
	return true
}

func (g *Group) measure(options Options) {
	g.scored, g.counted = where(g.Records, Standing.scored), where(g.Records, Standing.counted)
	g.Counts = count(g.Records)
	g.People, g.Scenarios = len(collect(g.scored, (*Episode).person)), len(byScenario(g.scored))
	whole := !cutsEpisodes(options.By)
	g.Metrics, g.Findings = measure(g.scored, whole), measureFindings(g.scored, whole)
	g.Forfeiture = measureForfeiture(g.scored, whole)
	if whole {
		g.AgentSpend, g.UserSpend = spend(g.counted)
		g.Experience = measureExperience(g.scored)
	}
	if g.Score == nil {
		return
	}
	_, g.ScoreCI = meanOf(observe(g.scored, stats.A), options)
	g.ScoreWithFailures, g.ScoreWithFailuresCI = g.Score, g.ScoreCI
	if len(g.counted) > len(g.scored) {
		g.ScoreWithFailures, g.ScoreWithFailuresCI = meanOf(observe(g.counted, stats.A), options)
	}
	if whole && g.Kind != transcripts.Human {
		g.Attempts = measureAttempts(g.scored)
	}
}
