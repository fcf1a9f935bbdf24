package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/batch"
	"userbench/internal/report"
	"userbench/internal/setup"
	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/scenarios"
)

// legacyFolder is where the reference's users' scripts look.
const legacyFolder = "outputs"

type eval struct {
	*app
	scenario, saveName  *string
	studyDir, condition *string
	// conditions is set under --study.
	conditions                  *study.Conditions
	shard                       shard
	sweeps                      sweeps
	plain                       bool
	serverName                  *string
	serverMoved, replayForfeits bool
	warnings                    warnings
}

func evalCommand(a *app) *cobra.Command {
	e := &eval{app: a, warnings: warnings{print: a.warn}}
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Run an agent over many scenarios, and score it",
		Long: `Run an agent over many scenarios, and score it.

Stop it at any point: the same command finishes the run, and retries the episodes that failed.
Other settings make another run. The reference's flags work too, such as --model_name and --pass_k 1 4.`,
		Example: `  userbench eval --agent asker
  userbench eval --agent openai:gpt-4o --limit 50 --token-budget 5000000
  userbench eval --agent vllm:Qwen/Qwen3-14B --pass-k 4 --concurrency 64 --shard 0/8
  userbench eval --agent asker --sweep max_steps=10,20,30
  userbench eval --agent openai:gpt-4o --study pilot`,
		Args:              func(cmd *cobra.Command, args []string) error { return spacedValues(cmd, os.Args[1:], args) },
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return e.run(cmd.Context()) },
	}
	e.flags(cmd)
	return cmd
}

// open loads the settings, which are a study's under --study.
func (e *eval) open() (*setup.Setup, error) {
	switch {
	case *e.studyDir != "":
		return e.studySetup()
	case *e.condition != "":
		return nil, errors.New("--condition names a condition of a study; add --study DIR")
	}
	return e.setup()
}

func (e *eval) run(ctx context.Context) error {
	s, err := e.open()
	if err != nil {
		return err
	}
	plan, err := e.plan(s)
	if err != nil {
		return err
	}
	if len(plan.Scenarios) == 0 {
		e.warn(fmt.Sprintf("shard %s has nothing to do: there are more shards than scenarios", &e.shard))
		return nil
	}
	b, err := batch.New(plan)
	if err != nil {
		return err
	}
	tuneCollector(b.Progress().Total, plan.Concurrency)
	e.describe(s.Config, plan, b)
	if err := b.Claim(ctx); err != nil {
		return failed(err)
	}
	stopped := e.follow(ctx, s, b)
	// An interrupted run still gets its table.
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
	}
	r, err := b.Report(ctx)
	if err == nil && len(r.Records) > 0 {
		err = report.WriteTable(e.stdout, r)
	}
	if stopped == nil && *e.saveName != "" {
		err = errors.Join(err, e.writeLegacy(ctx, b, s.Config.Eval.PassK))
	}
	return failed(errors.Join(e.verdict(b, stopped), err))
}

// tuneCollector collects less often, up to a soft limit on memory. The live heap is
// a few megabytes, so at the default pace a fifth of a scripted run goes on collecting.
func tuneCollector(episodes, concurrency int) {
	const percent, base, perEpisode, perSeat = 300, 80 << 20, 10 << 10, 1 << 20
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(base + perEpisode*int64(episodes) + perSeat*int64(concurrency))
	}
}

func (e *eval) plan(s *setup.Setup) (plan batch.Plan, err error) {
	c := s.Config.Eval
	if len(c.PassK) == 0 {
		return plan, errors.New("eval.pass_k is empty; give the number of attempts, such as 1")
	}
	if strings.ContainsAny(*e.saveName, `/\:*?"<>|`) {
		return plan, fmt.Errorf(`--save-name %.60q becomes part of a file name; leave out / \ : * ? " < > |`, *e.saveName)
	}
	plan = batch.Plan{
		Attempts: slices.Max(c.PassK), SaveName: *e.saveName,
		ServerName: strings.TrimSpace(*e.serverName), ServerMoved: e.serverMoved, ReplayForfeits: e.replayForfeits,
		Concurrency: c.Concurrency, Retries: c.Retries, TokenBudget: c.TokenBudget, Warn: e.warnings.add,
	}
	if plan.Points, err = e.sweeps.points(s); err != nil {
		return plan, err
	}
	if e.conditions != nil {
		plan.Study, plan.Suite, plan.Scenarios = e.conditions.ID, e.conditions, e.shard.of(e.conditions.Entries)
		return plan, nil
	}
	suite, err := s.Suite()
	if err != nil {
		return plan, err
	}
	selected, err := e.selected(s, suite)
	plan.Suite, plan.Scenarios = suite, e.shard.of(selected)
	return plan, err
}

func (e *eval) selected(s *setup.Setup, suite *scenarios.Suite) (entries []scenarios.Entry, err error) {
	if *e.scenario != "" {
		scenario, err := suite.Load(*e.scenario)
		if err != nil {
			return nil, err
		}
		return []scenarios.Entry{{ID: scenario.ID, Env: scenario.Env, Split: scenario.Split}}, nil
	}
	// Published data can list one scenario under two envs, and it has only one transcript.
	seen := map[string]bool{}
	for entry, err := range suite.Deal(s.Selection()) {
		if err != nil {
			return nil, err
		}
		if !seen[entry.ID] {
			entries, seen[entry.ID] = append(entries, entry), true
		}
		if len(entries) == s.Config.Eval.Limit {
			break
		}
	}
	return entries, nil
}

func (e *eval) writeLegacy(ctx context.Context, b *batch.Batch, ks []int) (problems error) {
	for _, run := range b.Runs {
		name := *e.saveName
		if run.Label != "" {
			name += "_" + notInFileName.ReplaceAllString(run.Label, "-")
		}
		if e.shard.count > 1 {
			name += fmt.Sprintf("_shard-%d-of-%d", e.shard.index, e.shard.count)
		}
		paths, omitted, err := b.WriteLegacy(ctx, run, legacyFolder, name, slices.Compact(slices.Sorted(slices.Values(ks))))
		problems = errors.Join(problems, err)
		if len(paths) == 0 {
			continue
		}
		e.note("Wrote " + strings.Join(paths, " and "))
		if omitted > 0 {
			e.warn("those files leave out " + txt.Count(omitted, "scenario") + " with a failed attempt")
		}
	}
	return problems
}

// verdict names the episodes that failed, and is nil only if every one is finished.
func (e *eval) verdict(b *batch.Batch, stopped error) error {
	const mostNamed = 20
	problems := b.Problems()
	for _, problem := range problems[:min(len(problems), mostNamed)] {
		e.warn(problem.Error())
	}
	if len(problems) > mostNamed {
		e.warn(fmt.Sprintf("and %d more problems", len(problems)-mostNamed))
	}
	p := b.Progress()
	done := fmt.Sprintf("%d of %s finished", p.Finished, txt.Count(p.Total, "episode"))
	switch {
	case errors.Is(stopped, context.Canceled):
		return fmt.Errorf("interrupted with %s; the same command goes on from here", done)
	case stopped != nil:
		return fmt.Errorf("stopped with %s: %w", done, stopped)
	case len(problems) > 0:
		return fmt.Errorf("%s and %d failed; see why above. The same command tries them again, except for a damaged file", done, p.Errors)
	}
	return nil
}
