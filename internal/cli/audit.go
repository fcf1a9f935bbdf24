package cli

import (
	"context"

	"github.com/spf13/cobra"

	"userbench/internal/audit"
	"userbench/internal/safetext"
)

func init() { register(auditCommand) }

const auditConcurrency = 4

func auditCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit FILE",
		Short: "Measure a simulated user's judge on labelled messages",
		Long: `Measure a simulated user's judge on labelled questions and searches, and show its confusions.

FILE is JSON Lines, one labelled message a line. Rows that the judge gets wrong still exit 0.`,
		Args:              needs("one file of labelled messages", 1, 1),
		ValidArgsFunction: files("jsonl"),
	}
	a.userFlags(cmd)
	format := formatFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.audit(cmd.Context(), args[0], *format) }
	return cmd
}

func (a *app) audit(ctx context.Context, path, format string) error {
	d, err := a.desk()
	if err != nil {
		return err
	}
	user, err := d.User(d.Config.User.Name)
	if err != nil {
		return err
	}
	rows, err := audit.Read(path)
	if err != nil {
		return err
	}
	result, err := audit.Run(ctx, user.User, rows, auditConcurrency)
	if err != nil {
		return failed(err)
	}
	if format == "json" {
		return failed(safetext.WriteJSON(a.stdout, result))
	}
	return failed(result.WriteTable(a.stdout))
}
