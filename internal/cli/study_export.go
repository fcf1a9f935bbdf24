package cli

import (
	"github.com/spf13/cobra"

	"userbench/internal/study"
	"userbench/internal/txt"
)

func studyExportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write the pseudonymous transcripts, CSV tables and a methods summary",
		Long: `Write the pseudonymous transcripts, CSV tables for people and episodes, and a methods summary.

Completion codes, reasons, notes and clock times are left out, unless --identifying is given.
Running it again brings the export up to date, but for any file that you edited or deleted.`,
		Example: `  userbench study export pilot
  userbench study export pilot --out release`,
	}
	out := textFlag(cmd, "out", "write to this `FOLDER` (default: export, inside the study)", folders)
	identifying := cmd.Flags().Bool("identifying", false, "include completion codes, reasons, notes and clock times")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.study(args[0])
		if err != nil {
			return err
		}
		done, err := s.Export(cmd.Context(), study.ExportOptions{Out: *out, Identifying: *identifying})
		if err != nil {
			return studyError(err)
		}
		for _, file := range done.Status.Damaged {
			a.warn("damaged, and left out: " + file.Problem)
		}
		for _, path := range done.Kept {
			a.warn("left as it is, since you may have edited or deleted it: " + path)
		}
		if len(done.Kept) > 0 {
			a.warn("what was left may be out of date or identify people; for a whole export, name a new folder with --out")
		}
		a.say("Exported %s and %s to %s.", txt.Count(len(done.Status.Participants), "participant"),
			txt.Count(done.Status.Episodes.Finished, "finished episode"), done.Folder)
		if *identifying {
			a.say("It holds completion codes, reasons, notes and clock times, which can identify people.")
		}
		a.say("Read its README.md before you publish it.")
		return nil
	}
	return cmd
}
