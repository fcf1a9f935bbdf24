package serve

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/transcripts"
)

const maxKey = 255

// epoch lets an episode keep a monotonic time in an atomic.
var epoch = time.Now()

// hosted is an episode as a client holds it.
type hosted struct {
	// id is all that a client needs to play, so it is secret, and is not the transcript's id.
	id   string
	path string
	// key is the one that it was started with, if any.
	key startKey
	// audience has no debrief, which would give a training agent the labels.
	audience view.Audience
	first    startReply
	latest   atomic.Pointer[stepReply]
	touched  atomic.Int64

	// busy is a lock that a waiting request can give up on. It guards the rest.
	busy chan struct{}
	// episode is nil once it is finished or removed.
	episode *runner.Episode
	removed bool
	keyed   map[string]keyedStep
}

type keyedStep struct {
	action env.Action
	reply  *stepReply
}

func newHosted(id string, key startKey, episode *runner.Episode) *hosted {
	s := &hosted{
		id: id, path: episode.Path(), key: key, audience: view.Audience{View: episode.PlayerAudience().View},
		busy: make(chan struct{}, 1), episode: episode, keyed: map[string]keyedStep{},
	}
	snapshot := episode.Latest(s.audience)
	opening := replyOf(snapshot)
	s.first = startReply{ID: id, Observation: opening.Observation, Info: info{
		Instructions: snapshot.Instructions, MaxSteps: snapshot.MaxTurns, View: snapshot.View, Scenario: snapshot.ScenarioID,
	}}
	if s.path != "" {
		s.first.Info.TranscriptID = snapshot.EpisodeID
	}
	s.latest.Store(opening)
	s.touch()
	return s
}

func (h *hosted) touch()                 { h.touched.Store(int64(time.Since(epoch))) }
func (h *hosted) idleFor() time.Duration { return time.Since(epoch) - time.Duration(h.touched.Load()) }
func (h *hosted) unlock()                { <-h.busy }

func (h *hosted) tryLock() bool {
	select {
	case h.busy <- struct{}{}:
		return true
	default:
		return false
	}
}

func (h *hosted) lock(ctx context.Context) error {
	if h.tryLock() {
		return nil
	}
	select {
	case h.busy <- struct{}{}:
		return nil
	case <-ctx.Done():
		return refuse(http.StatusRequestTimeout, "timeout", "the request was given up while an earlier step was under way; send it again")
	}
}

// step plays a turn. With a key, it plays it once however often it is asked.
func (p *Pool) step(ctx context.Context, id string, move runner.Move, key string) (*stepReply, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	h, err := p.find(id)
	if err != nil {
		return nil, err
	}
	if err := h.lock(ctx); err != nil {
		return nil, err
	}
	defer h.unlock()
	defer h.touch()

	earlier, retried := h.keyed[key]
	switch {
	case h.removed:
		return nil, errNoEpisode
	case retried && earlier.action == move.Action:
		return earlier.reply, nil
	case retried:
		return nil, refuse(http.StatusUnprocessableEntity, "key_reused", "that idempotency key was used for another action, on turn %d; give each step a key of its own", earlier.reply.Observation.StepCount)
	case h.episode == nil:
		return nil, refuse(http.StatusConflict, "episode_over", "the episode is over; start another")
	}
	// A step outlives a client that hangs up, so that the retry finds its reply.
	switch err := h.episode.Step(context.WithoutCancel(ctx), move); {
	case errors.Is(err, transcripts.ErrNotSaved):
		return nil, err
	case errors.Is(err, env.ErrBadAction):
		return nil, badRequest("%v", err)
	case err != nil:
		// The cause stays here: even which of the traveller's calls failed would tell a hit from a miss.
		p.warn(fmt.Sprintf("episode %s: %v", h.episode.Transcript().ID, err))
		return nil, refuse(http.StatusBadGateway, "traveller_failed",
			"the simulated user failed, and no turn was used; send the step again, or read the cause in the server's log")
	}
	reply := replyOf(h.episode.Latest(h.audience))
	h.latest.Store(reply)
	if key != "" {
		h.keyed[key] = keyedStep{move.Action, reply}
	}
	if reply.Observation.EpisodeComplete {
		p.finish(h)
	}
	return reply, nil
}

// end removes an episode, once any step that is under way has finished.
func (p *Pool) end(ctx context.Context, id string) error {
	h, err := p.find(id)
	if err != nil {
		return err
	}
	if err := h.lock(ctx); err != nil {
		return err
	}
	defer h.unlock()
	if h.removed {
		return errNoEpisode
	}
	p.remove(h)
	return nil
}

// remove needs the episode's lock.
func (p *Pool) remove(h *hosted) {
	p.vacate(h)
	h.removed = true
	p.mu.Lock()
	defer p.mu.Unlock()
	p.forget(h.id)
}

// forget needs the pool's lock.
func (p *Pool) forget(id string) {
	if h := p.episodes[id]; h != nil {
		p.starts.Delete(h.key)
		delete(p.episodes, id)
	}
}

// finish keeps only the replies of an episode that is over. It needs the episode's lock.
func (p *Pool) finish(h *hosted) {
	p.vacate(h)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.finished = append(p.finished, h.id); len(p.finished) > maxFinished {
		p.forget(p.finished[0])
		p.finished = p.finished[1:]
	}
}

func (p *Pool) vacate(h *hosted) {
	if h.episode == nil {
		return
	}
	release := (*runner.Episode).Close
	// An episode that showed its player nothing but the opening was no try, so its transcript is deleted.
	if t := h.episode.Transcript(); len(t.Turns) == 0 && t.View != transcripts.Open && t.Modes.History == nil {
		release = discard
	}
	if err := release(h.episode); err != nil {
		p.warn(err.Error())
	}
	h.episode = nil
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open--
}

func discard(episode *runner.Episode) error {
	err := episode.Close()
	if episode.Path() != "" {
		err = errors.Join(err, os.Remove(episode.Path()))
	}
	return err
}

func (p *Pool) sweep(ctx context.Context) {
	ticks := time.Tick(min(p.idle, keepFinished) / 4)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			p.expire()
		}
	}
}

func (p *Pool) expire() {
	for _, h := range p.allEpisodes() {
		limit := p.idle
		if h.latest.Load().Observation.EpisodeComplete {
			limit = keepFinished
		}
		// An episode that is locked is waiting for the traveller, which is not idling.
		if h.idleFor() >= limit && h.tryLock() {
			if h.idleFor() >= limit {
				p.remove(h)
			}
			h.unlock()
		}
	}
}

func (p *Pool) allEpisodes() []*hosted {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.episodes))
}

// Close waits for the steps that are under way, and releases every transcript.
func (p *Pool) Close() {
	p.stopSweeping()
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.starting.Wait()
	for _, h := range p.allEpisodes() {
		_ = h.lock(context.Background()) // only a cancelled context fails it
		p.remove(h)
		h.unlock()
	}
	if p.folder != "" {
		_ = os.Remove(p.folder) // it goes only if it is empty
	}
}
