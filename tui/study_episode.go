package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/play"
	"userbench/internal/study"
)

func (p *studyScreens) board(seat *play.Seat) screen {
	board := newPlay(p.app, seat, playOptions{
		guided: !p.played,
		onward: studyKeys.onward,
		ended:  p.episodeEnded,
		closed: func() { p.app.shortcuts = nil },
	})
	board.actions = []action{{studyKeys.pause, func() tea.Cmd { return p.pause(board) }}}
	board.notice, board.tip = "", board.studyTip
	p.played, p.app.shortcuts = true, board.actions
	return board
}

// episodeEnded leaves the board up the first time, for the last reply to be read.
func (p *studyScreens) episodeEnded(board *playScreen) tea.Cmd {
	if p.finished == board.snapshot {
		return p.await(func() tea.Msg { return orError(p.who.Stage()) })
	}
	p.finished = board.snapshot
	board.actions, p.app.shortcuts = nil, nil
	return nil
}

func (p *playScreen) studyTip() string {
	if p.snapshot.Done {
		return "This episode is over. Press enter to continue."
	}
	tab := p.options.tab()
	looked := p.focus == optionsPane && len(tab.whole.Rows) > 0
	p.seat.TellCoach(looked, tab.filtered() && !p.typing())
	tip := p.seat.Tip(p.snapshot, p.focus == chatPane)
	if tip != "" && p.focus == trackerPane {
		return "This pane keeps your notes. Press esc to go back to typing."
	}
	return tip
}

// paused covers the board, and stops its clock until it closes.
type paused struct {
	*page
	board *playScreen
}

func (s *paused) close() { s.board.unpause() }

// pause also ends a pause.
func (p *studyScreens) pause(board *playScreen) tea.Cmd {
	for _, s := range p.app.stack {
		if _, is := s.(*paused); is {
			return p.app.leave(s)
		}
	}
	board.seat.Pause()
	cover := &paused{board: board}
	cover.page = p.page("Paused", "The clock is stopped. Press enter to carry on.\n\nYou can also leave, and come back with the same code.",
		action{bind("enter", "carry on", "enter", "esc", " "), p.app.pop},
		action{studyKeys.instructions, func() tea.Cmd { return p.app.push(p.reread(board.snapshot.Instructions)) }},
		p.leave())
	return p.app.push(cover)
}

// reasonForm asks why the person chose as they did.
type reasonForm struct {
	*studyScreens
	answer *field
	full   bool
}

func newReasonForm(p *studyScreens) *reasonForm {
	return &reasonForm{studyScreens: p, answer: newField(study.ReasonLimit)}
}

func (f *reasonForm) update(msg tea.KeyMsg) tea.Cmd {
	if key.Matches(msg, studyKeys.onward) {
		text := f.answer.text()
		return f.await(func() tea.Msg { return orError(f.who.GiveReason(text)) })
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
