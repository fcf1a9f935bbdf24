package study

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/view"
	"userbench/transcripts"
)

// practiceLabel is what a practice transcript is excluded as.
const practiceLabel = "practice"

// atThisComputer lists the ways in that show a scenario here, and so spoil it for play.
var atThisComputer = []string{"screen", "plain", "pipe", "json"}

// advance brings a person's record up to their transcripts, and says where that leaves them.
func (s *Study) advance(who *person) (stage Stage, changed bool, err error) {
	return s.advanceBeside(nil, who)
}

// advanceBeside is advance for someone whose session may have an episode open.
func (s *Study) advanceBeside(open *runner.Episode, who *person) (stage Stage, changed bool, err error) {
	people := s.Settings.People
	switch {
	case who.Consented.IsZero():
		// Another process may have frozen other words than this one would show.
		_, err := s.readFrozen()
		return Stage{Step: Consent, Text: s.Settings.consent(), Declined: who.Declined}, false, err
	case who.ScreenedOut != "":
		return Stage{Step: ScreenedOut}, false, nil
	}
	if form := s.formDue(who, Before); form != nil {
		return Stage{Step: Questionnaire, Form: form}, false, nil
	}
	if !who.Instructed {
		return Stage{Step: Instructions}, false, nil
	}
	if form := s.formDue(who, Comprehension); form != nil {
		return Stage{Step: Questionnaire, Form: form}, false, nil
	}
	for ; who.Practised < people.Practice; who.Practised, changed = who.Practised+1, true {
		if begun, done, err := progressBeside(open, s.practicePath(who.Pseudonym, who.Practised+1)); !done {
			return Stage{Step: Practice, Number: who.Practised + 1, Of: people.Practice, Begun: begun}, changed, err
		}
	}
	if number := len(who.Assigned); number > 0 {
		last := &who.Assigned[number-1]
		if !last.Finished {
			if begun, done, err := progressBeside(open, s.episodePath(who.Pseudonym, number)); !done {
				return Stage{Step: Episode, Number: number, Of: people.Episodes, Begun: begun}, changed, err
			}
			last.Finished, changed = true, true
		}
		if people.AskReason && last.Reason == nil {
			return Stage{Step: Reason, Number: number, Of: people.Episodes}, changed, nil
		}
	}
	if len(who.Assigned) < people.Episodes {
		return Stage{Step: Episode, Number: len(who.Assigned) + 1, Of: people.Episodes}, changed, nil
	}
	if form := s.formDue(who, After); form != nil {
		return Stage{Step: Questionnaire, Form: form}, changed, nil
	}
	if who.Completion == "" {
		who.Completion, changed = "DONE-"+grouped(randomSymbols(completionSymbols)), true
	}
	return Stage{Step: Finished, CompletionCode: who.Completion}, changed, nil
}

// progressBeside is progress, but it does not read the transcript of an episode that is under way here.
func progressBeside(open *runner.Episode, path string) (begun, done bool, err error) {
	if open != nil && open.Path() == path && !open.Done() {
		return true, false, nil
	}
	return progress(path)
}

func progress(path string) (begun, done bool, err error) {
	if isUnbegun(path) {
		return false, false, nil
	}
	t, err := transcripts.Read(path)
	return true, err == nil && t.Status() == transcripts.Finished, err
}

// isUnbegun is true of a transcript that is missing, or that a crash cut off inside its header.
func isUnbegun(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	if _, err = bufio.NewReader(file).ReadBytes('\n'); !errors.Is(err, io.EOF) {
		return false
	}
	_, err = transcripts.Read(path)
	return errors.Is(err, transcripts.ErrNotTranscript)
}

// Play starts or resumes the Practice or Episode that is due.
// via is "screen", "ssh", "web", "plain", "pipe" or "json". script records the player as a program, which keeps it
// out of the human score. The session closes the episode at the next Play, and at Close.
func (s *Session) Play(via string, script bool) (*runner.Episode, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	who, stage, err := s.current()
	if err != nil {
		return nil, err
	}
	if stage.Step != Practice && stage.Step != Episode {
		return nil, ErrWrongStage
	}
	if err := s.closeEpisode(); err != nil {
		return nil, err
	}
	e, err := s.study.episodeFor(who, stage)
	if err != nil {
		return nil, err
	}
	if e.Via = via; script {
		e.Player.Kind = transcripts.Script
	}
	if slices.Contains(atThisComputer, via) {
		s.study.Setup.MarkSeen(e.Scenario)
	}
	// Under a lock, so that a withdrawal cannot be followed by a new transcript.
	err = s.study.reading(func(l *ledger) (err error) {
		switch {
		case l.person(s.Pseudonym) == nil:
			return ErrWithdrawn
		case !isUnbegun(e.Path):
			s.episode, err = resume(e.Path, e.Player, e.Traveller)
		default:
			s.episode, err = s.study.startPrivately(e)
		}
		return err
	})
	return s.episode, err
}

// episodeFor describes a person's Practice or Episode, and assigns an Episode's scenario the first time.
func (s *Study) episodeFor(who *person, stage Stage) (e setup.NewEpisode, err error) {
	p, err := s.plan()
	if err != nil {
		return e, err
	}
	settings := s.Settings.Under(who.Condition)
	if len(settings.Conditions) > 0 && settings.condition == "" {
		return e, damaged(s.path(ledgerFile), errors.New("someone is in none of the study's conditions"))
	}
	e = setup.NewEpisode{
		Player: transcripts.Actor{Kind: transcripts.Human, Name: who.Pseudonym},
		View:   settings.View, Aids: settings.Aids, Rules: &settings.Rules,
		Study: p.ID, Condition: who.Condition,
	}
	if e.Traveller, err = s.traveller(p); err != nil {
		return e, err
	}
	if stage.Step == Practice {
		e.Path = s.practicePath(who.Pseudonym, stage.Number)
		e.Scenario, e.Excluded = p.Practice[stage.Number-1], practiceLabel
		return e, nil
	}
	if stage.Number > len(who.Assigned) {
		if who, err = s.assign(p, who.Pseudonym); err != nil {
			return e, err
		}
	}
	e.Path = s.episodePath(who.Pseudonym, stage.Number)
	if e.Scenario = p.scenario(who.Assigned[stage.Number-1].Scenario); e.Scenario == nil {
		return e, damaged(s.path(ledgerFile), errors.New("it assigns a scenario that the study does not have"))
	}
	return e, nil
}

// assign gives a person their next scenario, by the coverage within their condition.
func (s *Study) assign(p *plan, pseudonym string) (assigned *person, err error) {
	err = s.lockedFor(pseudonym, func(l *ledger, who *person) error {
		if assigned = who; who == nil {
			return ErrWithdrawn
		}
		peers := slices.DeleteFunc(slices.Clone(l.People), func(other *person) bool { return other.Condition != who.Condition })
		who.Assigned = append(who.Assigned, assignment{Scenario: s.next(p, who, s.coverageBy(peers)), At: s.time()})
		return s.save(l)
	})
	return assigned, err
}

func (s *Study) startPrivately(e setup.NewEpisode) (*runner.Episode, error) {
	if err := makePrivate(filepath.Dir(e.Path)); err != nil {
		return nil, err
	}
	_ = os.Remove(e.Path) // at most a torn header; Start reports a file that stays
	episode, err := s.Setup.Start(e)
	if err == nil {
		_ = os.Chmod(e.Path, privateFile) // the folder is private already
	}
	return episode, err
}

func resume(path string, player transcripts.Actor, user runner.User) (*runner.Episode, error) {
	return runner.Resume(path, func(header transcripts.Header) (runner.User, error) {
		if header.Player.Kind == transcripts.Script && player.Kind == transcripts.Human {
			return user, errors.New("this episode was begun by a script, so a person cannot continue it; pipe its steps in, or add --script")
		}
		return user, nil
	})
}

// Debriefs shows the counted episodes with their answers, in the order played. It works only at Finished.
func (s *Session) Debriefs() (snapshots []*view.Snapshot, err error) {
	who, stage, err := s.look()
	if err != nil {
		return nil, err
	}
	if stage.Step != Finished {
		return nil, ErrWrongStage
	}
	for i := range who.Assigned {
		t, err := transcripts.Read(s.study.episodePath(s.Pseudonym, i+1))
		if err != nil {
			return nil, err
		}
		snapshots = append(snapshots, view.Of(t, view.Audience{View: t.View, Debrief: true, Anonymous: true}))
	}
	return snapshots, nil
}
