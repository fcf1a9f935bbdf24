package tui

import (
	"slices"
	"sync"
	"time"
)

// warnings keeps what would go to stderr from tearing the screen. Each shows for a while on the
// bottom line, and all are printed when the screen closes.
type warnings struct {
	mu     sync.Mutex
	all    []string
	latest time.Time
}

func (w *warnings) add(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// A warning that comes again moves to the end, so that it shows again and is printed once.
	w.all = slices.DeleteFunc(w.all, func(earlier string) bool { return earlier == text })
	w.all, w.latest = append(w.all, text), time.Now()
}

// current is empty once the latest warning has had its time.
func (w *warnings) current() string {
	const shownFor = 8 * time.Second
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.latest) > shownFor {
		return ""
	}
	return w.all[len(w.all)-1]
}

func (w *warnings) each(print func(string)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, text := range w.all {
		print(text)
	}
}
