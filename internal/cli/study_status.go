package cli

import (
	"github.com/spf13/cobra"

	"userbench/internal/txt"
)

func studyStatusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status DIR",
		Short: "Show completion, coverage, time and the score so far",
		Long: `Show completion, coverage, time, completion codes, and the score so far with and without
the exclusion rules. It can be run while people play.`,
		Example: `  userbench study status pilot
  userbench study status pilot --format json`,
	}
	format := formatFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.study(args[0])
		if err != nil {
			return err
		}
		status, err := s.Status(cmd.Context())
		switch {
		case err != nil:
			return err
		case *format == "json":
			return failed(txt.WriteJSON(a.stdout, status))
		}
		return failed(status.WriteTable(a.stdout))
	}
	return cmd
}
