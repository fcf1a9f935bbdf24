package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"userbench/internal/study"
	"userbench/internal/txt"
)

func studyLinkCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "link DIR",
		Short: "Print the link for Prolific or another recruiting site",
		Long: `Print the link for Prolific or another recruiting site. It leads to study serve --web.

The link is the same each time. --param is remembered, and so are --url and --places, until you
change their keys in study.toml. A running server follows every change at once.`,
		Example: `  userbench study link pilot --url https://study.example.org --places 40
  userbench study link pilot --param 'id=%SURVEY_CODE%'
  userbench study link pilot --worker 5f3c9a1be27d4c0012ab34cd`,
	}
	base := textFlag(cmd, "url", "the `URL` at which participants reach the server (default: recruiting.url)", words())
	places := cmd.Flags().Int("places", 0, "admit `N` workers (default: recruiting.places)")
	parameter := textFlag(cmd, "param", "another site's parameter for the worker's id, as `NAME[=PLACEHOLDER]` (default: PROLIFIC_PID)", words())
	newSecret := cmd.Flags().Bool("new-secret", false, "replace a leaked link; workers who have a place keep it")
	worker := textFlag(cmd, "worker", "print a personal link for the locked-out worker with this `ID`, and revoke their old code", words())
	cmd.RunE = a.withStudy(func(_ context.Context, s *study.Study) error {
		switch {
		case cmd.Flags().Changed("places") && *places < 1:
			return misuse(cmd, "--places must be at least 1")
		case *worker == "":
			return a.sayLink(s, study.LinkOptions{URL: *base, Places: *places, Parameter: *parameter, NewSecret: *newSecret})
		case *places != 0 || *parameter != "" || *newSecret:
			return misuse(cmd, "--worker goes with no other flag but --url")
		}
		address, err := s.PersonalLink(*worker, *base)
		if err != nil {
			return err
		}
		a.say("%s", address)
		a.warn("send this to that worker alone, through the recruiting site; their old code no longer works")
		return nil
	})
	return cmd
}

func (a *app) sayLink(s *study.Study, options study.LinkOptions) error {
	link, err := s.Link(options)
	if err != nil {
		return err
	}
	a.say("%s", link.URL)
	a.warn(fmt.Sprintf("the link has %s, with %d taken; --places changes that", txt.Count(link.Places, "place"), link.Taken))
	if link.Local {
		a.warn("it works only on this computer, with study serve --web --listen " + study.LocalAddress +
			"; give your public address with --url or recruiting.url")
	}
	if link.Placeholder != "" {
		a.warn("the site must put each worker's id in place of " + link.Placeholder + "; --param NAME=PLACEHOLDER gives its own spelling")
	}
	if s.Settings.Recruiting.FinishedURL == "" {
		a.warn("recruiting.finished_url is empty, so workers who finish get a completion code and no link back to the site")
	}
	return nil
}

func studyPaymentsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "payments DIR",
		Short: "List the workers to approve, and their bonuses",
		Long: `List the recruited workers to approve, and apart from them those who were screened out, declined
or have not finished.

A bonus is the full bonus times the worker's mean score. Flags, such as an exclusion rule that
applies, are for you to judge, and change no amount. The study does not record what you have paid.`,
		Example: `  userbench study payments pilot
  userbench study payments pilot --approved
  userbench study payments pilot --bonuses --bonus 2.50 > bonuses.csv`,
	}
	format := formatFlag(cmd, "table", "json")
	bonus := cmd.Flags().Float64("bonus", 0, "pay this `AMOUNT` for a mean score of 1 (default: recruiting.bonus)")
	bonuses := cmd.Flags().Bool("bonuses", false, "print only id,amount lines, for a bulk bonus payment")
	approved := cmd.Flags().Bool("approved", false, "print only the ids to approve, one a line")
	cmd.RunE = a.withStudy(func(ctx context.Context, s *study.Study) error {
		if !cmd.Flags().Changed("bonus") {
			*bonus = s.Settings.Recruiting.Bonus
		}
		switch {
		case *bonuses && *approved, (*bonuses || *approved) && *format == "json":
			return misuse(cmd, "give only one of --bonuses, --approved and --format json")
		case *bonuses && *bonus == 0:
			return misuse(cmd, "the bonus is 0; give --bonus AMOUNT, or set recruiting.bonus in study.toml")
		}
		payments, err := s.Payments(ctx, *bonus)
		if err != nil {
			return err
		}
		for _, caution := range payments.Cautions() {
			a.warn(caution)
		}
		switch {
		case *bonuses:
			return failed(payments.WriteBonuses(a.stdout))
		case *approved:
			return failed(payments.WriteApproved(a.stdout))
		case *format == "json":
			return failed(txt.WriteJSON(a.stdout, payments))
		}
		return failed(payments.WriteTable(a.stdout))
	})
	return cmd
}
