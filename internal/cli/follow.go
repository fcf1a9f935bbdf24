package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"userbench/internal/play"
	"userbench/internal/report"
	"userbench/internal/setup"
	"userbench/internal/view"
	"userbench/transcripts"
	"userbench/tui"
)

const (
	followInterval = 200 * time.Millisecond
	// settling is how long a writer may take over a header, or between two episodes of a run.
	settling = 2 * time.Second
)

// follow shows a transcript or a run that another process is writing.
func (w *watch) follow(ctx context.Context, d *setup.Setup, path string) error {
	screen := w.hasScreen() && !w.plain
	switch {
	case isFolder(path) && screen:
		return failed(tui.Browse(ctx, d, []string{path}, true))
	case isFolder(path):
		return w.followRun(ctx, path)
	}
	t, err := firstRead(ctx, d, path)
	if err != nil {
		return err
	}
	if screen {
		return failed(tui.Replay(ctx, d, path, t, true))
	}
	for narrator := play.NewNarrator(w.stdout, path); ; {
		if err := narrator.Tell(view.Of(t, view.Researcher)); err != nil || t.Status() == transcripts.Finished {
			return failed(err)
		}
		if !pause(ctx) {
			return nil
		}
		if t, err = transcripts.Read(path); err != nil {
			return failed(err)
		}
	}
}

// firstRead waits for the header of a file that has only just been made.
func firstRead(ctx context.Context, d *setup.Setup, path string) (*transcripts.Transcript, error) {
	for {
		logs, err := d.ReadAndMarkSeen(path)
		if err == nil {
			return logs[0], nil
		}
		if info, statErr := os.Stat(path); statErr != nil || time.Since(info.ModTime()).Abs() > settling || !pause(ctx) {
			return nil, err
		}
	}
}

// followRun prints a line whenever an episode changes, until all have finished and no other has begun.
func (w *watch) followRun(ctx context.Context, dir string) error {
	scanner, playing, seen := report.NewScanner(dir), map[string]bool{}, false
	for changed := time.Now(); !seen || len(playing) > 0 || time.Since(changed) < settling; {
		if err := scanner.Rescan(); err != nil {
			return failed(fmt.Errorf("cannot follow the run: %w", err))
		}
		for _, entry := range scanner.Next(scanner.Waiting()) {
			w.sayEntry(&entry)
			seen, changed = true, time.Now()
			if delete(playing, entry.Path); entry.Status == string(transcripts.Unfinished) {
				playing[entry.Path] = true
			}
		}
		if w.unsaid != nil {
			return failed(w.unsaid)
		}
		if !pause(ctx) {
			break
		}
	}
	return nil
}

// pause reports false if the wait was interrupted.
func pause(ctx context.Context) bool {
	select {
	case <-time.After(followInterval):
		return true
	case <-ctx.Done():
		return false
	}
}
