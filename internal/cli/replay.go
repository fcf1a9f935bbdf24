package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"userbench/internal/play"
	"userbench/internal/report"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/view"
	"userbench/transcripts"
	"userbench/transcripts/fixtures"
	"userbench/tui"
)

type replay struct {
	*app
	plain  bool
	filter *string
	branch int
	who    occupant
}

func replayCommand(a *app) *cobra.Command {
	r := &replay{app: a}
	cmd := &cobra.Command{
		Use:   "replay [PATH...]",
		Short: "Step through a transcript, compare two, or browse a folder",
		Long: `Step through a transcript, show two side by side, or browse folders of them.

With no PATH, replay browses your episodes and the out folder, or shows a demonstration if there are none.
Without a terminal, it prints a transcript's conversation, or a folder's list.`,
		Example: `  userbench replay transcripts/runs
  userbench replay mine.jsonl theirs.jsonl
  userbench replay episode.jsonl --branch 6 --agent asker`,
		Args:              needs("transcripts or folders", 0, -1),
		ValidArgsFunction: files("jsonl"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			branching := cmd.Flags().Changed("branch")
			open := a.setup
			if branching && !cmd.Flags().Changed("agent") {
				open = func() (*setup.Setup, error) { return a.setupFor(r.who, false) }
			}
			s, err := open()
			switch {
			case err != nil:
				return err
			case !branching:
				return r.show(cmd.Context(), s, paths)
			case len(paths) != 1:
				return misuse(cmd, "--branch needs one transcript")
			}
			return r.branchOff(cmd.Context(), s, paths[0], cmd.Flags().Changed("agent"))
		},
	}
	a.outFlag(cmd)
	a.agentFlags(cmd)
	a.personFlags(cmd)
	r.who.flags(cmd)
	r.filter = textFlag(cmd, "filter", "print only the transcripts that pass this `FILTER`, such as 'gpt-4o score<0.5'", words())
	cmd.Flags().BoolVar(&r.plain, "plain", false, "print the conversation, or the list, as text")
	cmd.Flags().IntVar(&r.branch, "branch", 0, "start a new episode after this `TURN`, for you or for --agent")
	return cmd
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (r *replay) show(ctx context.Context, s *setup.Setup, paths []string) error {
	screen := r.hasScreen() && !r.plain && *r.filter == ""
	s.Attended = screen
	if len(paths) == 0 {
		return r.showStored(ctx, s, screen)
	}
	if len(paths) > 2 || slices.ContainsFunc(paths, isFolder) || *r.filter != "" {
		if screen {
			return failed(tui.Browse(ctx, s, paths, false))
		}
		return r.list(paths)
	}
	logs, err := s.ReadAndMarkSeen(paths...)
	switch {
	case err != nil:
		return err
	case screen && len(logs) == 2:
		return failed(tui.Compare(ctx, s, paths, logs))
	case screen:
		return failed(tui.Replay(ctx, s, paths[0], logs[0], false))
	}
	for i, t := range logs {
		if i > 0 {
			r.say("")
		}
		if err := r.tell(paths[i], t); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) showStored(ctx context.Context, s *setup.Setup, screen bool) error {
	switch paths := s.StoredPaths(); {
	case len(paths) == 0:
		return r.demonstrate(ctx, s, screen)
	case screen:
		return failed(tui.BrowseStored(ctx, s, paths))
	default:
		return r.list(paths)
	}
}

func (r *replay) demonstrate(ctx context.Context, s *setup.Setup, screen bool) error {
	demo, err := transcripts.Parse("the demonstration", fixtures.Demo)
	if err != nil {
		return err
	}
	s.MarkSeen(demo.Scenario)
	if screen {
		return failed(tui.Replay(ctx, s, "", demo, false))
	}
	r.warn(s.Config.Out + " has no transcripts yet, so this is a demonstration")
	return r.tell("", demo)
}

func (r *replay) tell(path string, t *transcripts.Transcript) error {
	if err := t.Verify(); err != nil {
		r.warn(fmt.Sprintf("%s does not verify: %v", path, err))
	}
	if err := play.NewNarrator(r.stdout, path).Tell(view.Of(t, view.Researcher)); err != nil {
		return failed(err)
	}
	if t.Status() != transcripts.Finished {
		r.say("\nThe episode is %s.", t.Status())
	}
	return nil
}

func (r *replay) list(paths []string) error {
	filter, err := report.ParseEntryFilter(*r.filter)
	if err != nil {
		return fmt.Errorf("--filter: %w", err)
	}
	scanner := report.NewScanner(paths...)
	if err := scanner.Rescan(); err != nil {
		return err
	}
	if scanner.Waiting() == 0 {
		return noTranscripts(paths)
	}
	var entries []*report.Entry
	for _, entry := range scanner.Next(scanner.Waiting()) {
		if filter.Matches(&entry) {
			entries = append(entries, &entry)
		}
	}
	report.SortEntries(entries, "date", false)
	r.say("player\tscenario\tscore\tstatus\tturns\tdate\tpath\tremark")
	for _, entry := range entries {
		r.sayEntry(entry)
	}
	return nil
}

func (a *app) sayEntry(e *report.Entry) {
	a.say("%s\t%s\t%s\t%s\t%d\t%s\t%s\t%s", e.Player, e.Scenario, e.ScoreText(), e.Status, e.Turns, e.Date(), e.Path, e.Remark)
}

func (r *replay) branchOff(ctx context.Context, s *setup.Setup, path string, forAgent bool) error {
	t, err := look(s, path)
	if err != nil {
		return err
	}
	var agent runner.Agent
	if forAgent {
		if agent, err = s.Agent(); err != nil {
			return err
		}
	}
	s.Attended = isTerminal(r.stdin)
	if forAgent {
		s.Attended = r.hasScreen() && !r.plain
	}
	episode, err := s.Branch(t, r.branch, agent)
	if err != nil {
		return err
	}
	if forAgent {
		return r.spectate(ctx, s, agent, episode, r.plain)
	}
	if r.hasScreen() && !r.plain && !s.Script {
		return failed(tui.Sit(ctx, s, setup.Sitting{Episode: episode}))
	}
	return r.playLines(ctx, s, setup.Sitting{Episode: episode}, "plain")
}
