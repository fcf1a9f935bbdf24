package tui

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/env"
	"userbench/internal/judge"
	"userbench/internal/loss"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// Replay steps through a transcript, and follows it if it grows. path is empty for one that has no file.
// With atEnd, it opens on the latest turn.
func Replay(ctx context.Context, s *setup.Setup, path string, t *transcripts.Transcript, atEnd bool) error {
	return run(ctx, s, func(a *app) screen { return newReplay(a, path, t, atEnd) })
}

const (
	pollInterval = 250 * time.Millisecond
	// Autoplay keeps the recorded pace within these: a script takes no time, and a person may go for lunch.
	briefestTurn, longestTurn = time.Second, 20 * time.Second
)

var replayKeys = struct{ forward, back, either, start, end, cue, answer, fault, view, seat, agent, mark key.Binding }{
	forward: bind("→ .", "next turn", "right", "l", "."),
	back:    bind("← ,", "turn before", "left", "h", ","),
	either:  bind("←→", "step", "left", "right"),
	start:   bind("home", "to the start", "home", "g", "<"),
	end:     bind("end", "to the end", "end", "G", ">"),
	cue:     bind("c", "next cue", "c"),
	answer:  bind("a", "next answer", "a"),
	fault:   bind("e", "next error: a wasted turn, or points lost", "e"),
	view:    bind("v", "player's view", "v"),
	seat:    bind("t", "take the seat here, in a branch", "t"),
	agent:   bind("b", "give the seat to an agent here, in a branch", "b"),
	mark:    bind("m", "review this turn's verdict", "m"),
}

// replay is a board over a transcript, as of any turn. It never writes to the transcript.
type replay struct {
	*board
	pace     pacer
	path     string
	log      *transcripts.Transcript
	audience view.Audience
	// whole is the last turn's snapshot, for the timeline.
	whole  *view.Snapshot
	review *judge.Review
	notice string
	// newer returns the transcript if it has changed, and otherwise nil.
	newer   func() (*transcripts.Transcript, error)
	started bool
	// tour is set if the replay was opened from a cause of loss.
	tour *causeTour
}

// grownMsg holds the transcript if it has changed since the last poll.
type grownMsg struct {
	log *transcripts.Transcript
	err error
}

func newReplay(a *app, path string, t *transcripts.Transcript, atEnd bool) *replay {
	r := &replay{pace: pacer{app: a}, path: path, log: t, audience: view.Researcher, review: &judge.Review{}}
	r.whole = view.Of(t, r.audience)
	if r.board = newBoard(a, r.whole); !atEnd {
		r.board = newBoard(a, view.At(t, 0, r.audience))
	}
	var size int64
	r.newer = func() (*transcripts.Transcript, error) {
		info, err := os.Stat(path)
		if path == "" || err == nil && info.Size() == size {
			return nil, nil
		}
		if err == nil {
			size = info.Size()
		}
		return transcripts.Read(path)
	}
	return r
}

// newLive follows an episode that this process is playing.
func newLive(a *app, episode *runner.Episode) screen {
	r := newReplay(a, episode.Path(), episode.Transcript(), true)
	r.newer = func() (*transcripts.Transcript, error) { return episode.Transcript(), nil }
	return r
}

func (r *replay) opened() tea.Cmd {
	if r.started {
		return nil
	}
	r.started = true
	log := r.log
	return tea.Batch(r.poll(), background(r, func() tea.Msg {
		r.app.setup.MarkSeen(log.Scenario)
		if err := log.Verify(); err != nil || r.path == "" {
			return orError(&judge.Review{}, err)
		}
		return orError(judge.LoadReview(r.path, log))
	}))
}

func (r *replay) receive(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case paceMsg:
		if r.pace.due(msg) {
			r.seek(r.at() + 1)
			return r.autoplay()
		}
	case pollMsg:
		return background(r, func() tea.Msg {
			log, err := r.newer()
			return grownMsg{log: log, err: err}
		})
	case grownMsg:
		if msg.err != nil {
			r.notice = txt.Sentence(msg.err.Error())
		} else if msg.log != nil {
			r.follow(msg.log)
		}
		return r.poll()
	case stopMsg:
		return r.showStop(msg)
	case *judge.Review:
		r.review = msg
	case openedMsg:
		seat, turn := newSolo(r.app, msg.episode, false), len(msg.episode.Transcript().Turns)
		seat.notice = fmt.Sprintf("This is a branch after turn %d, which no baseline counts. /quit goes back.", turn)
		return r.app.push(seat)
	case error:
		r.notice = txt.Sentence(msg.Error())
	}
	return nil
}

// poll keeps up with a transcript that is still being written.
func (r *replay) poll() tea.Cmd {
	if r.log.End != nil {
		return nil
	}
	return r.app.later(pollInterval, r, pollMsg{})
}

// follow stays on the latest turn, unless the viewer has stepped back.
func (r *replay) follow(log *transcripts.Transcript) {
	turn := r.at()
	if turn == len(r.log.Turns) {
		turn = len(log.Turns)
	}
	r.log = log
	r.whole = view.Of(log, r.audience)
	r.seek(turn)
}

func (r *replay) at() int { return len(r.snapshot.Turns) }

func (r *replay) seek(turn int) {
	r.show(view.At(r.log, moved(turn, 0, len(r.log.Turns)+1), r.audience))
}

// jump is a key's action that stops autoplay and goes to a turn.
func (r *replay) jump(turn func() int) func() tea.Cmd {
	return func() tea.Cmd {
		r.pace.playing = false
		r.seek(turn())
		return nil
	}
}

// next finds the next turn of a kind, going round to the first.
func (r *replay) next(wanted func(view.Turn) bool) func() int {
	return func() int {
		turns := r.whole.Turns
		for i := range turns {
			if turn := turns[(r.at()+i)%len(turns)]; wanted(turn) {
				return turn.Number
			}
		}
		r.notice = "This view shows no such turn."
		return r.at()
	}
}

func (r *replay) autoplay() tea.Cmd {
	if r.at() >= len(r.whole.Turns) {
		r.pace.playing = false
		return nil
	}
	took := r.whole.Turns[r.at()].Took
	return r.pace.book(min(max(took, briefestTurn), longestTurn), r)
}

func (r *replay) togglePlay() tea.Cmd {
	if r.pace.playing = !r.pace.playing; r.pace.playing && r.at() == len(r.log.Turns) {
		r.seek(0)
	}
	return r.autoplay()
}

func (r *replay) toggleView() tea.Cmd {
	if r.audience == view.Researcher {
		// In the open view, a spectator would get the labels that the player did not.
		r.audience = view.Audience{View: r.log.View, Spectator: r.log.View != transcripts.Open}
	} else {
		r.audience = view.Researcher
	}
	r.whole = view.Of(r.log, r.audience)
	r.seek(r.at())
	return nil
}

func (r *replay) showResult() tea.Cmd {
	if !r.whole.Done {
		r.notice = "This episode is not finished."
		return nil
	}
	back := action{bind("esc", "back", "esc", "q", "enter"), r.app.pop}
	return r.app.push(newDebrief(r.app, view.Of(r.log, view.Researcher), back))
}

func (r *replay) actions() []action {
	k := replayKeys
	return append(r.tourActions(), []action{
		{k.forward, r.jump(func() int { return r.at() + 1 })},
		{k.back, r.jump(func() int { return r.at() - 1 })},
		{k.start, r.jump(func() int { return 0 })},
		{k.end, r.jump(func() int { return len(r.log.Turns) })},
		{k.cue, r.jump(r.next(func(turn view.Turn) bool { return turn.Cue }))},
		{k.answer, r.jump(r.next(func(turn view.Turn) bool { return turn.Choice == env.Answer }))},
		{k.fault, r.jump(r.next(r.faulty))},
		{reworded(paceKeys.pause, "play at the recorded pace, or pause"), r.togglePlay},
		{paceKeys.faster, func() tea.Cmd { r.pace.change(1); return r.autoplay() }},
		{paceKeys.slower, func() tea.Cmd { r.pace.change(-1); return r.autoplay() }},
		{reworded(k.view, "switch to the view that the player had, and back"), r.toggleView},
		{watchKeys.result, r.showResult},
		{k.seat, r.takeSeat},
		{k.agent, r.chooseAgent},
		{k.mark, r.reviewTurn},
		{leaveKey, r.app.pop},
	}...)
}

// faulty reports whether a turn was wasted, or is where points were lost.
func (r *replay) faulty(turn view.Turn) bool {
	lostHere := func(part view.Part) bool { return part.Loss != nil && part.Loss.Turn == turn.Number }
	return turn.Waste != loss.NotWasted || turn.Loss != nil || slices.ContainsFunc(r.whole.Parts, lostHere)
}

func (r *replay) update(msg tea.KeyMsg) tea.Cmd {
	r.notice = ""
	switch {
	case r.typing(), r.focus != chatPane && key.Matches(msg, optionKeys.left, optionKeys.right, moveKeys.top, moveKeys.bottom):
		return r.board.update(msg)
	case key.Matches(msg, helpKey):
		keys := keyGroup{"Replay", append(bindingsOf(r.actions()), paneKeys.next)}
		return r.app.push(newHelp(r.app, []string{timelineHelp}, keys, optionsHelp(r.snapshot)))
	}
	if cmd, found := dispatch(msg, r.actions()); found {
		return cmd
	}
	return r.board.update(msg)
}
