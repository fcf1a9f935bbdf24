package tui

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/play"
	"userbench/internal/study"
)

func (p *participant) play(stage study.Stage) tea.Cmd {
	return attempt(p, func() (seating, error) {
		episode, audience, err := p.seat.Play(p.via, false)
		// Even a practice debrief would teach how the hints are worded, which no model is told.
		audience.Debrief = false
		return seating{episode: episode, audience: audience}, err
	}, func(s seating) tea.Cmd {
		var board *playScreen
		pause := []action{{studyKeys.pause, func() tea.Cmd { return p.pause(board) }}}
		s.guided, s.onward, s.public, s.actions = !p.played, studyKeys.onward, p.public, pause
		s.closed = func(*playScreen) { p.app.shortcuts = nil }
		s.ended = func(*playScreen) tea.Cmd {
			// The board stays up for the last reply to be read.
			if p.finished != board.snapshot {
				p.finished, board.actions, p.app.shortcuts = board.snapshot, nil, nil
				return nil
			}
			return p.moveOn(nil)
		}
		board = newPlay(p.app, s)
		board.notice, board.tip = "", tipFor(board, stage.Step == study.Practice)
		p.played, p.app.shortcuts = true, pause
		return p.show(board)
	})
}

func tipFor(board *playScreen, coached bool) func() string {
	coach := play.Coach{Screen: true}
	return func() string {
		switch {
		case board.snapshot.Done:
			return "This episode is over. Press enter to continue."
		case !coached:
			return ""
		}
		tab := board.options.tab()
		coach.Looked = coach.Looked || board.focus == optionsPane && len(tab.whole.Rows) > 0
		coach.Filtered = coach.Filtered || tab.filterText != "" && !board.typing()
		if board.focus == trackerPane {
			return "This pane keeps your notes. Press esc to go back to typing."
		}
		return coach.Tip(board.snapshot, board.focus == chatPane)
	}
}

// paused covers the board, and stops its clock until it closes.
type paused struct {
	*page
	board *playScreen
	since time.Time
}

func (s *paused) close() {
	s.board.episode.Unpause(s.since)
	s.board.prompted = time.Now().Add(-s.board.episode.Thinking())
}

// pause also ends a pause.
func (p *participant) pause(board *playScreen) tea.Cmd {
	for _, s := range p.app.stack {
		if _, is := s.(*paused); is {
			return p.app.leave(s)
		}
	}
	cover := &paused{board: board, since: time.Now()}
	cover.page = p.page("Paused", "The clock is stopped. Press enter to carry on.\n\nYou can also leave, and come back with the same code.",
		action{bind("enter", "carry on", "enter", "esc", " "), p.app.pop},
		action{studyKeys.instructions, func() tea.Cmd { return p.reread(board.snapshot.Instructions) }},
		p.leave())
	return p.app.push(cover)
}

// reasonForm asks why the person chose as they did.
type reasonForm struct {
	*participant
	answer *field
	full   bool
}

func newReasonForm(p *participant) *reasonForm {
	return &reasonForm{participant: p, answer: newField(study.ReasonLimit)}
}

func (f *reasonForm) update(msg tea.KeyMsg) tea.Cmd {
	if key.Matches(msg, studyKeys.onward) {
		text := f.answer.text()
		return f.moveOn(func() error { return f.seat.SaveReason(text) })
	}
	f.full = !f.answer.update(msg)
	return nil
}

func (f *reasonForm) view(s size) []string {
	t, does := f.app.theme, "save"
	if strings.TrimSpace(f.answer.text()) == "" {
		does = "skip"
	}
	footer := f.answer.view(t, t.accent.Render(" Why ▸ "), "optional", size{s.width, s.height / 3}, true)
	if f.full {
		footer = append(footer, noticeLines(t, "That would be too long to keep.", s.width)...)
	} else {
		footer = append(footer, hints(t, s.width, reworded(studyKeys.onward, does), reworded(quitKey, "leave")))
	}
	s.height -= len(footer)
	width := min(s.inner().width, proseWidth)
	lines := hang("", study.ReasonQuestion, t.accent, width)
	if f.finished != nil {
		for _, part := range f.finished.Parts {
			if len(part.Picks) > 0 {
				lines = slices.Concat(lines, []string{""}, knownLines(t, f.finished, &part, width))
			}
		}
	}
	return append(box{title: t.strong.Render("Your reasons"), status: f.app.progress, lines: lines}.draw(t, s), footer...)
}
