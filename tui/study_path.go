package tui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/play"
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

// studyScreens draws whichever stage of a study its play.Participant says is due.
type studyScreens struct {
	app   *app
	title string
	who   *play.Participant
	// played is set once an episode has been opened in this sitting, and finished is the last to end.
	played   bool
	finished *view.Snapshot
}

// declinedMsg says that a refusal to take part is recorded.
type declinedMsg struct{ stage study.Stage }

// debriefsMsg holds the answers that follow a completion code.
type debriefsMsg struct {
	end study.Stage
	all []*play.Debrief
}

// studyWait lies over a screen during a slow call. It takes no keys, so a doubled one cannot do something twice.
type studyWait struct {
	*studyScreens
	under screen
	call  func() tea.Msg
}

func arrive(a *app, title string, who *play.Participant) screen {
	p := &studyScreens{app: a, title: title, who: who}
	stage := func() tea.Msg { return orError(who.Stage()) }
	return &studyWait{studyScreens: p, under: p.page("", "One moment…"), call: stage}
}

func (p *studyScreens) await(call func() tea.Msg) tea.Cmd {
	return p.app.push(&studyWait{studyScreens: p, under: p.app.top(), call: call})
}

// awaiting is a key's action that makes a slow call, and shows what it returns.
func awaiting[T any](p *studyScreens, call func() (T, error)) func() tea.Cmd {
	return func() tea.Cmd { return p.await(func() tea.Msg { return orError(call()) }) }
}

func (w *studyWait) update(tea.KeyMsg) tea.Cmd { return nil }
func (w *studyWait) view(s size) []string      { return w.under.view(s) }
func (w *studyWait) opened() tea.Cmd           { return background(w, w.call) }

func (w *studyWait) receive(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case study.Stage:
		w.app.progress = msg.Label()
		return w.show(w.screenFor(msg))
	case *play.Seat:
		return w.show(w.board(msg))
	case string:
		return w.app.replace(w, w.reread(msg))
	case debriefsMsg:
		return w.debrief(msg.end, msg.all, 0)
	case declinedMsg:
		w.app.farewell = play.WithReturnURL(study.DeclinedNotice, msg.stage)
	case error:
		if !errors.Is(msg, study.ErrWithdrawn) {
			again := action{reworded(studyKeys.onward, "try again"), func() tea.Cmd { return w.await(w.call) }}
			return w.show(w.page("That did not work", txt.Sentence(msg.Error()), again, w.leave()))
		}
	}
	return tea.Quit
}

// show makes a screen the only one, so that leaving it can lead nowhere else.
func (p *studyScreens) show(s screen) tea.Cmd { return p.app.replace(p.app.stack[0], s) }

// page has the study's title, a heading, some text and keys.
func (p *studyScreens) page(heading, text string, actions ...action) *page {
	return &page{app: p.app, title: txt.Line(p.title), actions: actions, content: func(width int) []string {
		return slices.Concat(hang("", heading, p.app.theme.accent, width), []string{""}, wrap(text, min(width, proseWidth)))
	}}
}

const proseWidth = 96

func (p *studyScreens) leave() action {
	return action{studyKeys.leave, func() tea.Cmd { return tea.Quit }}
}

func (p *studyScreens) screenFor(stage study.Stage) screen {
	switch stage.Step {
	case study.Consent:
		return p.page("Consent", strings.TrimSpace(stage.Text)+"\n\nPress y if you agree to take part, or n if you do not.",
			action{studyKeys.agree, awaiting(p, func() (study.Stage, error) { return p.who.Consent(true) })},
			action{studyKeys.decline, awaiting(p, p.decline)})
	case study.Instructions:
		return p.instructions(stage.Text)
	case study.Questionnaire:
		return newQuestionForm(p, stage.Form)
	case study.ScreenedOut:
		return p.page("The study ends here", play.WithReturnURL(study.ScreenedOutNotice, stage), p.leave())
	case study.Reason:
		return newReasonForm(p)
	case study.Finished:
		return p.completion(stage)
	}
	return p.readyPage(stage)
}

// instructions turns the page on enter until the end is in view, so that nobody misses a rule that a model was told.
func (p *studyScreens) instructions(text string) screen {
	s := p.page("Instructions", text)
	s.actions = []action{{studyKeys.onward, func() tea.Cmd {
		if s.scroll.offset+s.scroll.height < len(s.lines) {
			s.scroll.update(tea.KeyMsg{Type: tea.KeyPgDown})
			return nil
		}
		return p.await(func() tea.Msg { return orError(p.who.Begin()) })
	}}, p.leave()}
	return s
}

func (p *studyScreens) decline() (declinedMsg, error) {
	stage, err := p.who.Consent(false)
	return declinedMsg{stage: stage}, err
}

// readyPage comes before each episode, so that a break there starts no clock and takes no scenario.
func (p *studyScreens) readyPage(stage study.Stage) screen {
	text, verb := "This one counts. The answers are shown once you have finished every episode.", "start"
	switch {
	case stage.Begun:
		text, verb = "Welcome back. The episode is as you left it.", "carry on"
	case stage.Step == study.Practice:
		text = study.PracticeNotice
	}
	text += "\n\nAt any time, ctrl+p pauses and ctrl+c leaves. Every turn is saved, and the same code brings you back.\n\nPress enter to " + verb + "."
	return p.page(stage.Label(), text,
		action{reworded(studyKeys.onward, verb), awaiting(p, p.who.OpenSeat)},
		action{studyKeys.instructions, awaiting(p, p.who.Instructions)},
		p.leave())
}

func (p *studyScreens) reread(instructions string) screen {
	return p.page("Instructions", instructions, action{bind("esc", "back", "esc", "enter", "i", "q"), p.app.pop})
}

func (p *studyScreens) completion(end study.Stage) screen {
	text := "You have finished the study. Thank you.\n\nThe code is printed again when you leave, and whenever you come back. " +
		"You may now see the answers; please keep them from anyone who has yet to play."
	return p.page("Completion code: "+end.CompletionCode, play.WithReturnURL(text, end),
		action{reworded(studyKeys.onward, "see the answers"), awaiting(p, func() (debriefsMsg, error) {
			all, err := p.who.Debriefs()
			return debriefsMsg{end: end, all: all}, err
		})},
		p.leave())
}

// debrief shows one episode's result, or the completion code beyond either end.
func (p *studyScreens) debrief(end study.Stage, all []*play.Debrief, i int) tea.Cmd {
	if i < 0 || i >= len(all) {
		p.app.progress = ""
		return p.show(p.completion(end))
	}
	turnTo := func(i int) func() tea.Cmd { return func() tea.Cmd { return p.debrief(end, all, i) } }
	p.app.progress = fmt.Sprintf("Episode %d of %d", i+1, len(all))
	return p.show(newDebrief(p.app, all[i].Snapshot,
		action{bind("enter", "next", "enter", "right", "n"), turnTo(i + 1)},
		action{bind("←", "previous", "left", "p"), turnTo(i - 1)},
		action{reworded(backKey, "completion code"), turnTo(-1)},
		p.leave()))
}
