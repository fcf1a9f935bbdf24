package tui

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/play"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/scenarios"
)

var playKeys = struct{ answer, confirm, star, cross, note, command key.Binding }{
	answer:  bind("enter", "answer", "enter"),
	confirm: bind("y", "yes, answer", "y", "Y"),
	star:    bind("space", "star", " ", "*"),
	cross:   bind("x", "cross out", "x"),
	note:    bind("n", "write a note", "n"),
	command: bind("/", "type a command", "/"),
}

// playScreen draws a play.Seat on a board, and passes it what the person types.
type playScreen struct {
	*board
	playOptions
	seat   *play.Seat
	prompt *prompt
	notice string
	// jobs wait their turn, so that what is typed during a slow reply is neither lost nor reordered.
	jobs     []func() tea.Cmd
	busy     bool
	cancel   context.CancelFunc
	prompted time.Time
	// form is kept while the player looks at the board, so that their place in it is too.
	form *specForm
	// filled is the part whose search was last filled in.
	filled scenarios.Aspect
}

// playOptions fits a play screen into the screens around it.
type playOptions struct {
	// guided shows how to play until the first search.
	guided bool
	// ended is called when the episode is over, and again if the player asks to move on.
	ended func(*playScreen) tea.Cmd
	// next, if set, leads on from the debrief in place of an ordinary episode.
	next *action
	// closed, if set, is called when the screen closes.
	closed func()
	// actions are further keys, which work in every pane.
	actions []action
	// onward is the hint for moving on from the finished episode, if that does not lead to its result.
	onward key.Binding
}

func newPlay(a *app, seat *play.Seat, options playOptions) *playScreen {
	p := &playScreen{playOptions: options, seat: seat, prompt: newPrompt(), prompted: time.Now()}
	p.board = newBoard(a, p.withAnswers(seat.Snapshot()))
	p.aside = p.guidance
	p.notice = strings.TrimSpace(strings.Join(append(play.ModeRules(p.snapshot), play.Caveat(p.snapshot)), " "))
	for _, turn := range p.snapshot.Turns {
		p.prompt.remember(play.Typed(turn.Action))
	}
	if p.over() {
		p.jobs = append(p.jobs, p.conclude)
	} else if p.snapshot.History != "" && len(p.snapshot.Turns) == 0 {
		p.jobs = append(p.jobs, p.showHistory)
	}
	return p
}

// newSolo seats a person in an episode of their own, with a debrief and another episode to follow.
func newSolo(a *app, episode *runner.Episode, newcomer bool) *playScreen {
	seat := play.NewSeat(episode, play.SeatOptions{Recheck: a.setup.ExcludeIfSeen})
	return newPlay(a, seat, playOptions{
		guided: newcomer,
		ended:  func(p *playScreen) tea.Cmd { return a.push(newSoloDebrief(p)) },
		closed: func() {
			a.farewell = "Saved. To continue: " + a.setup.ResumeCommand(episode, false)
			if s := seat.Snapshot(); s.Done {
				a.farewell = fmt.Sprintf("Score %.2f. Transcript: %s", s.Score, episode.Path())
			}
			// Every record was flushed when it was made.
			_ = episode.Close()
		},
	})
}

// withAnswers is the debrief's snapshot once the seat has one, so that the finished board shows the labels.
func (p *playScreen) withAnswers(s *view.Snapshot) *view.Snapshot {
	if debrief := p.seat.Debrief(); debrief != nil {
		return debrief.Snapshot
	}
	return s
}

// over reports whether the turns are over, though a specification may still be due.
func (p *playScreen) over() bool { return p.snapshot.Done || p.snapshot.AwaitsSpec }

func (p *playScreen) opened() tea.Cmd { return p.advance() }

func (p *playScreen) close() {
	if p.cancel != nil {
		p.cancel()
	}
	p.jobs = nil
	if p.closed != nil {
		p.closed()
	}
}

func (p *playScreen) update(msg tea.KeyMsg) tea.Cmd {
	if p.typing() {
		return p.board.update(msg)
	}
	p.notice = ""
	if cmd, found := dispatch(msg, p.actions); found {
		return cmd
	}
	writing := p.focus == chatPane && !p.over()
	switch {
	case key.Matches(msg, helpKey) && (!writing || p.prompt.text() == "" || msg.Type == tea.KeyF1):
		return p.showHelp()
	case p.over() && key.Matches(msg, backKey, playKeys.answer):
		return p.conclude()
	case p.over():
		return p.board.update(msg)
	case key.Matches(msg, fillKey) && p.canFill():
		p.fillSearch()
	case writing:
		return p.write(msg)
	case key.Matches(msg, backKey):
		p.focus = chatPane
	case key.Matches(msg, playKeys.command), msg.Paste:
		p.focus = chatPane
		return p.write(msg)
	case key.Matches(msg, playKeys.note):
		p.focus = chatPane
		p.prompt.restore("/note ")
	case p.focus == optionsPane && p.options.tab().selected() != nil:
		return p.actOnRow(msg)
	default:
		return p.board.update(msg)
	}
	return nil
}

func (p *playScreen) write(msg tea.KeyMsg) tea.Cmd {
	switch {
	case key.Matches(msg, promptKeys.send):
		if line := p.prompt.take(); line != "" {
			return p.enqueue(func() tea.Cmd { return p.submit(line) })
		}
	case key.Matches(msg, promptKeys.complete) && p.prompt.complete():
	case key.Matches(msg, paneKeys.next, paneKeys.previous, promptKeys.page):
		return p.board.update(msg)
	case key.Matches(msg, backKey) && p.chat.pending != nil:
		p.cancel()
	case key.Matches(msg, backKey):
		p.prompt.take()
		p.seat.CancelConfirmation()
	default:
		p.notice = p.prompt.edit(msg)
	}
	return nil
}

func (p *playScreen) actOnRow(msg tea.KeyMsg) tea.Cmd {
	tab := p.options.tab()
	id := tab.selected().ID
	mark := func(mark string) tea.Cmd {
		toggle := func() tea.Msg { return resultMsg{Result: p.seat.ToggleMark(id, mark)} }
		return p.enqueue(func() tea.Cmd { return p.await(toggle) })
	}
	switch {
	case key.Matches(msg, playKeys.star):
		return mark(starMark)
	case key.Matches(msg, playKeys.cross):
		tab.cursor = moved(tab.cursor, 1, len(tab.shown.Rows))
		return mark(crossMark)
	case key.Matches(msg, playKeys.answer):
		return p.confirmAnswer(id)
	}
	return p.board.update(msg)
}
