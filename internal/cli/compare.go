package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/desk"
	"userbench/internal/english"
	"userbench/internal/pairwise"
	"userbench/internal/persona"
	"userbench/internal/report"
	"userbench/internal/study"
)

func init() { register(compareCommand) }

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
	d, err := a.desk()
	if err != nil {
		return err
	}
	run := pairwise.Run{Concurrency: concurrency}
	if run.Judge, err = d.Judge(); err != nil {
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
	if err := a.givePersonas(d, pairs, who); err != nil {
		return err
	}
	a.narrate(&run, len(pairs), found)
	outcomes, err := run.Do(ctx, pairs)
	if outcomes == nil {
		return failed(err)
	}
	judge, left := run.Judge.OfPairs(), outcomes[""]
	a.say("Judged %d of %s: %d won, %d tied, %d split between the orders, %d unreadable.", len(pairs)-left, english.Count(len(pairs), "pair"),
		outcomes[pairwise.A]+outcomes[pairwise.B], outcomes[pairwise.Tie], outcomes[pairwise.Split], outcomes[pairwise.Unreadable])
	a.say("Judge: %s (prompt %s, %s)", judge.Name, judge.Version, judge.Setup)
	if usage := run.Judge.Used(); usage != nil {
		a.say("Used %s", callsAndTokens(usage))
	}
	if left > 0 {
		return failed(errors.Join(err, fmt.Errorf("%s left to judge; run the same command again to go on", english.Count(left, "pair"))))
	}
	a.say("For the win rates, run userbench report on the same paths.")
	return nil
}

// givePersonas fills in the pairs whose episodes have none.
func (a *app) givePersonas(d *desk.Desk, pairs []pairwise.Pair, who string) error {
	if who == "" {
		return nil
	}
	random := strings.EqualFold(strings.TrimSpace(who), "random")
	fixed, err := persona.Read(who)
	if err != nil && !random {
		return err
	}
	own := 0
	for i, pair := range pairs {
		switch {
		case pair.Persona != nil:
			own++
		case random:
			pairs[i].Persona = persona.Draw(d.Config.Seed, pair.Scenario)
		default:
			pairs[i].Persona = fixed
		}
	}
	if own > 0 {
		a.warn("--persona is not used for " + english.Count(own, "pair") + " whose episodes have their own")
	}
	return nil
}

// narrate reports on stderr each failure, and each tenth of the work.
func (a *app) narrate(run *pairwise.Run, chosen, found int) {
	due, done := 0, 0
	run.Started = func(count int) {
		due = count
		fmt.Fprintf(a.stderr, "%d of %s chosen: %d judged before, %d to judge.\n", chosen, english.Count(found, "pair"), chosen-due, due)
	}
	run.Judged = func(pair pairwise.Pair, err error) {
		if err != nil {
			a.warn(fmt.Sprintf("%s against %s: %v", pair.A.Path, pair.B.Path, err))
		} else if done++; done < due && done%max(due/10, 10) == 0 {
			fmt.Fprintf(a.stderr, "%d of %d\n", done, due)
		}
	}
}
