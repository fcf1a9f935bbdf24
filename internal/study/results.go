package study

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// results joins the ledger to the transcripts in one folder: the study's own, or an export's copies.
type results struct {
	study  *Study
	plan   *plan
	ledger *ledger
	folder string
	// with and without are the report with and without the exclusion rules.
	with, without *report.Report
	arms          []arm
	// places is nil in a study with no recruiting link.
	places *PlaceCounts
	// aids are those that each condition's score is for.
	aids map[string]string
	// conditions and conduct are by pseudonym.
	conditions map[string]string
	conduct    map[string]map[int]Conduct
	// records holds the episodes of with, by path from folder.
	records map[string]*report.Episode
	// rules gives the rule that leaves an episode out, by path from folder.
	rules map[string]string
	// unscreened gives how each episode counts without the rules, likewise.
	unscreened map[string]report.Standing
}

func (s *Study) results(ctx context.Context, l *ledger, folder string) (r *results, err error) {
	r = &results{
		study: s, ledger: l, folder: folder, arms: s.Settings.arms(),
		aids: map[string]string{}, conditions: map[string]string{}, conduct: map[string]map[int]Conduct{},
		records: map[string]*report.Episode{}, rules: map[string]string{}, unscreened: map[string]report.Standing{},
	}
	if r.plan, err = s.plan(); err != nil {
		return nil, err
	}
	if l.Link != nil {
		r.places = &PlaceCounts{Taken: len(s.placeHolders(l))}
		if r.places.Of, err = s.places(l); err != nil {
			return nil, err
		}
	}
	for _, who := range l.People {
		r.conditions[who.Pseudonym] = who.Condition
		if r.conduct[who.Pseudonym], err = readConduct(s.path(episodesFolder), who.Pseudonym); err != nil {
			return nil, err
		}
	}
	screen, err := s.screen(r.plan, l, folder)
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
	for _, a := range r.arms {
		r.aids[a.name] = r.scoredAids(a)
	}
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

// humans is the group of one condition's people, or nil if it has no score.
func (r *results) humans(of *report.Report, condition string) *report.Group {
	isTheirs := func(e *report.Episode) bool { return r.conditionOf(e) == condition && r.isInScore(e) }
	for _, g := range of.Groups {
		if g.Score != nil && slices.ContainsFunc(g.Records, isTheirs) {
			return g
		}
	}
	return nil
}

// conditionOf is empty in a study without conditions.
func (r *results) conditionOf(e *report.Episode) string { return r.conditions[filepath.Dir(e.Path)] }

// peoplesEpisodes are those that one condition's people finished, before any rule and with whatever aids.
func (r *results) peoplesEpisodes(condition string) []*report.Episode {
	return slices.DeleteFunc(slices.Clone(r.without.Records), func(e *report.Episode) bool {
		return e.Standing != report.Scored || e.Player.Kind != transcripts.Human || r.conditionOf(e) != condition
	})
}

// scoredAids are a condition's own aids, unless all of its people had none because they played through JSON.
func (r *results) scoredAids(a arm) string {
	played := r.peoplesEpisodes(a.name)
	isAsDesigned := func(e *report.Episode) bool { return e.Conditions["aids"] == string(a.Aids) }
	if len(played) == 0 || slices.ContainsFunc(played, isAsDesigned) {
		return string(a.Aids)
	}
	return played[0].Conditions["aids"]
}

// isInScore reports whether an episode is a person's, with the aids that their condition's score is for.
func (r *results) isInScore(e *report.Episode) bool {
	return e.Player.Kind == transcripts.Human && e.Conditions["aids"] == r.aids[r.conditionOf(e)]
}

// aidsNote accounts for people's episodes that had other aids than their condition's, and is empty if there are none.
func (r *results) aidsNote(a arm) string {
	unaided := 0
	for _, e := range r.peoplesEpisodes(a.name) {
		if e.Conditions["aids"] != string(a.Aids) {
			unaided++
		}
	}
	if unaided == 0 {
		return ""
	}
	note := fmt.Sprintf("%s played %s as JSON, which gives no aids.", a.people(), txt.Count(unaided, "finished episode"))
	if r.aids[a.name] == string(a.Aids) {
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

// arm is a condition with its settings in full. A study without conditions has one, with no name.
type arm struct {
	name string
	Settings
}

// people opens a sentence about them.
func (a arm) people() string {
	if a.name == "" {
		return "People"
	}
	return "In condition " + a.name + ", people"
}

func (s Settings) arms() (arms []arm) {
	for _, name := range s.ConditionNames() {
		arms = append(arms, arm{name: name, Settings: s.Under(name)})
	}
	if len(arms) == 0 {
		return []arm{{Settings: s}}
	}
	return arms
}
