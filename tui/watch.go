package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/play"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// Watch shows an agent playing an episode, and closes the episode when the spectator leaves.
func Watch(ctx context.Context, s *setup.Setup, agent runner.Agent, episode *runner.Episode) error {
	return run(ctx, s, func(a *app) screen { return newWatch(a, agent, episode) })
}

const (
	readingTime = 2 * time.Second
	streamFrame = 60 * time.Millisecond
)

var watchKeys = struct{ step, seat, handBack, next, result key.Binding }{
	step:     bind(".", "step", "."),
	seat:     bind("t", "take the seat", "t", "ctrl+t"),
	handBack: bind("ctrl+t", "hand back", "ctrl+t"),
	next:     bind("n", "next scenario", "n"),
	result:   bind("enter", "result", "enter"),
}

// watch is a board on which an agent plays.
type watch struct {
	*board
	pace    pacer
	agent   runner.Agent
	episode *runner.Episode
	notice  string
	// cancel is set while a turn is under way, and queued is what to do once it has stopped.
	cancel context.CancelFunc
	queued func() tea.Cmd
	asked  time.Time
	// opening is set while the next scenario is being opened.
	opening bool
}

// agentTurnMsg says that the agent's turn has ended, or has failed.
type agentTurnMsg struct{ err error }

// frameMsg redraws a turn that is streaming in.
type frameMsg struct{ turn int }

func newWatch(a *app, agent runner.Agent, episode *runner.Episode) *watch {
	return &watch{
		board:   newBoard(a, episode.Snapshot(view.Researcher)),
		pace:    pacer{app: a, playing: true},
		agent:   agent,
		episode: episode,
	}
}

// opened also runs when a person hands the seat back.
func (w *watch) opened() tea.Cmd {
	w.show(w.episode.Snapshot(view.Researcher))
	return w.book()
}

func (w *watch) close() {
	if w.cancel != nil {
		w.cancel()
	}
	w.app.farewell = "Transcript: " + w.episode.Path()
	_ = w.episode.Close()
}

func (w *watch) book() tea.Cmd { return w.pace.book(readingTime, w) }

func (w *watch) receive(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case paceMsg:
		if w.pace.due(msg) {
			return w.step()
		}
	case frameMsg:
		return w.redraw(msg.turn)
	case agentTurnMsg:
		return w.endTurn(msg.err)
	case error:
		w.opening = false
		w.pauseOn(msg)
	case openedMsg:
		next := newWatch(w.app, w.agent, msg.episode)
		next.pace.notch = w.pace.notch
		return w.app.replace(w, next)
	}
	return nil
}

func (w *watch) step() tea.Cmd {
	if w.cancel != nil || w.opening || w.snapshot.Done || !w.app.onTop(w) {
		return nil
	}
	var draft atomic.Pointer[runner.Move]
	draft.Store(&runner.Move{})
	t, number, name := w.app.theme, len(w.snapshot.Turns)+1, txt.Line(w.agent.Actor().Name)
	w.asked = time.Now()
	w.chat.back = 0
	w.chat.pending = func(width int) []string {
		if w.snapshot.AwaitsSpec {
			return []string{"", t.accent.Render(name) + t.dim.Render(w.snapshot.Say(" · listing the {user}'s wishes…"))}
		}
		move := draft.Load()
		return append(narratedMove(t, number, w.agent.Actor(), move.Thought, move.Action, width), t.dim.Render("…"))
	}
	ctx, cancel := context.WithCancel(w.app.ctx)
	w.cancel = cancel
	advance := background(w, func() tea.Msg {
		defer cancel()
		return agentTurnMsg{w.episode.Advance(ctx, w.agent, func(move runner.Move) { draft.Store(&move) })}
	})
	return tea.Batch(w.redraw(number), advance)
}

// redraw keeps frames coming while a turn streams in.
func (w *watch) redraw(turn int) tea.Cmd {
	if w.chat.pending == nil || len(w.snapshot.Turns) >= turn {
		return nil
	}
	return w.app.later(streamFrame, w, frameMsg{turn})
}

func (w *watch) endTurn(err error) tea.Cmd {
	queued := w.queued
	w.cancel, w.queued, w.chat.pending = nil, nil, nil
	w.show(w.episode.Snapshot(view.Researcher))
	if err != nil && !errors.Is(err, context.Canceled) {
		w.pauseOn(err)
	}
	if queued != nil {
		return queued()
	}
	return w.book()
}

func (w *watch) pauseOn(err error) {
	w.pace.playing = false
	w.notice = "No turn was used; space tries again. " + txt.Sentence(err.Error())
}

// interrupt stops any turn that is under way before it does something. The first request wins.
func (w *watch) interrupt(then func() tea.Cmd) tea.Cmd {
	switch {
	case w.opening || w.queued != nil:
		return nil
	case w.cancel == nil:
		return then()
	}
	w.queued = then
	w.cancel()
	return nil
}

func (w *watch) actions() []action {
	done := w.snapshot.Done
	when := func(enabled bool, binding key.Binding) key.Binding {
		binding.SetEnabled(enabled)
		return binding
	}
	return []action{
		{when(done, watchKeys.result), w.showResult},
		{when(!done, w.pace.pauseHint()), func() tea.Cmd {
			if w.pace.playing = !w.pace.playing; w.pace.playing {
				return w.step()
			}
			return nil
		}},
		{when(!done, watchKeys.step), func() tea.Cmd { w.pace.playing = false; return w.step() }},
		{when(!done, watchKeys.seat), func() tea.Cmd { return w.interrupt(w.takeSeat) }},
		{watchKeys.next, func() tea.Cmd { return w.interrupt(w.nextScenario) }},
		{when(!done, paceKeys.faster), func() tea.Cmd { w.pace.change(1); return w.book() }},
		{when(!done, paceKeys.slower), func() tea.Cmd { w.pace.change(-1); return w.book() }},
		{leaveKey, w.app.pop},
	}
}

func (w *watch) update(msg tea.KeyMsg) tea.Cmd {
	if w.typing() {
		return w.board.update(msg)
	}
	w.notice = ""
	if key.Matches(msg, helpKey) {
		intro := "An agent is playing, and you see everything that it cannot. " +
			"If you take the seat, the episode counts as neither yours nor the agent's."
		keys := keyGroup{"Watching", append(bindingsOf(w.actions()), paneKeys.next)}
		return w.app.push(newHelp(w.app, []string{intro}, keys, optionsHelp(w.snapshot)))
	}
	if cmd, found := dispatch(msg, w.actions()); found {
		return cmd
	}
	return w.board.update(msg)
}

func (w *watch) takeSeat() tea.Cmd {
	a := w.app
	if w.snapshot.Done {
		return nil
	}
	person := transcripts.Actor{Kind: transcripts.Human, Name: a.setup.Config.Play.Player}
	w.episode.Prompted()
	seat := play.NewSeat(w.episode, play.SeatOptions{
		Audience:  view.Audience{View: transcripts.Open},
		By:        person,
		GuestAids: a.setup.Config.Play.Aids,
	})
	board := newPlay(a, seat, playOptions{ended: func(p *playScreen) tea.Cmd { return a.leave(p) }})
	board.actions = []action{{watchKeys.handBack, func() tea.Cmd {
		// After the lines that are waiting, so that none is cut off.
		return board.enqueue(func() tea.Cmd { return a.leave(board) })
	}}}
	return a.push(board)
}

func (w *watch) nextScenario() tea.Cmd {
	current := w.snapshot.ScenarioID
	w.opening = true
	return background(w, func() tea.Msg {
		id, err := w.app.setup.ScenarioAfter(current)
		if err != nil {
			return err
		}
		episode, err := w.app.setup.Watch(id, w.agent)
		return orError(openedMsg{episode: episode, agent: w.agent}, err)
	})
}

func (w *watch) showResult() tea.Cmd {
	return w.app.push(newDebrief(w.app, w.snapshot,
		action{watchKeys.next, func() tea.Cmd { return w.interrupt(w.nextScenario) }},
		action{bind("esc", "back", "esc", "b", "q"), w.app.pop},
	))
}

func (w *watch) view(s size) []string {
	t := w.app.theme
	state := w.pace.state()
	var running time.Duration
	if w.chat.pending != nil {
		running = time.Since(w.asked)
	}
	if w.snapshot.Done {
		state = fmt.Sprintf("Score %.2f", w.snapshot.Score)
	}
	keys := slices.DeleteFunc(bindingsOf(w.actions()), func(b key.Binding) bool { return b.Help() == paceKeys.slower.Help() })
	for i := range keys {
		if keys[i].Help() == paceKeys.faster.Help() && keys[i].Enabled() {
			keys[i] = paceKeys.either
		}
	}
	if w.focus == optionsPane {
		keys = append(w.hints(), keys...)
	}
	keys = append(keys, paneKeys.next, helpKey)
	footer := append(w.guideLines(s), spectatorLine(t, w.snapshot, state, s.width), hints(t, s.width, keys...))
	if w.notice != "" {
		footer = noticeLines(t, w.notice, s.width)
	}
	return w.board.view(s, running, footer)
}
