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
	With         *report.Group    `json:"with_exclusions"`
	Without      *report.Group    `json:"without_exclusions"`
	Participants []Participant    `json:"participants,omitempty"`
	Damaged      []report.Damaged `json:"damaged"`
	Notes        []string         `json:"notes"`
}

// PeopleCounts follow people along the path. Invited and Consented include those who withdrew.
type PeopleCounts struct {
	Invited   int `json:"invited"`
	Declined  int `json:"declined"`
	Consented int `json:"consented"`
	Finished  int `json:"finished"`
	Withdrawn int `json:"withdrawn"`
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
}

// Participant is someone who has consented.
type Participant struct {
	Person         string `json:"person"`
	Finished       int    `json:"episodes_finished"`
	Assigned       int    `json:"episodes_assigned"`
	CompletionCode string `json:"completion_code,omitempty"`
}

// Status reads and verifies every transcript. It changes nothing, and people may be playing.
func (s *Study) Status(ctx context.Context) (*Status, error) {
	l, err := s.read()
	if err != nil {
		return nil, err
	}
	r, err := s.results(ctx, l, s.path(episodesFolder))
	if err != nil {
		return nil, err
	}
	return r.status(), nil
}

func (r *results) status() *Status {
	l := r.ledger
	st := &Status{
		Study: r.plan.ID, Frozen: r.plan.Frozen, Target: r.study.Settings.People.PerScenario,
		People:   PeopleCounts{Invited: len(l.People) + l.Withdrawn + l.Revoked, Consented: l.Withdrawn, Withdrawn: l.Withdrawn},
		Episodes: EpisodeCounts{Excluded: map[string]int{}},
		With:     r.humans(r.with), Without: r.humans(r.without), Damaged: r.with.Damaged, Notes: r.notes(),
	}
	coverage := map[string]*Coverage{}
	st.Coverage = make([]Coverage, len(r.plan.Scenarios))
	for i, scenario := range r.plan.Scenarios {
		st.Coverage[i] = Coverage{Scenario: scenario.ID, Tier: scenarios.Tier(scenario.Env)}
		coverage[scenario.ID] = &st.Coverage[i]
	}
	for _, who := range l.People {
		if who.Declined {
			st.People.Declined++
		}
		if who.Consented.IsZero() {
			continue
		}
		p := Participant{Person: who.Pseudonym, Assigned: len(who.Assigned), CompletionCode: who.Completion}
		for i, e := range r.played(who) {
			a := who.Assigned[i]
			switch c := coverage[a.Scenario]; {
			case c == nil:
			case isFinished(e):
				st.Episodes.Finished++
				c.Finished++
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
	st.Episodes.MedianSeconds = r.medianSeconds()
	return st
}

func (r *results) medianSeconds() *float64 {
	var times []time.Duration
	for _, e := range r.without.Records {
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

// notes are report's cautions about the people's two scores.
func (r *results) notes() []string {
	notes := []string{}
	if note := r.aidsNote(); note != "" {
		notes = append(notes, note)
	}
	for _, whole := range []*report.Report{r.with, r.without} {
		if r.humans(whole) == nil {
			continue
		}
		for _, note := range whole.Notes {
			// Those about groups concern scripts that signed in, which status does not compare.
			// The count of episodes played through JSON is given once, for them all.
			if !slices.Contains(notes, note) && !strings.Contains(note, "groups") && (whole == r.without || !strings.Contains(note, "--json")) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// results joins the ledger to the transcripts in one folder: the study's own, or an export's copies.
type results struct {
	study  *Study
	plan   *plan
	ledger *ledger
	folder string
	// with and without are the report with and without the exclusion rules.
	with, without *report.Report
	// aids are those that the people's score is for.
	aids string
	// records holds the episodes of with, by path from folder.
	records map[string]*report.Episode
	// rules gives the rule that leaves an episode out, by path from folder.
	rules map[string]string
	// unscreened gives how each episode counts without the rules, likewise.
	unscreened map[string]report.Standing
}

func (s *Study) results(ctx context.Context, l *ledger, folder string) (r *results, err error) {
	r = &results{
		study: s, ledger: l, folder: folder,
		records: map[string]*report.Episode{}, rules: map[string]string{}, unscreened: map[string]report.Standing{},
	}
	if r.plan, err = s.plan(); err != nil {
		return nil, err
	}
	screen, err := r.plan.screen(folder)
	if err != nil {
		return nil, damaged(s.path(frozenFile), err)
	}
	episodes, unusable, err := r.load(ctx)
	if err != nil {
		return nil, err
	}
	if r.without, err = report.Build(episodes, unusable, report.Options{}); err != nil {
		return nil, err
	}
	r.aids = r.scoredAids()
	for i, e := range episodes {
		if rule := screen.rule(e); rule != "" {
			episodes[i].Excluded, r.rules[e.Path] = rule, rule
		}
	}
	if r.with, err = report.Build(episodes, unusable, report.Options{}); err != nil {
		return nil, err
	}
	for _, e := range r.with.Records {
		r.records[e.Path] = e
	}
	for _, e := range r.without.Records {
		r.unscreened[e.Path] = e.Standing
	}
	return r, nil
}

// load gives paths from the folder, so that none of this computer's gets into an export.
func (r *results) load(ctx context.Context) (episodes []report.Episode, unusable []report.Damaged, err error) {
	var paths []string
	for _, who := range r.ledger.People {
		for _, name := range r.study.begunFiles(r.folder, who) {
			paths = append(paths, filepath.Join(r.folder, name))
		}
		for i, a := range who.Assigned {
			if name := episodeFile(who.Pseudonym, i+1); a.Finished && isUnbegun(filepath.Join(r.folder, name)) {
				unusable = append(unusable, report.Damaged{Path: name, Problem: name + " was finished, and is now missing or empty; restore it from a copy"})
			}
		}
	}
	episodes, damaged, err := report.Load(ctx, paths...)
	prefix := filepath.Clean(r.folder) + string(filepath.Separator)
	for i := range episodes {
		episodes[i].Path = strings.TrimPrefix(episodes[i].Path, prefix)
	}
	for _, file := range damaged {
		unusable = append(unusable, report.Damaged{Path: strings.TrimPrefix(file.Path, prefix), Problem: strings.ReplaceAll(file.Problem, prefix, "")})
	}
	return episodes, unusable, err
}

// begunFiles names the transcripts that a person has begun in a folder.
func (s *Study) begunFiles(folder string, who *person) (names []string) {
	if who.Instructed {
		for i := range s.Settings.People.Practice {
			names = append(names, practiceFile(who.Pseudonym, i+1))
		}
	}
	for i := range who.Assigned {
		names = append(names, episodeFile(who.Pseudonym, i+1))
	}
	return slices.DeleteFunc(names, func(name string) bool { return isUnbegun(filepath.Join(folder, name)) })
}

// humans is the group of the study's people, or nil if it has no score.
func (r *results) humans(of *report.Report) *report.Group {
	for _, g := range of.Groups {
		if g.Kind == transcripts.Human && g.Score != nil && g.Conditions["aids"] == r.aids {
			return g
		}
	}
	return nil
}

// scoredAids are the study's own aids, unless all of its people had none because they played through JSON.
func (r *results) scoredAids() string {
	aids := ""
	for _, g := range r.without.Groups {
		if g.Kind == transcripts.Human && g.Score != nil && aids != string(r.study.Settings.Aids) {
			aids = g.Conditions["aids"]
		}
	}
	return aids
}

// isInScore reports whether an episode is a person's, with the aids that the study's score is for.
func (r *results) isInScore(e *report.Episode) bool {
	return e.Player.Kind == transcripts.Human && e.Conditions["aids"] == r.aids
}

// aidsNote accounts for people's episodes that had other aids than the study's, and is empty if there are none.
func (r *results) aidsNote() string {
	unaided, designed := 0, string(r.study.Settings.Aids)
	for _, e := range r.without.Records {
		if e.Standing == report.Scored && e.Player.Kind == transcripts.Human && e.Conditions["aids"] != designed {
			unaided++
		}
	}
	if unaided == 0 {
		return ""
	}
	note := fmt.Sprintf("People played %s as JSON, which gives no aids.", txt.Count(unaided, "finished episode"))
	if r.aids == designed {
		return note + " The score leaves those out, and userbench report gives them their own."
	}
	return note + " The score is theirs, so it is a score without aids."
}

// played lists a person's counted episodes in order. One that has no sound transcript is nil.
func (r *results) played(who *person) []*report.Episode {
	episodes := make([]*report.Episode, len(who.Assigned))
	for i := range episodes {
		episodes[i] = r.records[episodeFile(who.Pseudonym, i+1)]
	}
	return episodes
}

func isFinished(e *report.Episode) bool { return e != nil && e.Status == transcripts.Finished }
