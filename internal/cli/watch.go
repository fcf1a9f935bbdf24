package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"userbench/internal/play"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/view"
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
			d, err := a.setup()
			switch {
			case err != nil:
				return err
			case len(paths) == 0:
				return w.agent(cmd.Context(), d)
			case cmd.Flags().Changed("agent"):
				return misuse(cmd, "give either --agent or a PATH")
			}
			return w.follow(cmd.Context(), d, paths[0])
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

func (w *watch) agent(ctx context.Context, d *setup.Setup) error {
	agent, err := d.Agent()
	if err != nil {
		return err
	}
	episode, err := d.Watch(*w.scenario, agent)
	if err != nil {
		return err
	}
	return w.spectate(ctx, d, agent, episode, w.plain)
}

// spectate shows an agent playing an episode, and closes it.
func (a *app) spectate(ctx context.Context, d *setup.Setup, agent runner.Agent, episode *runner.Episode, plain bool) error {
	if a.hasScreen() && !plain {
		return failed(tui.Watch(ctx, d, agent, episode))
	}
	narrator := play.NewNarrator(a.stdout, episode.Path())
	tell := func() error { return narrator.Tell(episode.Snapshot(view.Researcher)) }
	err := tell()
	if err == nil {
		err = episode.Run(ctx, agent, tell)
	}
	return failed(errors.Join(err, episode.Close()))
}
