package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"userbench/internal/play"
	"userbench/internal/report"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/view"
	"userbench/transcripts"
	"userbench/tui"
)

type watch struct {
	*app
	scenario *string
	plain    bool
}

func watchCommand(a *app) *cobra.Command {
	w := &watch{app: a}
	cmd := &cobra.Command{
		Use:   "watch [PATH]",
		Short: "Watch an agent play, or follow a transcript or a run",
		Long: `Watch an agent play, with the hidden preferences and the options' labels on show. With a PATH,
follow a transcript or a folder that another process is writing.

Without a terminal, watch tells one episode in prose, or prints a line as each one in a folder changes.`,
		Example: `  userbench watch --agent asker
  userbench watch --agent openai:gpt-4o --scenario travel33-17
  userbench watch transcripts/runs`,
		Args: needs("at most one transcript or folder", 0, 1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			s, err := a.setup()
			switch {
			case err != nil:
				return err
			case len(paths) == 0:
				return w.agent(cmd.Context(), s)
			case cmd.Flags().Changed("agent"):
				return misuse(cmd, "give either --agent or a PATH")
			}
			return w.follow(cmd.Context(), s, paths[0])
		},
	}
	a.selectionFlags(cmd)
	a.episodeFlags(cmd)
	a.agentFlags(cmd)
	a.modeFlags(cmd)
	a.settings(cmd, setting{name: "player", key: "play.player", usage: "`NAME` to record for the turns that you take", complete: words()})
	w.scenario = a.scenarioFlag(cmd)
	cmd.Flags().BoolVar(&w.plain, "plain", false, "tell the episode in prose, as for a screen reader")
	return cmd
}

func (w *watch) agent(ctx context.Context, s *setup.Setup) error {
	agent, err := s.Agent()
	if err != nil {
		return err
	}
	s.Attended = w.hasScreen() && !w.plain
	episode, err := s.Watch(*w.scenario, agent)
	if err != nil {
		return err
	}
	return w.spectate(ctx, s, agent, episode, w.plain)
}

// spectate shows an agent playing an episode, and closes it.
func (a *app) spectate(ctx context.Context, s *setup.Setup, agent runner.Agent, episode *runner.Episode, plain bool) error {
	if a.hasScreen() && !plain {
		return failed(tui.Watch(ctx, s, agent, episode))
	}
	narrator := play.NewNarrator(a.stdout, episode.Path())
	tell := func() error { return narrator.Tell(episode.Snapshot(view.Researcher)) }
	err := tell()
	if err == nil {
		err = episode.Run(ctx, agent, tell)
	}
	return failed(errors.Join(err, episode.Close()))
}

const (
	followInterval = 200 * time.Millisecond
	// settling is how long a writer may take over a header, or between two episodes of a run.
	settling = 2 * time.Second
)

// follow shows a transcript or a run that another process is writing.
func (w *watch) follow(ctx context.Context, s *setup.Setup, path string) error {
	screen := w.hasScreen() && !w.plain
	switch {
	case isFolder(path) && screen:
		return failed(tui.Browse(ctx, s, []string{path}, true))
	case isFolder(path):
		return w.followRun(ctx, path)
	}
	t, err := firstRead(ctx, s, path)
	if err != nil {
		return err
	}
	if screen {
		return failed(tui.Replay(ctx, s, path, t, true))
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
func firstRead(ctx context.Context, s *setup.Setup, path string) (*transcripts.Transcript, error) {
	for {
		t, err := look(s, path)
		if err == nil {
			return t, nil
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
