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
	"userbench/scenarios"
	"userbench/transcripts"
)

// practiceLabel is what a practice transcript is excluded as.
const practiceLabel = "practice"

// atThisComputer lists the ways in that show a scenario here, and so spoil it for play.
var atThisComputer = []string{"screen", "plain", "pipe", "json"}

// advance brings a person's record up to their transcripts, and says where that leaves them.
func (s *Study) advance(who *person) (stage Stage, changed bool, err error) {
	people := s.Settings.People
	switch {
	case who.Consented.IsZero():
		// Another process may have frozen other words than this one would show.
		_, err := s.readFrozen()
		return Stage{Step: Consent, Text: s.Settings.Text.Consent, Declined: who.Declined}, false, err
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
		if begun, done, err := progress(s.practicePath(who.Pseudonym, who.Practised+1)); !done {
			return Stage{Step: Practice, Number: who.Practised + 1, Of: people.Practice, Begun: begun}, changed, err
		}
	}
	if number := len(who.Assigned); number > 0 {
		last := &who.Assigned[number-1]
		if !last.Finished {
			if begun, done, err := progress(s.episodePath(who.Pseudonym, number)); !done {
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
// via is "screen", "ssh", "plain", "pipe" or "json". script records the player as a program, which keeps it
// out of the human score. The session closes the episode at the next Play, and at Close.
func (s *Session) Play(via string, script bool) (episode *runner.Episode, err error) {
	study := s.study
	player := transcripts.Actor{Kind: transcripts.Human, Name: s.Pseudonym}
	if script {
		player.Kind = transcripts.Script
	}
	err = s.at([]Step{Practice, Episode}, func(l *ledger, who *person, stage Stage) error {
		p, err := study.plan()
		if err := errors.Join(err, s.closeEpisode()); err != nil {
			return err
		}
		user, err := study.traveller(p)
		if err != nil {
			return err
		}
		e := setup.NewEpisode{
			Traveller: user, Player: player, View: study.Settings.View, Aids: study.Settings.Aids, Via: via, Study: p.ID,
		}
		if stage.Step == Practice {
			e.Path = study.practicePath(s.Pseudonym, stage.Number)
			e.Scenario = p.Practice[stage.Number-1]
			e.Excluded = practiceLabel
		} else {
			e.Path = study.episodePath(s.Pseudonym, stage.Number)
			if e.Scenario, err = study.assign(l, p, who, stage.Number); err != nil {
				return err
			}
		}
		if slices.Contains(atThisComputer, via) {
			study.Setup.MarkSeen(e.Scenario)
		}
		if stage.Begun {
			episode, err = resume(e.Path, player, user)
		} else {
			episode, err = study.startPrivately(e)
		}
		s.episode = episode
		return err
	})
	return episode, err
}

// assign returns the scenario of a person's episode, and chooses it the first time.
func (s *Study) assign(l *ledger, p *plan, who *person, number int) (*scenarios.Scenario, error) {
	if number > len(who.Assigned) {
		who.Assigned = append(who.Assigned, assignment{Scenario: s.next(p, who, s.coverage(l)), At: s.time()})
		if err := s.save(l); err != nil {
			return nil, err
		}
	}
	if scenario := p.scenario(who.Assigned[number-1].Scenario); scenario != nil {
		return scenario, nil
	}
	return nil, damaged(s.path(ledgerFile), errors.New("it assigns a scenario that the study does not have"))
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
	err = s.at([]Step{Finished}, func(_ *ledger, who *person, _ Stage) error {
		for i := range who.Assigned {
			t, err := transcripts.Read(s.study.episodePath(s.Pseudonym, i+1))
			if err != nil {
				return err
			}
			snapshots = append(snapshots, view.Of(t, view.Audience{View: t.View, Debrief: true, Anonymous: true}))
		}
		return nil
	})
	return snapshots, err
}
