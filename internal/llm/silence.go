package llm

import (
	"fmt"
	"time"
)

const (
	// silenceNotice is how long a server may send no part of a reply before the user is told.
	silenceNotice = 5 * time.Second
	// noticeGap keeps a slow model, or many calls at once, from filling the terminal.
	noticeGap = 30 * time.Second
)

// watchSilence tells the user of a long wait, until stop is called. heard marks a sign of life.
func (c *Client) watchSilence() (heard, stop func()) {
	signs, done := make(chan struct{}, 1), make(chan struct{})
	go func() {
		ticker := time.NewTicker(c.noticeAfter)
		defer ticker.Stop()
		for silent := time.Duration(0); ; {
			select {
			case <-done:
				return
			case <-signs:
				silent = 0
				ticker.Reset(c.noticeAfter)
			case <-ticker.C:
				silent += c.noticeAfter
				c.noteSilence(silent)
			}
		}
	}()
	heard = func() {
		select {
		case signs <- struct{}{}:
		default:
		}
	}
	return heard, func() { close(done) }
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
