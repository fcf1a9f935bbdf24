package tui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/internal/view"
)

var studyKeys = struct{ agree, decline, onward, instructions, leave, pause key.Binding }{
	agree:        bind("y", "I agree", "y", "Y"),
	decline:      bind("n", "I decline", "n", "N"),
	onward:       bind("enter", "continue", "enter"),
	instructions: bind("i", "instructions", "i"),
	leave:        bind("q", "leave", "q"),
	pause:        bind("ctrl+p", "pause", "ctrl+p", "f2"),
}

// participant shows whichever stage of a study is due. The seat alone says which that is, so
// arriving, moving on and coming back are the same thing.
type participant struct {
	app   *app
	title string
	seat  *study.Session
	via   string
	log   func(error)

	// waiting keeps a doubled key from doing something twice.
	waiting bool
	// played is set once an episode has been opened in this sitting, and finished is the last to end.
	played   bool
	finished *view.Snapshot
}

// arrival is the first screen, which is up while the seat is read.
type arrival struct {
	*page
	start func() tea.Cmd
}

func (s arrival) opened() tea.Cmd { return s.start() }

func (p *participant) arrive() screen {
	return &arrival{p.page("", "One moment…"), func() tea.Cmd { return p.moveOn(nil) }}
}

// show makes a screen the only one, so that leaving it can lead nowhere else.
func (p *participant) show(s screen) tea.Cmd { return p.app.replace(p.app.stack[0], s) }

// page has the study's title, a heading, some text and keys.
func (p *participant) page(heading, text string, actions ...action) *page {
	return &page{app: p.app, title: txt.Line(p.title), actions: actions, content: func(width int) []string {
		return slices.Concat(hang("", heading, p.app.theme.accent, width), []string{""}, wrap(text, min(width, proseWidth)))
	}}
}

const proseWidth = 96

func (p *participant) leave() action {
	return action{studyKeys.leave, func() tea.Cmd { return tea.Quit }}
}

func (p *participant) public(err error) error { return study.Public(err, p.log) }

// attempt does something with the seat. If it fails, the person may try the same thing again.
func attempt[T any](p *participant, do func() (T, error), then func(T) tea.Cmd) tea.Cmd {
	if p.waiting {
		return nil
	}
	p.waiting = true
	return work(p.app, do, func(result T, err error) tea.Cmd {
		p.waiting = false
		switch {
		case len(p.app.stack) == 0:
			return nil
		case errors.Is(err, study.ErrWithdrawn):
			return tea.Quit
		case err != nil:
			again := action{reworded(studyKeys.onward, "try again"), func() tea.Cmd { return attempt(p, do, then) }}
			return p.show(p.page("That did not work", txt.Sentence(p.public(err).Error()), again, p.leave()))
		}
		return then(result)
	})
}

// moveOn records something, unless record is nil, and shows the stage that is then due.
func (p *participant) moveOn(record func() error) tea.Cmd {
	return attempt(p, func() (study.Stage, error) {
		if record != nil {
			// On a second try, this part may have been done already.
			if err := record(); err != nil && !errors.Is(err, study.ErrWrongStage) {
				return study.Stage{}, err
			}
		}
		return p.seat.Stage()
	}, func(stage study.Stage) tea.Cmd {
		p.app.progress = stage.Label()
		return p.show(p.screenFor(stage))
	})
}

func (p *participant) screenFor(stage study.Stage) screen {
	switch stage.Step {
	case study.Consent:
		return p.page("Consent", strings.TrimSpace(stage.Text)+"\n\nPress y if you agree to take part, or n if you do not.",
			action{studyKeys.agree, func() tea.Cmd { return p.moveOn(func() error { return p.seat.Consent(true) }) }},
			action{studyKeys.decline, p.decline})
	case study.Instructions:
		return p.instructions(stage.Text)
	case study.Reason:
		return newReasonForm(p)
	case study.Finished:
		return p.completion(stage.CompletionCode)
	}
	return p.threshold(stage)
}

// instructions turns the page on enter until the end is in view, so that nobody misses a rule that a model was told.
func (p *participant) instructions(text string) screen {
	s := p.page("Instructions", text)
	s.actions = []action{{studyKeys.onward, func() tea.Cmd {
		if s.scroll.offset+s.scroll.height < len(s.lines) {
			s.scroll.update(tea.KeyMsg{Type: tea.KeyPgDown})
			return nil
		}
		return p.moveOn(p.seat.Begin)
	}}, p.leave()}
	return s
}

func (p *participant) decline() tea.Cmd {
	return attempt(p, func() (struct{}, error) { return struct{}{}, p.seat.Consent(false) }, func(struct{}) tea.Cmd {
		p.app.farewell = study.DeclinedNotice
		return tea.Quit
	})
}

// threshold comes before each episode, so that a break there starts no clock and takes no scenario.
func (p *participant) threshold(stage study.Stage) screen {
	text, verb := "This one counts. The answers are shown once you have finished every episode.", "start"
	switch {
	case stage.Begun:
		text, verb = "Welcome back. The episode is as you left it.", "carry on"
	case stage.Step == study.Practice:
		text = study.PracticeNotice
	}
	text += "\n\nAt any time, ctrl+p pauses and ctrl+c leaves. Every turn is saved, and the same code brings you back.\n\nPress enter to " + verb + "."
	return p.page(stage.Label(), text,
		action{reworded(studyKeys.onward, verb), func() tea.Cmd { return p.play(stage) }},
		action{studyKeys.instructions, func() tea.Cmd { return attempt(p, p.seat.Instructions, p.reread) }},
		p.leave())
}

func (p *participant) reread(instructions string) tea.Cmd {
	return p.app.push(p.page("Instructions", instructions, action{bind("esc", "back", "esc", "enter", "i", "q"), p.app.pop}))
}

func (p *participant) completion(code string) screen {
	text := "You have finished the study. Thank you.\n\nThe code is printed again when you leave, and whenever you come back. " +
		"You may now see the answers; please keep them from anyone who has yet to play."
	return p.page("Completion code: "+code, text,
		action{reworded(studyKeys.onward, "see the answers"), func() tea.Cmd {
			return attempt(p, p.seat.Debriefs, func(all []*view.Snapshot) tea.Cmd { return p.debrief(code, all, 0) })
		}},
		p.leave())
}

// debrief shows one episode's result, or the completion code beyond either end.
func (p *participant) debrief(code string, all []*view.Snapshot, i int) tea.Cmd {
	if i < 0 || i >= len(all) {
		p.app.progress = ""
		return p.show(p.completion(code))
	}
	turnTo := func(i int) func() tea.Cmd { return func() tea.Cmd { return p.debrief(code, all, i) } }
	p.app.progress = fmt.Sprintf("Episode %d of %d", i+1, len(all))
	return p.show(newDebrief(p.app, all[i],
		action{bind("enter", "next", "enter", "right", "n"), turnTo(i + 1)},
		action{bind("←", "previous", "left", "p"), turnTo(i - 1)},
		action{reworded(backKey, "completion code"), turnTo(-1)},
		p.leave()))
}
