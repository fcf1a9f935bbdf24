package llm

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

const (
	// silenceNotice is how long a server may send no part of a reply before the user is told.
	silenceNotice = 5 * time.Second
	// noticeGap keeps a slow model, or many calls at once, from filling the terminal.
	noticeGap = 30 * time.Second
)

// watchSilence tells the user of a long wait, until ctx ends. heard marks a sign of life.
func (c *Client) watchSilence(ctx context.Context) (heard func()) {
	var ticks atomic.Int64
	ticker := time.NewTicker(c.noticeAfter)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				c.noteSilence(time.Duration(ticks.Add(1)) * c.noticeAfter)
			}
		}
	}()
	return func() {
		ticks.Store(0)
		ticker.Reset(c.noticeAfter)
	}
}

func (c *Client) noteSilence(silent time.Duration) {
	last, now := c.noticed.Load(), time.Now()
	if c.onWarning == nil || last != nil && now.Sub(*last) < noticeGap || !c.noticed.CompareAndSwap(last, &now) {
		return
	}
	text := fmt.Sprintf("%s: still waiting after %v of silence from %s", c.model, silent, c.address())
	if !c.worked.Load() {
		text += "; if it is not loading a model or thinking, check the base URL"
	}
	c.onWarning(text)
}
