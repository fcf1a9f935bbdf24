package cli

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"userbench/env"
	"userbench/internal/judge"
	"userbench/internal/llm"
	"userbench/internal/runner"
	"userbench/internal/txt"
	"userbench/transcripts"
)

const (
	auditConcurrency    = 4
	maxAuditConcurrency = 64
)

func auditCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit FILE",
		Short: "Measure a simulated user's judge on labelled messages",
		Long: `Measure a simulated user's judge on labelled questions and searches, and show its confusions.

FILE is JSON Lines, one labelled message a line. Rows that the judge gets wrong still exit 0.
With --judge, rows may also be people's preferences between two episodes, which measure that model,
or reference replies, which it compares with the simulated user's.`,
		Args:              needs("one file of labelled messages", 1, 1),
		ValidArgsFunction: files("jsonl"),
	}
	a.userFlags(cmd)
	a.judgeFlags(cmd)
	format := formatFlag(cmd, "table", "json")
	concurrency := cmd.Flags().Int("concurrency", auditConcurrency, "judge up to `N` rows at once")
	completeFlag(cmd, "concurrency", words())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.audit(cmd.Context(), args[0], *format, *concurrency)
	}
	return cmd
}

func (a *app) audit(ctx context.Context, path, format string, concurrency int) error {
	if err := checkConcurrency(concurrency); err != nil {
		return err
	}
	d, err := a.setup()
	if err != nil {
		return err
	}
	user, err := d.User(d.Config.User.Name)
	if err != nil {
		return err
	}
	rows, err := judge.ReadRows(path)
	if err != nil {
		return err
	}
	rows, forJudge := judge.SplitRows(rows)
	var arbiter *judge.Model
	if len(forJudge) > 0 {
		if arbiter, err = d.Judge(); err != nil {
			return fmt.Errorf("%s:%d: a %s row: %w", path, forJudge[0].Line, forJudge[0].Kind, err)
		}
	}
	metered, tokens := llm.StartMeter(ctx)
	result, err := judge.Audit(metered, user.User, rows, concurrency)
	var judged judge.Judged
	if err == nil && arbiter != nil {
		judged, err = judge.AuditWithModel(metered, a.travellerFor(user), arbiter, forJudge, concurrency)
	}
	usage := tokens.Total()
	if err != nil {
		if usage := usage.Plus(judged.Usage); usage != nil {
			a.warn("used before the audit stopped: " + callsAndTokens(usage))
		}
		return failed(err)
	}
	if format == "json" {
		return failed(txt.WriteJSON(a.stdout, struct {
			judge.AuditResult
			judge.Judged
			User  transcripts.Actor  `json:"user"`
			Usage *transcripts.Usage `json:"usage,omitempty"`
		}{result, judged, user.Actor, usage}))
	}
	var page strings.Builder // which no write fails on
	if len(rows) > 0 {
		_ = result.WriteTable(&page)
	}
	if usage != nil {
		role := "Judged by"
		if len(rows) == 0 {
			role = "Replies by"
		}
		fmt.Fprintf(&page, "\n%s %s (prompts %s, %s)\nUsed %s\n", role, txt.Line(user.Actor.Name), user.Actor.Version, user.Actor.Setup, callsAndTokens(usage))
	}
	if arbiter != nil {
		page.WriteString("\n")
		_ = judged.WriteTable(&page)
	}
	if judged.Usage != nil {
		fmt.Fprintf(&page, "The judge used %s\n", callsAndTokens(judged.Usage))
	}
	_, err = fmt.Fprint(a.stdout, strings.TrimLeft(page.String(), "\n"))
	return failed(err)
}

func checkConcurrency(concurrency int) error {
	if concurrency < 1 || concurrency > maxAuditConcurrency {
		return fmt.Errorf("--concurrency is %d; set it between 1 and %d", concurrency, maxAuditConcurrency)
	}
	return nil
}

// travellerFor gives the user a row's persona, if it can take one.
func (a *app) travellerFor(user runner.User) judge.Traveller {
	var warned sync.Once
	return func(p *transcripts.Persona) (env.User, error) {
		if p != nil && user.With == nil {
			warned.Do(func() { a.warn("the offline traveller takes no persona, so it gives its usual replies") })
			p = nil
		}
		speaker, err := user.Under(transcripts.Modes{Persona: p})
		return speaker.User, err
	}
}

func callsAndTokens(usage *transcripts.Usage) string {
	return txt.Count(usage.Calls, "call") + ", " + usage.Words()
}
