package study

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"userbench/internal/report"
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
		for _, name := range r.study.filesOf(who) {
			if path := filepath.Join(r.folder, name); !isUnbegun(path) {
				paths = append(paths, path)
			}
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

// filesOf names the transcripts that a person can have so far.
func (s *Study) filesOf(who *person) (names []string) {
	if who.Instructed {
		for i := range s.Settings.People.Practice {
			names = append(names, practiceFile(who.Pseudonym, i+1))
		}
	}
	for i := range who.Assigned {
		names = append(names, episodeFile(who.Pseudonym, i+1))
	}
	return names
}

// humans is the group of the study's people, or nil if it has no score.
func (r *results) humans(of *report.Report) *report.Group {
	if i := slices.IndexFunc(of.Groups, func(g *report.Group) bool { return g.Kind == transcripts.Human && g.Score != nil }); i >= 0 {
		return of.Groups[i]
	}
	return nil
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
