package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"userbench/env"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/transcripts"
)

func verifyCommand(a *app) *cobra.Command {
	var rejudge, finished bool
	cmd := &cobra.Command{
		Use:   "verify PATH...",
		Short: "Run transcripts through the rules again",
		Long: `Run transcripts through the rules again, and name the first turn of each that differs.

A PATH is a transcript, or a folder that is searched for *.jsonl at any depth. No data, key or
network is needed. --rejudge also asks the simulated user again, and lists the verdicts that changed.`,
		Args:              needs("a transcript or a folder", 1, -1),
		ValidArgsFunction: files("jsonl"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if !rejudge {
				return a.verify(cmd.Context(), paths, nil, finished)
			}
			s, err := a.setup()
			if err != nil {
				return err
			}
			user, err := s.User(s.Config.User.Name)
			if err != nil {
				return err
			}
			return a.verify(cmd.Context(), paths, user, finished)
		},
	}
	a.userFlags(cmd)
	cmd.Flags().BoolVar(&rejudge, "rejudge", false, "ask --user for each verdict again, and count a change as a fault")
	cmd.Flags().BoolVar(&finished, "finished", false, "count an unfinished episode as a fault, as for a test fixture")
	return cmd
}

func noTranscripts(paths []string) error {
	return fmt.Errorf("there are no transcripts (*.jsonl) in %s; name the folder that was given to --out", strings.Join(paths, " or "))
}

// verify asks user for the verdicts again, unless it is nil.
func (a *app) verify(ctx context.Context, paths []string, user env.User, finished bool) error {
	found, err := transcripts.Find(paths...)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return noTranscripts(paths)
	}
	s := a.bareSetup()
	var faults int
	var misnamed []error
	for _, path := range found {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		summary, err := a.verifyFile(ctx, s, path, user, finished)
		named := slices.ContainsFunc(paths, func(given string) bool { return filepath.Clean(given) == path })
		switch {
		case err == nil:
			a.say("ok    %s: %s", path, summary)
		case errors.As(err, new(failure)):
			return err
		// Inside a folder, such a file may be a transcript that has lost its header.
		case named && errors.Is(err, transcripts.ErrNotTranscript):
			misnamed = append(misnamed, err)
		default:
			faults++
			a.say("FAULT %s", err)
		}
	}
	if faults > 0 {
		return failed(errors.Join(append(misnamed, fmt.Errorf("%d of %s did not verify", faults, txt.Count(len(found), "transcript")))...))
	}
	if len(misnamed) == 0 {
		a.say("%s verified.", txt.Count(len(found), "transcript"))
	}
	return errors.Join(misnamed...)
}

func (a *app) verifyFile(ctx context.Context, s *setup.Setup, path string, user env.User, finished bool) (string, error) {
	t, err := transcripts.Read(path)
	if err != nil {
		return "", err
	}
	judgements, err := t.Judgements()
	if err != nil {
		// The fault may say what the rules make of a pick or a question.
		s.MarkSeen(t.Scenario)
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if user != nil {
		if err := a.rejudge(ctx, s, path, t, judgements, user); err != nil {
			return "", err
		}
	}
	summary := fmt.Sprintf("%s, %s", txt.Count(len(t.Turns), "turn"), t.Status())
	if t.Status() == transcripts.Finished {
		summary += fmt.Sprintf(", score %.3f", t.Score())
	} else if finished {
		return "", fmt.Errorf("%s: it has %s, and is not finished; restore it, or leave out --finished", path, txt.Count(len(t.Turns), "turn"))
	}
	if t.Torn {
		summary += "; its last line is torn, and was left out"
	}
	return summary, nil
}

func (a *app) rejudge(ctx context.Context, s *setup.Setup, path string, t *transcripts.Transcript, judgements []transcripts.Judgement, user env.User) error {
	spell := func(v env.Verdict) string { return fmt.Sprint(v.Outcome, " ", v.Aspect, " ", v.Preference) }
	changes := 0
	for _, j := range judgements {
		verdict, changed, err := j.Again(ctx, user)
		if err != nil {
			return failed(fmt.Errorf("%s: turn %d could not be judged again: %w", path, j.Turn, err))
		}
		if changed {
			changes++
			s.MarkSeen(t.Scenario)
			a.say("      %s: turn %d was %s, and is now %s: %.200s", path, j.Turn, spell(j.Verdict), spell(verdict), t.Turns[j.Turn-1].Content)
		}
	}
	if changes > 0 {
		return fmt.Errorf("%s: %d of %s changed", path, changes, txt.Count(len(judgements), "verdict"))
	}
	return nil
}
