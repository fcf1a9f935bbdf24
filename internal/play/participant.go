package play

import (
	"errors"

	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/internal/view"
)

// Participant is a person's walk through a study. The study alone says which stage is due, so arriving, moving on
// and coming back are the same thing. Every error from it, or from its seats, is one that the person may read.
// It is safe for concurrent use. Whoever opened the session closes it, and that closes the open episode.
type Participant struct {
	Session *study.Session
	// Via is the way in that transcripts record: "screen", "ssh", "plain", "pipe" or "json".
	Via string
	// Script is set for a program, whose episodes stay out of the human score.
	Script bool
	// Piped is as in SeatOptions.
	Piped bool
	// Log gets the causes of failures, which could name a path or quote a model that knows the preferences.
	Log func(error)
}

// Stage says what is due.
func (p *Participant) Stage() (study.Stage, error) {
	stage, err := p.Session.Stage()
	return stage, p.hide(err)
}

// Consent records the answer, and returns the stage that is then due. After a no, that is still study.Consent.
func (p *Participant) Consent(agreed bool) (study.Stage, error) {
	return p.moveOn(p.Session.Consent(agreed))
}

// Begin records that the instructions were read, and returns the stage that is then due.
func (p *Participant) Begin() (study.Stage, error) { return p.moveOn(p.Session.Begin()) }

// GiveReason records why they chose as they did, or nothing, and returns the stage that is then due.
func (p *Participant) GiveReason(text string) (study.Stage, error) {
	return p.moveOn(p.Session.SaveReason(text))
}

// Answer records a try at the questionnaire, and returns the stage that is then due.
// Answers that cannot be kept give study.AnswerErrors.
func (p *Participant) Answer(when study.When, try int, answers map[string]string) (study.Stage, error) {
	return p.moveOn(p.Session.Answer(when, try, answers))
}

// moveOn passes over a stage that is no longer due, since a second try may find its first half done.
func (p *Participant) moveOn(recording error) (study.Stage, error) {
	if recording != nil && !errors.Is(recording, study.ErrWrongStage) {
		return study.Stage{}, p.hide(recording)
	}
	return p.Stage()
}

// Instructions may be read again at any stage.
func (p *Participant) Instructions() (string, error) {
	text, err := p.Session.Instructions()
	return text, p.hide(err)
}

// OpenSeat starts or resumes the episode that is due, and its clock. A practice has a coach.
func (p *Participant) OpenSeat() (*Seat, error) {
	stage, err := p.Stage()
	if err != nil {
		return nil, err
	}
	episode, err := p.Session.Play(p.Via, p.Script)
	if err != nil {
		return nil, p.hide(err)
	}
	seat := NewSeat(episode, SeatOptions{
		Audience: view.Participant(episode.PlayerAudience().View),
		By:       stepsBy(episode, p.Script),
		Piped:    p.Piped,
	})
	seat.hide = p.hide
	if stage.Step == study.Practice {
		seat.coach = &coach{screen: p.Via == "screen" || p.Via == "ssh"}
	}
	return seat, nil
}

// Debriefs gives the answers to the counted episodes, in the order played, once the study is finished.
func (p *Participant) Debriefs() ([]*Debrief, error) {
	snapshots, err := p.Session.Debriefs()
	if err != nil {
		return nil, p.hide(err)
	}
	debriefs := make([]*Debrief, len(snapshots))
	for i, s := range snapshots {
		debriefs[i] = NewDebrief(s)
	}
	return debriefs, nil
}

// Farewell is what to leave in a terminal with someone who is going.
func (p *Participant) Farewell() string {
	stage, _ := p.Session.Stage() // the session's farewell allows for a failure
	return WithReturnURL(p.Session.Farewell(), stage)
}

// WithReturnURL adds the way back to a recruiting site, if the stage has one, on a line that can be copied whole.
func WithReturnURL(text string, stage study.Stage) string {
	if stage.ReturnURL == "" {
		return text
	}
	return text + "\nTo go back to the site that recruited you, open:\n" + txt.Line(stage.ReturnURL)
}

func (p *Participant) hide(err error) error {
	if err == nil {
		return nil
	}
	return study.Public(err, p.Log)
}
