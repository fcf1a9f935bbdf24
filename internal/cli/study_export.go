package cli

import (
	"github.com/spf13/cobra"

	"userbench/internal/english"
)

func init() { registerStudy(studyExportCommand) }

func studyExportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write the pseudonymous transcripts, CSV tables and a methods summary",
		Long: `Write the pseudonymous transcripts, CSV tables for people and episodes, and a methods summary.

Running it again brings the export up to date. withdraw reaches only exports inside the study.`,
		Example: `  userbench study export pilot
  userbench study export pilot --out release`,
	}
	out := textFlag(cmd, "out", "write to this `FOLDER` (default: export, inside the study)", folders)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.study(args[0])
		if err != nil {
			return err
		}
		folder, status, err := s.Export(cmd.Context(), *out)
		if err != nil {
			return err
		}
		for _, file := range status.Damaged {
			a.warn("damaged, and left out of the results: " + file.Problem)
		}
		a.say("Exported %s and %s to %s.\nFree text, times and completion codes may identify people: read its README.md before you publish.",
			english.Count(len(status.Participants), "participant"), english.Count(status.Episodes.Finished, "finished episode"), folder)
		return nil
	}
	return cmd
}
