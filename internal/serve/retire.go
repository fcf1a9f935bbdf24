package serve

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"userbench/internal/runner"
	"userbench/transcripts"
)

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
	if err := release(h.episode); err != nil {
		p.warn(err.Error())
	}
	h.episode = nil
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open--
}

// release closes a transcript. One that showed its player nothing but the opening was no try, so it is deleted.
func release(episode *runner.Episode) error {
	t := episode.Transcript()
	if len(t.Turns) == 0 && t.View != transcripts.Open && t.Modes.History == nil {
		return discard(episode)
	}
	return episode.Close()
}

func discard(episode *runner.Episode) error {
	err := episode.Close()
	if episode.Path() != "" {
		err = errors.Join(err, os.Remove(episode.Path()))
	}
	return err
}

func (p *Pool) sweep(ctx context.Context) {
	ticker := time.NewTicker(min(p.idle, keepFinished) / 4)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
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
