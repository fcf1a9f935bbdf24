package cli

import (
	"github.com/spf13/cobra"

	"userbench/internal/study"
	"userbench/internal/txt"
)

func studyPlanCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan DIR",
		Short: "Say how many people a margin or a difference needs",
		Long: `Say how many people a margin or a difference needs, by simulating the study's design.

The variances are a pilot's, or the study's own once it has data enough, or else assumed.
With neither --margin nor --difference, it gives a table of sizes. It freezes nothing.`,
		Example: `  userbench study plan pilot
  userbench study plan pilot --margin 0.08
  userbench study plan main --difference 0.15 --power 0.9 --pilot pilot`,
	}
	var options study.SizingOptions
	flags := cmd.Flags()
	flags.Float64Var(&options.Margin, "margin", 0, "the human score's 95% interval should reach `X` to either side")
	flags.Float64Var(&options.Difference, "difference", 0, "find a true difference of `X` between two conditions, or from a model")
	flags.Float64Var(&options.Power, "power", 0.8, "the `CHANCE` of finding a difference")
	pilot := textFlag(cmd, "pilot", "take the variances from the study, export or transcripts at `PATH`", folders)
	format := formatFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Each test is worded so that NaN fails it.
		isShare := func(value float64) bool { return value >= 0.001 && value <= 1 }
		switch {
		case flags.Changed("margin") && !isShare(options.Margin):
			return misuse(cmd, "--margin must be from 0.001 to 1, since scores run from 0 to 1; try 0.08")
		case flags.Changed("difference") && !isShare(options.Difference):
			return misuse(cmd, "--difference must be from 0.001 to 1, since scores run from 0 to 1; try 0.15")
		case !isShare(options.Power) || options.Power < 0.5 || options.Power > 0.999:
			return misuse(cmd, "--power must be from 0.5 to 0.999; try 0.8")
		case flags.Changed("power") && flags.Changed("margin") && !flags.Changed("difference"):
			return misuse(cmd, "--power is the chance of finding a difference, and has no effect on --margin; add --difference or leave it out")
		}
		s, err := a.study(args[0])
		if err != nil {
			return err
		}
		options.Pilot = *pilot
		sizing, err := s.Size(cmd.Context(), options)
		switch {
		case err != nil:
			return err
		case *format == "json":
			return failed(txt.WriteJSON(a.stdout, sizing))
		}
		return failed(sizing.WriteTable(a.stdout))
	}
	return cmd
}
