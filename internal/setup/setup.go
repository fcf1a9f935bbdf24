// Package setup merges the settings, and is the one place that starts an episode from them.
package setup

import (
	"sync"
	"sync/atomic"

	"userbench/internal/report"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Setup is safe for concurrent use.
type Setup struct {
	Config *Config
	// Suite opens the configured scenarios on first use, since resuming and replaying need none.
	Suite func() (*scenarios.Suite, error)
	// Script says that a program has the person's seat, so that its episodes stay out of human baselines.
	Script bool
	// StateDir is where the scenarios met on this computer are remembered, or empty for nowhere.
	StateDir string
	// OwnDir is a person's folder of episodes, whichever folder they work in. It is empty if they named an out folder.
	OwnDir string
	// Attended says that a person is at the terminal, so that new episodes go to OwnDir. Programs look in the out folder.
	Attended bool
	// Cache is where reports keep what they have read, or empty for nowhere.
	Cache report.Cache
	// Warn hears what a model's client had to change or put up with. It may be nil, and is called
	// from any goroutine, so use Divert to change it.
	Warn func(string)

	list     seenList
	diverted atomic.Pointer[func(string)]
	// users holds a func() (runner.User, error) for each name, so that episodes share a client.
	users sync.Map
	// personas does the same for each persona file.
	personas sync.Map
}

// New opens no file until something needs one.
func New(c *Config) *Setup {
	return &Setup{Config: c, Suite: sync.OnceValues(c.openSuite)}
}

func (s *Setup) playerKind() transcripts.Kind {
	if s.Script {
		return transcripts.Script
	}
	return transcripts.Human
}

// Divert sends warnings elsewhere, even those of calls that are under way, until restore is called.
// restore returns the usual place for them.
func (s *Setup) Divert(to func(string)) (restore func() func(string)) {
	s.diverted.Store(&to)
	return func() func(string) {
		s.diverted.Store(nil)
		return s.warn
	}
}

func (s *Setup) warn(text string) {
	if to := s.diverted.Load(); to != nil {
		(*to)(text)
		return
	}
	if s.Warn != nil {
		s.Warn(text)
	}
}

// once makes the value for a key the first time it is asked for, however many goroutines ask.
func once[T any](cache *sync.Map, key any, create func() (T, error)) (T, error) {
	get, _ := cache.LoadOrStore(key, sync.OnceValues(create))
	return get.(func() (T, error))()
}
