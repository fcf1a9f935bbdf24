package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/judge"
	"userbench/internal/llm"
	"userbench/internal/modes"
	"userbench/internal/report"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/study"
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
	a.domainFlag(cmd)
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

// tellProgress shows that an audit is moving, since it has no result until its last row.
func (a *app) tellProgress(tokens *llm.Meter, rows int) (stop func()) {
	ticker, done := time.NewTicker(progressInterval), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for told := 0; ; {
			select {
			case <-done:
				return
			case <-ticker.C:
				if usage := tokens.Total(); usage != nil && usage.Calls > told {
					told = usage.Calls
					a.warn(fmt.Sprintf("auditing %s; used %s so far", txt.Count(rows, "row"), callsAndTokens(usage)))
				}
			}
		}
	}()
	return func() { done <- struct{}{} }
}

func (a *app) audit(ctx context.Context, path, format string, concurrency int) error {
	if err := checkConcurrency(concurrency); err != nil {
		return err
	}
	s, err := a.setup()
	if err != nil {
		return err
	}
	user, err := s.User(s.Config.User.Name)
	if err != nil {
		return err
	}
	d, err := domain.Open(s.Config.Scenarios.Domain, s.Config.Scenarios.Catalog...)
	if err != nil {
		return err
	}
	rows, err := judge.ReadRowsIn(path, d.Terms)
	if err != nil {
		return err
	}
	rows, forJudge := judge.SplitRows(rows)
	var arbiter *judge.Model
	if len(forJudge) > 0 {
		if arbiter, err = s.Judge(); err != nil {
			return fmt.Errorf("%s:%d: a %s row: %w", path, forJudge[0].Line, forJudge[0].Kind, err)
		}
	}
	metered, tokens := llm.StartMeter(ctx)
	stopTelling := a.tellProgress(tokens, len(rows)+len(forJudge))
	result, err := judge.Audit(metered, user.User, rows, concurrency)
	var judged judge.Judged
	if err == nil && arbiter != nil {
		judged, err = judge.AuditWithModel(metered, a.travellerFor(user), arbiter, forJudge, concurrency)
	}
	stopTelling()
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

// judgeFlags choose the third-person judge.
func (a *app) judgeFlags(cmd *cobra.Command) {
	a.settings(cmd,
		setting{name: "judge", key: "judge.name", usage: "the `MODEL` that compares episodes or replies, such as openai:gpt-4o", complete: words()},
		setting{name: "judge-base-url", key: "judge.base_url", usage: "`URL` of your own server for the judge's model", complete: words()},
	)
}

func compareCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare PATH...",
		Short: "Have a model say which of two players served the traveller better",
		Long: `Have a model say which of two players served the traveller better, for each pair of scored
episodes on one scenario. Each pair is judged in both orders, so it takes two calls.

Verdicts are saved beside the transcripts as they arrive. The same command resumes, and report
then gives the win rates.`,
		Example:           "  userbench compare transcripts/runs --judge openai:gpt-4o --limit 50\n  userbench report transcripts/runs",
		Args:              needs("transcripts or a folder", 1, -1),
		ValidArgsFunction: files("jsonl"),
	}
	a.judgeFlags(cmd)
	who := textFlag(cmd, "persona", "judge episodes that have no persona for this one: a TOML `FILE`, or random", files("toml"))
	limit := cmd.Flags().Int("limit", 0, "only `N` pairs, spread over the scenarios; 0 for all")
	concurrency := cmd.Flags().Int("concurrency", auditConcurrency, "judge up to `N` pairs at once")
	completeFlag(cmd, "limit", words())
	completeFlag(cmd, "concurrency", words())
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if *limit < 0 {
			return misuse(cmd, "--limit cannot be negative")
		}
		if err := checkConcurrency(*concurrency); err != nil {
			return err
		}
		return a.compare(cmd.Context(), paths, *who, *limit, *concurrency)
	}
	return cmd
}

func (a *app) compare(ctx context.Context, paths []string, who string, limit, concurrency int) error {
	s, err := a.setup()
	if err != nil {
		return err
	}
	run := judge.Tournament{Concurrency: concurrency}
	if run.Judge, err = s.Judge(); err != nil {
		return err
	}
	episodes, _, err := a.loadEpisodes(ctx, paths)
	if err != nil {
		return err
	}
	if episodes, _, err = study.Screen(episodes); err != nil {
		return err
	}
	for _, e := range episodes {
		run.Transcripts = append(run.Transcripts, e.Path)
	}
	pairs := report.Pairs(episodes)
	if len(pairs) == 0 {
		return fmt.Errorf("there is no pair to compare in %s; that needs two players' scored episodes on one scenario, with the same data, rules, traveller and persona", strings.Join(paths, " or "))
	}
	found := len(pairs)
	if limit > 0 {
		pairs = pairs[:min(limit, found)]
	}
	if err := a.givePersonas(s, pairs, who); err != nil {
		return err
	}
	a.narrate(&run, len(pairs), found)
	outcomes, err := run.Do(ctx, pairs)
	if outcomes == nil {
		return failed(err)
	}
	arbiter, left := run.Judge.OfPairs(), outcomes[""]
	a.say("Judged %d of %s: %d won, %d tied, %d split between the orders, %d unreadable.", len(pairs)-left, txt.Count(len(pairs), "pair"),
		outcomes[judge.A]+outcomes[judge.B], outcomes[judge.Tie], outcomes[judge.Split], outcomes[judge.Unreadable])
	a.say("Judge: %s (prompt %s, %s)", arbiter.Name, arbiter.Version, arbiter.Setup)
	if usage := run.Judge.Used(); usage != nil {
		a.say("Used %s", callsAndTokens(usage))
	}
	if left > 0 {
		return failed(errors.Join(err, fmt.Errorf("%s left to judge; run the same command again to go on", txt.Count(left, "pair"))))
	}
	a.say("For the win rates, run userbench report on the same paths.")
	return nil
}

// givePersonas fills in the pairs whose episodes have none.
func (a *app) givePersonas(s *setup.Setup, pairs []judge.Pair, who string) error {
	if who == "" {
		return nil
	}
	random := strings.EqualFold(strings.TrimSpace(who), "random")
	fixed, err := modes.ReadPersona(who)
	if err != nil && !random {
		return err
	}
	own := 0
	for i, pair := range pairs {
		switch {
		case pair.Persona != nil:
			own++
		case random:
			pairs[i].Persona = modes.DrawPersona(s.Config.Seed, pair.Scenario)
		default:
			pairs[i].Persona = fixed
		}
	}
	if own > 0 {
		a.warn("--persona is not used for " + txt.Count(own, "pair") + " whose episodes have their own")
	}
	return nil
}

// narrate reports on stderr each failure, and each tenth of the work.
func (a *app) narrate(run *judge.Tournament, chosen, found int) {
	due, done := 0, 0
	run.Started = func(count int) {
		due = count
		fmt.Fprintf(a.stderr, "%d of %s chosen: %d judged before, %d to judge.\n", chosen, txt.Count(found, "pair"), chosen-due, due)
	}
	run.Judged = func(pair judge.Pair, err error) {
		if err != nil {
			a.warn(fmt.Sprintf("%s against %s: %v", pair.A.Path, pair.B.Path, err))
		} else if done++; done < due && done%max(due/10, 10) == 0 {
			fmt.Fprintf(a.stderr, "%d of %d\n", done, due)
		}
	}
}
