package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/judge"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/transcripts"
)

func reviewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "review", Short: "Correct a simulated user's verdicts or choose between episodes, and export that for audit"}
	var rest, pairs bool
	export := &cobra.Command{
		Use:               "export PATH...",
		Short:             "Print the reviewed turns as rows for audit",
		Example:           "  userbench review export --all transcripts/runs > ours.jsonl && userbench audit ours.jsonl",
		Args:              needs("a transcript or a folder", 1, -1),
		ValidArgsFunction: files("jsonl"),
		RunE: func(_ *cobra.Command, paths []string) error {
			if pairs {
				return a.exportPreferences(paths)
			}
			return a.exportReviews(paths, rest)
		},
	}
	export.Flags().BoolVar(&rest, "all", false, "also export the unmarked turns of each reviewed transcript, as rightly judged")
	export.Flags().BoolVar(&pairs, "pairs", false, "export people's preferences between episodes instead, for audit --judge")
	export.MarkFlagsMutuallyExclusive("all", "pairs")
	cmd.AddCommand(export, preferCommand(a), &cobra.Command{
		Use:   "mark FILE TURN VERDICT",
		Short: "Say what a turn's verdict should have been, as m does in replay",
		Long: `Say what a turn's verdict should have been, as m does in replay.

VERDICT is miss, vague, chat or a preference's id for a question, an aspect or invalid for a
search, or none to remove the mark. The transcript itself never changes.`,
		Args:              needs("a transcript, a turn and a verdict", 3, 3),
		ValidArgsFunction: files("jsonl"),
		RunE:              func(_ *cobra.Command, args []string) error { return a.markVerdict(args[0], args[1], args[2]) },
	})
	return cmd
}

func (a *app) markVerdict(path, turnText, verdict string) error {
	turn, err := strconv.Atoi(turnText)
	if err != nil {
		return fmt.Errorf("%q is not a turn; give its number, from 1", turnText)
	}
	t, err := look(a.bareSetup(), path)
	if err != nil {
		return err
	}
	choices, err := judge.MarkChoices(t, turn)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	choices = append(choices, judge.MarkChoice{Mark: judge.Mark{Turn: turn}, Means: "no mark"})
	var offered []string
	name := func(c judge.MarkChoice) string { return cmp.Or(c.Preference, c.Want, "none") }
	for _, choice := range choices {
		offered = append(offered, fmt.Sprintf("\n  %s (%s)", name(choice), choice.Means))
	}
	i := slices.IndexFunc(choices, func(c judge.MarkChoice) bool { return strings.EqualFold(name(c), verdict) })
	if i < 0 {
		return fmt.Errorf("%q is not a verdict for turn %d; use one of:%s", verdict, turn, strings.Join(offered, ""))
	}
	if _, err := judge.SaveMark(path, t, choices[i].Mark); err != nil {
		return failed(err)
	}
	a.say("Turn %d: %s. Saved in %s.", turn, choices[i].Means, judge.ReviewPath(path))
	return nil
}

func (a *app) exportReviews(paths []string, rest bool) error {
	found, err := transcripts.Find(paths...)
	if err != nil {
		return err
	}
	d := a.bareSetup()
	var all []judge.Row
	for _, path := range found {
		if _, err := os.Stat(judge.ReviewPath(path)); err != nil {
			continue
		}
		rows, err := reviewedRows(d, path, rest)
		if err != nil {
			return err
		}
		all = append(all, rows...)
	}
	if len(all) == 0 {
		return fmt.Errorf("no turn in %s has been reviewed; press m in replay, or use review mark", strings.Join(paths, " or "))
	}
	for _, row := range all {
		if err := txt.WriteJSON(a.stdout, row); err != nil {
			return failed(err)
		}
	}
	return nil
}

// look reads a transcript whose hidden preferences may be printed, which spoils its scenario.
func look(d *setup.Setup, path string) (*transcripts.Transcript, error) {
	logs, err := d.ReadAndMarkSeen(path)
	if err != nil {
		return nil, err
	}
	return logs[0], nil
}

func reviewedRows(d *setup.Setup, path string, rest bool) ([]judge.Row, error) {
	t, err := look(d, path)
	if err != nil {
		return nil, err
	}
	marks, err := judge.LoadReview(path, t)
	if err != nil || len(marks.Marks) == 0 {
		return nil, err
	}
	rows, err := marks.Rows(t, rest)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}
