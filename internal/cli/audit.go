package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"userbench/internal/audit"
	"userbench/internal/english"
	"userbench/internal/meter"
	"userbench/internal/safetext"
	"userbench/transcripts"
)

func init() { register(auditCommand) }

const (
	auditConcurrency    = 4
	maxAuditConcurrency = 64
)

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
	concurrency := cmd.Flags().Int("concurrency", auditConcurrency, "judge up to `N` rows at once")
	completeFlag(cmd, "concurrency", words())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.audit(cmd.Context(), args[0], *format, *concurrency)
	}
	return cmd
}

func (a *app) audit(ctx context.Context, path, format string, concurrency int) error {
	if concurrency < 1 || concurrency > maxAuditConcurrency {
		return fmt.Errorf("--concurrency is %d; set it between 1 and %d", concurrency, maxAuditConcurrency)
	}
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
	metered, tokens := meter.Start(ctx)
	result, err := audit.Run(metered, user.User, rows, concurrency)
	usage := tokens.Total()
	if err != nil {
		if usage != nil {
			a.warn("used before the audit stopped: " + callsAndTokens(usage))
		}
		return failed(err)
	}
	if format == "json" {
		return failed(safetext.WriteJSON(a.stdout, struct {
			audit.Result
			User  transcripts.Actor  `json:"user"`
			Usage *transcripts.Usage `json:"usage,omitempty"`
		}{result, user.Actor, usage}))
	}
	if err := result.WriteTable(a.stdout); err != nil || usage == nil {
		return failed(err)
	}
	_, err = fmt.Fprintf(a.stdout, "\nJudged by %s (prompts %s, %s)\nUsed %s\n", safetext.Line(user.Actor.Name), user.Actor.Version, user.Actor.Setup, callsAndTokens(usage))
	return failed(err)
}

func callsAndTokens(usage *transcripts.Usage) string {
	return english.Count(usage.Calls, "call") + ", " + english.Usage(usage)
}
