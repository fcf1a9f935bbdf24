package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"userbench/internal/lineplay"
	"userbench/internal/view"
	"userbench/tui"
)

func init() { register(watchCommand) }

type watch struct {
	*app
	scenario *string
	plain    bool
}

func watchCommand(a *app) *cobra.Command {
	w := &watch{app: a}
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Watch an agent play",
		Long: `Watch an agent play, with the hidden preferences and the options' labels on show.

Without a terminal, watch plays one episode and tells it in prose.`,
		Example: `  userbench watch --agent asker
  userbench watch --agent openai:gpt-4o --scenario travel33-17`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return w.agent(cmd.Context()) },
	}
	a.selectionFlags(cmd)
	a.episodeFlags(cmd)
	a.agentFlags(cmd)
	a.settings(cmd, setting{name: "player", key: "play.player", usage: "`NAME` to record for the turns that you take", complete: words()})
	w.scenario = a.scenarioFlag(cmd)
	cmd.Flags().BoolVar(&w.plain, "plain", false, "tell the episode in prose, as for a screen reader")
	return cmd
}

func (w *watch) agent(ctx context.Context) error {
	d, err := w.desk()
	if err != nil {
		return err
	}
	agent, err := d.Agent()
	if err != nil {
		return err
	}
	episode, err := d.Watch(*w.scenario, agent)
	if err != nil {
		return err
	}
	if w.hasScreen() && !w.plain {
		return failed(tui.Watch(ctx, d, agent, episode))
	}
	narrator := lineplay.NewNarrator(w.stdout, episode.Path())
	tell := func() error { return narrator.Tell(episode.Snapshot(view.Researcher)) }
	if err = tell(); err == nil {
		err = episode.Run(ctx, agent, tell)
	}
	return failed(errors.Join(err, episode.Close()))
}
