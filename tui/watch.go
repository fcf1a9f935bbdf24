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

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// Watch shows an agent playing an episode, and closes the episode when the spectator leaves.
func Watch(ctx context.Context, d *setup.Setup, agent runner.Agent, episode *runner.Episode) error {
	return run(ctx, d, func(a *app) screen { return newWatch(a, agent, episode) })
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

// watch is a board with an agent in the seat.
type watch struct {
	*board
	pace    pacer
	agent   runner.Agent
	episode *runner.Episode
	notice  string
	// cancel is set while work is under way, and then is what to do once it has stopped.
	cancel context.CancelFunc
	then   continuation
	asked  time.Time
}

func newWatch(a *app, agent runner.Agent, episode *runner.Episode) *watch {
	return &watch{board: newBoard(a, episode.Snapshot(view.Researcher)), pace: pacer{app: a, playing: true}, agent: agent, episode: episode}
}

// opened also runs when a person hands the seat back.
func (w *watch) opened() tea.Cmd {
	w.show(w.episode.Snapshot(view.Researcher))
	return w.book()
}

func (w *watch) close() {
	w.pace.playing, w.then = false, nil
	if w.cancel != nil {
		w.cancel()
	}
	w.app.farewell = "Transcript: " + w.episode.Path()
	_ = w.episode.Close()
}

func (w *watch) book() tea.Cmd { return w.pace.book(readingTime, w.step) }

func (w *watch) step() tea.Cmd {
	if w.cancel != nil || w.snapshot.Done || !w.app.showing(w) || w.app.top() != screen(w) {
		return nil
	}
	var draft atomic.Pointer[runner.Move]
	draft.Store(&runner.Move{})
	t, number, name := w.app.theme, len(w.snapshot.Turns)+1, txt.Line(w.agent.Actor().Name)
	w.asked, w.chat.back = time.Now(), 0
	w.chat.pending = func(width int) []string {
		if w.snapshot.AwaitsSpec {
			return []string{"", t.accent.Render(name) + t.dim.Render(" · listing the traveller's wishes…")}
		}
		move := draft.Load()
		return append(moveLines(t, moveHeading(t, number, name, move.Choice), move.Thought, move.Content, width), t.dim.Render("…"))
	}
	return tea.Batch(w.redraw(number), w.busy(func(ctx context.Context) error {
		return w.episode.Advance(ctx, w.agent, func(move runner.Move) { draft.Store(&move) })
	}))
}

// redraw keeps frames coming while a turn streams in.
func (w *watch) redraw(turn int) tea.Cmd {
	if w.chat.pending == nil || len(w.snapshot.Turns) >= turn {
		return nil
	}
	return w.app.after(streamFrame, func() tea.Cmd { return w.redraw(turn) })
}

func (w *watch) busy(do func(context.Context) error) tea.Cmd {
	ctx, cancel := context.WithCancel(w.app.ctx)
	w.cancel = cancel
	return work(w.app, func() (struct{}, error) { return struct{}{}, do(ctx) }, func(_ struct{}, err error) tea.Cmd {
		cancel()
		then := w.then
		w.cancel, w.then, w.chat.pending = nil, nil, nil
		w.show(w.episode.Snapshot(view.Researcher))
		if err != nil && !errors.Is(err, context.Canceled) {
			w.pace.playing, w.notice = false, "No turn was used; space tries again. "+txt.Sentence(err.Error())
		}
		if then != nil {
			return then()
		}
		return w.book()
	})
}

// interrupt stops any turn that is under way before it does something.
func (w *watch) interrupt(then continuation) tea.Cmd {
	if w.cancel == nil {
		return then()
	}
	// The next scenario may be opening already, and must not be orphaned.
	if w.then == nil {
		w.then = then
		w.cancel()
	}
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
		intro := "An agent is playing, and you see everything that it cannot. If you take the seat, the episode counts as neither yours nor the agent's."
		return w.app.push(newHelp(w.app, []string{intro}, keyGroup{"Watching", append(bindingsOf(w.actions()), paneKeys.next)}, optionsHelp()))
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
	var seat *playScreen
	seat = newPlay(a, seating{
		episode:  w.episode,
		audience: view.Audience{View: transcripts.Open},
		move:     func(action env.Action) runner.Move { return runner.Move{Action: action, By: person} },
		ended:    func(p *playScreen) tea.Cmd { return a.leave(p) },
		closed:   func(*playScreen) {},
		actions: []action{{watchKeys.handBack, func() tea.Cmd {
			// After the lines that are waiting, so that none is cut off.
			return seat.enqueue(func() tea.Cmd { return a.leave(seat) })
		}}},
	})
	return a.push(seat)
}

func (w *watch) nextScenario() tea.Cmd {
	a, current := w.app, w.snapshot.ScenarioID
	var next *runner.Episode
	w.then = func() tea.Cmd {
		if next == nil {
			return nil
		}
		following := newWatch(a, w.agent, next)
		following.pace.notch = w.pace.notch
		return a.replace(w, following)
	}
	return w.busy(func(context.Context) error {
		id, err := a.setup.After(current)
		if err == nil {
			next, err = a.setup.Watch(id, w.agent)
		}
		return err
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
	footer := []string{spectatorLine(t, w.snapshot, state, s.width), hints(t, s.width, append(keys, paneKeys.next, helpKey)...)}
	if w.notice != "" {
		footer = noticeLines(t, w.notice, s.width)
	}
	return w.board.view(s, running, footer)
}
