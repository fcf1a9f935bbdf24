package serve

import (
	"context"
	"errors"
	"fmt"
	"net/http"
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
		busy: make(chan struct{}, 1), episode: episode,
	}
	snapshot := episode.Latest(s.audience)
	opening := replyOf(snapshot)
	s.first = startReply{ID: id, Observation: opening.Observation, Info: startInfo(snapshot, s.path != "")}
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
	if err := h.episode.Step(context.WithoutCancel(ctx), move); err != nil {
		return nil, p.stepFailure(h, err)
	}
	reply := replyOf(h.episode.Latest(h.audience))
	h.latest.Store(reply)
	if key != "" {
		if h.keyed == nil {
			h.keyed = map[string]keyedStep{}
		}
		h.keyed[key] = keyedStep{move.Action, reply}
	}
	if reply.Observation.EpisodeComplete {
		p.finish(h)
	}
	return reply, nil
}

func (p *Pool) stepFailure(h *hosted, err error) error {
	switch {
	case errors.Is(err, transcripts.ErrNotSaved):
		return err
	case errors.Is(err, env.ErrBadAction):
		return badRequest("%v", err)
	}
	// The cause stays here: even which of the traveller's calls failed would tell a hit from a miss.
	p.warn(fmt.Sprintf("episode %s: %v", h.episode.Transcript().ID, err))
	return refuse(http.StatusBadGateway, "traveller_failed", "the simulated traveller failed, and no turn was used; send the step again, or read the cause in the server's log")
}
