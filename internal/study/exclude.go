package study

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"userbench/env"
	"userbench/internal/report"
	"userbench/transcripts"
)

// The rules go by their keys in study.toml.
const (
	didNotFinish = "did_not_finish"
	minSeconds   = "min_seconds"
	minSearches  = "min_searches"
	minQuestions = "min_questions"

	failedAttention  = "failed_attention"
	pastedCharacters = "pasted_characters"
	awaySeconds      = "away_seconds"
)

var ruleNames = []string{
	didNotFinish, minSeconds, minSearches, minQuestions, failedAttention, pastedCharacters, awaySeconds,
}

// screen applies a study's frozen exclusion rules to the transcripts in one folder.
type screen struct {
	Exclusions
	// episodes is how many a person has to finish.
	episodes  int
	questions []Question
	folder    string
	completed map[string]bool
	// inattentive is by pseudonym, and conduct by an episode's path from folder.
	inattentive map[string]bool
	conduct     map[string]Conduct
}

// screen is for the transcripts in folder, which may be copies. Answers and conduct are always the study's own.
func (s *Study) screen(p *plan, l *ledger, folder string) (*screen, error) {
	rules, err := p.screen(folder)
	if err != nil {
		return nil, damaged(s.path(frozenFile), err)
	}
	return rules, rules.learn(s, l)
}

// learn reads what the rules need and the transcripts do not hold.
func (s *screen) learn(study *Study, l *ledger) error {
	hasLeft := study.hasLeft
	if l.left != nil {
		hasLeft = l.left
	}
	for _, who := range l.People {
		s.inattentive[who.Pseudonym] = reaches(who.FailedAttention, s.FailedAttention) ||
			reaches(who.FailedAttention+s.unansweredChecks(who), s.FailedAttention) && hasLeft(who)
		if !s.judgesConduct() {
			continue
		}
		conduct, err := readConduct(study.path(episodesFolder), who.Pseudonym)
		if err != nil {
			return err
		}
		for number, sum := range conduct {
			sum.Pasted = nil
			s.conduct[episodeFile(who.Pseudonym, number)] = sum
		}
	}
	return nil
}

// unansweredChecks count as failed once a person has left, or walking away would be safer than answering.
func (s *screen) unansweredChecks(who *person) (count int) {
	for _, q := range s.questions {
		if q.Check == attentionCheck && !wasAsked(who, q) {
			count++
		}
	}
	return count
}

// hasLeft is true of someone who has begun a counted episode, and has done nothing in their latest for the set time.
func (s *Study) hasLeft(who *person) bool {
	number := len(who.Assigned)
	return number > 0 && s.stale(who.Assigned[number-1].At) && s.stale(s.activityIn(s.episodePath(who.Pseudonym, number)).last)
}

func (s *screen) judgesConduct() bool { return s.PastedCharacters > 0 || s.AwaySeconds > 0 }

// reaches is false of a rule that is off.
func reaches[T int | float64](value T, threshold int) bool {
	return threshold > 0 && value >= T(threshold)
}

// screen reads the rules from the design, so that they hold whatever has become of study.toml.
func (p *plan) screen(folder string) (*screen, error) {
	s := &screen{folder: folder, completed: map[string]bool{}, inattentive: map[string]bool{}, conduct: map[string]Conduct{}}
	// A design that is older than a rule has it off.
	ifStated := func(key string, into any) error {
		if value, stated := p.Design[key]; stated {
			return json.Unmarshal(value, into)
		}
		return nil
	}
	return s, errors.Join(
		json.Unmarshal(p.Design["people.episodes"], &s.episodes),
		json.Unmarshal(p.Design["exclude.did_not_finish"], &s.DidNotFinish),
		json.Unmarshal(p.Design["exclude.min_seconds"], &s.MinSeconds),
		json.Unmarshal(p.Design["exclude.min_searches"], &s.MinSearches),
		json.Unmarshal(p.Design["exclude.min_questions"], &s.MinQuestions),
		ifStated("exclude."+failedAttention, &s.FailedAttention),
		ifStated("exclude."+pastedCharacters, &s.PastedCharacters),
		ifStated("exclude."+awaySeconds, &s.AwaySeconds),
		ifStated("questions", &s.questions),
	)
}

// rule names the first rule that leaves an episode out, if any does.
func (s *screen) rule(e report.Episode) string {
	conduct := s.conduct[filepath.Join(e.Player.Name, filepath.Base(e.Path))]
	switch {
	case e.Excluded != "":
	case s.DidNotFinish && !s.hasCompleted(e.Player.Name):
		return didNotFinish
	case e.Status != transcripts.Finished:
	case e.Elapsed < time.Duration(s.MinSeconds)*time.Second:
		return minSeconds
	case turnsOf(e, env.Search) < s.MinSearches:
		return minSearches
	case turnsOf(e, env.Ask) < s.MinQuestions:
		return minQuestions
	case s.inattentive[e.Player.Name]:
		return failedAttention
	case reaches(conduct.PastedCharacters, s.PastedCharacters):
		return pastedCharacters
	case reaches(conduct.AwaySeconds, s.AwaySeconds):
		return awaySeconds
	}
	return ""
}

// hasCompleted looks at the last episode only, since each is assigned when the one before is finished.
func (s *screen) hasCompleted(pseudonym string) bool {
	done, known := s.completed[pseudonym]
	if !known && pseudonymShape.MatchString(pseudonym) {
		_, done, _ = progress(filepath.Join(s.folder, episodeFile(pseudonym, s.episodes)))
		s.completed[pseudonym] = done
	}
	return done
}

func turnsOf(e report.Episode, choice env.Choice) (count int) {
	for _, turn := range e.Turns {
		if turn.Choice == choice {
			count++
		}
	}
	return count
}

// studyOf is the id of the study that an episode was a participant's in, or empty.
func studyOf(e report.Episode) string {
	if e.Attempt > 0 {
		return ""
	}
	return e.Conditions["study"]
}

// home is a folder that accounts for a study's transcripts: the study's own, or an export.
type home struct {
	id, folder     string
	allowsTraining bool
	// holds are the people in an export.
	holds snapshot
	// screen is nil for an export, whose transcripts carry their exclusions.
	screen *screen
}

// homes remembers the nearest home of each folder.
type homes map[string]home

func (h homes) of(folder string) (found home, err error) {
	found, known := h[folder]
	if known {
		return found, nil
	}
	marker := markerIn(folder)
	switch frozen := filepath.Join(folder, frozenFile); {
	case marker.Study != "":
		if !marker.Complete {
			return found, fmt.Errorf("%s is an export that was cut short; run userbench study export again", folder)
		}
		found = home{id: marker.Study, folder: folder, allowsTraining: marker.AllowsTraining, holds: marker.Holds}
	case exists(frozen) && exists(filepath.Join(folder, episodesFolder)):
		if found, err = studyHome(folder); err != nil {
			return found, err
		}
	case filepath.Dir(folder) != folder:
		found, err = h.of(filepath.Dir(folder))
	}
	h[folder] = found
	return found, err
}

// studyHome reads the ledger only if a rule needs it, so that a report can do without one.
func studyHome(dir string) (home, error) {
	s, p := &Study{Dir: dir, Settings: defaults(), now: time.Now}, &plan{}
	if err := readJSON(s.path(frozenFile), p); err != nil {
		return home{}, err
	}
	rules, err := s.screen(p, &ledger{}, s.path(episodesFolder))
	found := home{id: p.ID, folder: dir, allowsTraining: p.allowsTraining(), screen: rules}
	if err != nil || rules.FailedAttention == 0 && !rules.judgesConduct() {
		return found, err
	}
	l, err := s.read()
	if err != nil {
		return home{}, err
	}
	// people.abandon_minutes is not frozen.
	s.Settings = s.latest()
	return found, rules.learn(s, l)
}

// Screen readies any mix of episodes for a report that agrees with status. It applies each study's
// exclusion rules, and drops an export's copy of an episode if the study's own is there too.
// The notes must be shown with the figures.
func Screen(episodes []report.Episode) (screened []report.Episode, notes []string, err error) {
	known, live := homes{}, map[string]bool{}
	// A copy that kept its id stands for an anonymous one, which report would take for a second try.
	named := map[string]bool{}
	var exported, strays []report.Episode
	for _, e := range episodes {
		if studyOf(e) == "" {
			screened = append(screened, e)
			continue
		}
		home, err := known.of(filepath.Dir(resolved(e.Path)))
		switch {
		case err != nil:
			return nil, nil, err
		case home.id != studyOf(e):
			strays = append(strays, e)
		case home.screen == nil:
			exported = append(exported, e)
			if id := anonymousID(e.ID); id != e.ID {
				named[id] = true
			}
		default:
			if rule := home.screen.rule(e); rule != "" {
				e.Excluded = rule
			}
			screened = append(screened, e)
			live[anonymousID(e.ID)] = true
		}
	}
	for _, e := range exported {
		if !live[anonymousID(e.ID)] && !named[e.ID] {
			screened = append(screened, e)
		}
	}
	var ruled []string
	for _, e := range screened {
		if studyOf(e) != "" && slices.Contains(ruleNames, e.Excluded) {
			ruled = append(ruled, studyOf(e))
		}
	}
	slices.Sort(ruled)
	for _, id := range slices.Compact(ruled) {
		notes = append(notes, "The exclusion rules of study "+id+" leave out some of its participants' episodes, and do not apply to agents. Its status and its methods summary give the score without them too.")
	}
	for _, e := range strays {
		note := "Some episodes of study " + studyOf(e) + " are outside its folder and its exports, so its exclusion rules were not applied to them."
		screened = append(screened, e)
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return screened, notes, nil
}

// resolved is absolute and free of links, as far as the path exists.
func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if real, err := filepath.EvalSymlinks(path); err == nil || filepath.Dir(path) == path {
		return real
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}
