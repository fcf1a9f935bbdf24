package cli

import (
	"github.com/spf13/cobra"

	"userbench/internal/training"
)

func trainingCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export PATH... --as sft|dpo",
		Short: "Write episodes as training data for TRL",
		Long: `Write episodes as JSON Lines in TRL's conversational format, with the messages that eval sends a model.

sft has a row for each episode. dpo pairs an attempt with a worse one at the same scenario, from
the messages that they share. Only finished episodes that a report counts are taken, and a study's
only if its consent allows training. What is left out is counted on stderr. The scenarios that are
written count as seen on this computer.`,
		Example: `  userbench eval --split train --agent asker --out runs
  userbench export runs --as sft --min-score 0.8 > sft.jsonl
  userbench eval --split train --agent cheapest --out runs
  userbench export runs --as dpo > dpo.jsonl`,
		Args:              needs("a transcript or a folder", 1, -1),
		ValidArgsFunction: files("jsonl"),
	}
	as := &format{choices: []string{training.SFT, training.DPO}}
	split := &format{chosen: "train", choices: []string{"train", "test", training.AllSplits}}
	cmd.Flags().Var(as, "as", "the `KIND` of training: sft or dpo")
	cmd.Flags().Var(split, "split", "take the episodes of this `SPLIT`: train, test or all")
	completeFlag(cmd, "as", words(as.choices...))
	completeFlag(cmd, "split", words(split.choices...))
	minScore := cmd.Flags().Float64("min-score", 0, "the least `SCORE`, from 0 to 1, of an episode or of a pair's chosen side")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if as.chosen == "" {
			return misuse(cmd, "export needs --as sft or --as dpo")
		}
		if inRange := *minScore >= 0 && *minScore <= 1; !inRange {
			return misuse(cmd, "--min-score is %v, but scores run from 0 to 1", *minScore)
		}
		episodes, _, err := a.loadEpisodes(cmd.Context(), paths)
		if err != nil {
			return err
		}
		options := training.Options{As: as.chosen, Split: split.chosen, MinScore: *minScore}
		plan, err := training.NewPlan(cmd.Context(), episodes, options)
		if err != nil {
			return err
		}
		for _, note := range plan.Notes() {
			a.warn(note)
		}
		if err := plan.Empty(); err != nil {
			return err
		}
		// The rows hold cues, and the replies to picks.
		if err := plan.Write(cmd.Context(), a.stdout, a.bareSetup().MarkSeen); err != nil {
			return failed(err)
		}
		a.warn("wrote " + plan.Size())
		return nil
	}
	return cmd
}
