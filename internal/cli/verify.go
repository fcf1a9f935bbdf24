package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/english"
	"userbench/transcripts"
)

func init() { register(verifyCommand) }

func verifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "verify PATH...",
		Short: "Run transcripts through the rules again",
		Long: `Run transcripts through the rules again, and name the first turn of each that differs.

A PATH is a transcript, or a folder that is searched for *.jsonl at any depth. No data, key or
network is needed.`,
		Args:              needs("a transcript or a folder", 1, -1),
		ValidArgsFunction: files("jsonl"),
		RunE:              func(cmd *cobra.Command, paths []string) error { return a.verify(cmd.Context(), paths) },
	}
}

func (a *app) verify(ctx context.Context, paths []string) error {
	found, err := transcripts.Find(paths...)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return fmt.Errorf("there are no transcripts (*.jsonl) in %s; name the folder that was given to --out", strings.Join(paths, " or "))
	}
	var faults int
	var misnamed []error
	for _, path := range found {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		summary, err := verifyFile(path)
		named := slices.ContainsFunc(paths, func(given string) bool { return filepath.Clean(given) == path })
		switch {
		case err == nil:
			a.say("ok    %s: %s", path, summary)
		// Inside a folder, such a file may be a transcript that has lost its header.
		case named && errors.Is(err, transcripts.ErrNotTranscript):
			misnamed = append(misnamed, err)
		default:
			faults++
			a.say("FAULT %s", err)
		}
	}
	if faults > 0 {
		return failed(errors.Join(append(misnamed, fmt.Errorf("%d of %s did not verify", faults, english.Count(len(found), "transcript")))...))
	}
	if len(misnamed) == 0 {
		a.say("%s verified.", english.Count(len(found), "transcript"))
	}
	return errors.Join(misnamed...)
}

func verifyFile(path string) (summary string, err error) {
	t, err := transcripts.Read(path)
	if err != nil {
		return "", err
	}
	if err := t.Verify(); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	summary = fmt.Sprintf("%s, %s", english.Count(len(t.Turns), "turn"), t.Status())
	if t.Status() == transcripts.Finished {
		summary += fmt.Sprintf(", score %.3f", t.Score())
	}
	if t.Torn {
		summary += "; its last line is torn, and was left out"
	}
	return summary, nil
}
