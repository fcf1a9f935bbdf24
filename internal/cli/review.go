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
	"userbench/scenarios"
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
	name := func(c judge.MarkChoice) string { return cmp.Or(c.Preference, c.Want, "none") }
	i := slices.IndexFunc(choices, func(c judge.MarkChoice) bool { return strings.EqualFold(name(c), verdict) })
	if i < 0 {
		var offered strings.Builder
		for _, choice := range choices {
			fmt.Fprintf(&offered, "\n  %s (%s)", name(choice), choice.Means)
		}
		return fmt.Errorf("%q is not a verdict for turn %d; use one of:%s", verdict, turn, &offered)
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
	s := a.bareSetup()
	var all []judge.Row
	for _, path := range found {
		if _, err := os.Stat(judge.ReviewPath(path)); err != nil {
			continue
		}
		t, err := look(s, path)
		if err != nil {
			return err
		}
		marks, err := judge.LoadReview(path, t)
		if err != nil {
			return err
		}
		if len(marks.Marks) == 0 {
			continue
		}
		rows, err := marks.Rows(t, rest)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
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
func look(s *setup.Setup, path string) (*transcripts.Transcript, error) {
	logs, err := s.ReadAndMarkSeen(path)
	if err != nil {
		return nil, err
	}
	return logs[0], nil
}

func preferCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prefer LEFT RIGHT CHOICE",
		Short: "Say which of two episodes served the traveller better, as in the side-by-side replay",
		Long: `Say which of two episodes served the traveller better, as in the side-by-side replay.

CHOICE is left, right or neither, or clear to take back what you said. The transcripts never change.`,
		Args:              needs("two transcripts, and left, right, neither or clear", 3, 3),
		ValidArgsFunction: files("jsonl"),
		RunE:              func(_ *cobra.Command, args []string) error { return a.prefer(args[:2], args[2]) },
	}
	a.settings(cmd, setting{name: "player", key: "play.player", usage: "record the preference under this `NAME`", complete: words()})
	return cmd
}

func (a *app) prefer(paths []string, word string) error {
	word = strings.ToLower(strings.TrimSpace(word))
	choice, known := map[string]judge.Choice{"left": judge.A, "right": judge.B, "neither": judge.Neither, "clear": ""}[word]
	if !known {
		return fmt.Errorf("%.60q is not a choice; use left, right, neither or clear", word)
	}
	s, err := a.setup()
	if err != nil {
		return err
	}
	var sides [2]judge.Side
	for i, path := range paths {
		sides[i].Path = path
		if sides[i].Transcript, err = transcripts.Read(path); err != nil {
			return err
		}
	}
	ballot, err := judge.NewBallot(s.Config.Play.Player, sides[0], sides[1])
	if err != nil {
		return fmt.Errorf("%s and %s: %w", paths[0], paths[1], err)
	}
	if err := ballot.Put(choice); err != nil {
		return failed(err)
	}
	if choice == "" {
		a.say("%s now has no preference on this pair.", s.Config.Play.Player)
	} else {
		a.say("%s prefers: %s. Saved in %s.", s.Config.Play.Player, word, ballot.Path())
	}
	return nil
}

// exportPreferences stops at a damaged label, since a file of labels with some missing would mislead.
func (a *app) exportPreferences(paths []string) error {
	found, err := transcripts.Find(paths...)
	if err != nil {
		return err
	}
	records, faults := judge.LoadRecords(found)
	if len(faults) > 0 {
		return faults[0].Err
	}
	var labels []*judge.Record
	scenarioOf := map[string]*scenarios.Scenario{}
	conversations := map[string]*judge.Conversation{}
	for _, record := range records {
		if record.Judge.Kind == transcripts.Human {
			labels, conversations[record.A], conversations[record.B] = append(labels, record), nil, nil
		}
	}
	for i := 0; i < len(found) && len(labels) > 0; i++ {
		t, err := transcripts.Read(found[i])
		if err != nil {
			a.warn("skipped " + err.Error())
		} else if _, wanted := conversations[t.ID]; wanted && t.Status() == transcripts.Finished {
			conversations[t.ID], scenarioOf[t.ID] = new(judge.ConversationOf(t)), t.Scenario
		}
	}
	s, written := a.bareSetup(), 0
	for _, label := range labels {
		row := judge.PairRow{Kind: judge.PairKind, Scenario: label.Scenario, A: conversations[label.A], B: conversations[label.B], Want: label.Prefers}
		if row.A == nil || row.B == nil {
			continue
		}
		s.MarkSeen(scenarioOf[label.A])
		if label.Persona != nil {
			row.Persona = judge.FacetsOf(label.Persona)
		}
		if err := txt.WriteJSON(a.stdout, row); err != nil {
			return failed(err)
		}
		written++
	}
	switch {
	case written == 0:
		return fmt.Errorf("nobody has said which they prefer of two episodes in %s; use replay FILE FILE, or review prefer", strings.Join(paths, " or "))
	case written < len(labels):
		a.warn(fmt.Sprintf("left out %d of %d preferences, whose episodes are not both in these paths", len(labels)-written, len(labels)))
	}
	return nil
}
