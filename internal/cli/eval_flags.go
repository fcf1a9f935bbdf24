package cli

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"userbench/env"
	"userbench/internal/batch"
	"userbench/internal/setup"
	"userbench/internal/study"
	"userbench/scenarios"
	"userbench/transcripts"
)

func (e *eval) flags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName { return pflag.NormalizedName(dashed(name)) })
	e.selectionFlags(cmd)
	e.episodeFlags(cmd)
	e.agentFlags(cmd)
	e.modeFlags(cmd)
	e.scenario = e.scenarioFlag(cmd)
	e.studyDir = textFlag(cmd, "study", "play the scenarios, rules, traveller and option order of the study in `DIR`", folders)
	e.condition = textFlag(cmd, "condition", "with --study, play under the rules of the condition `NAME`", words())
	e.settings(cmd,
		setting{name: "pass-k", key: "eval.pass_k", usage: "play each scenario `K` times", complete: words(), list: true},
		setting{name: "concurrency", key: "eval.concurrency", usage: "keep up to `N` turns under way at once", complete: words()},
		setting{name: "limit", key: "eval.limit", usage: "only `N` scenarios, as a fair sample of the selection", complete: words()},
		setting{name: "token-budget", key: "eval.token_budget", usage: "stop once the run has used `N` tokens, earlier sittings included", complete: words()},
	)
	flags.Var(&e.shard, "shard", "play only part `I/N` of the scenarios, with I from 0")
	flags.Func("sweep", "make a run for each value, as `KEY=V1,V2`; repeat it for every combination", e.sweeps.Set)
	completeFlag(cmd, "shard", words())
	completeFlag(cmd, "sweep", e.completeKeys)
	e.saveName = textFlag(cmd, "save-name", "`NAME` the run, and also write the reference's two files in "+legacyFolder, words())
	e.serverName = textFlag(cmd, "server-name", "record `NAME` in place of the models' addresses, so that shards on several hosts are one run", words())
	flags.BoolVar(&e.serverMoved, "server-moved", false, "confirm that a new address serves the same model, and go on with the run")
	flags.BoolVar(&e.replayForfeits, "replay-forfeits", false, "play the forfeited episodes again; they are kept, and reports say so")
	flags.BoolVar(&e.plain, "plain", false, "print progress lines in place of the dashboard")

	for _, s := range []setting{
		{name: "model-name", key: "agent.name"},
		{name: "max-turns", key: "max_steps"},
		{name: "one-choice", key: "one_choice_per_aspect"},
		{name: "wrong-choice-number", key: "wrong_choice_number"},
		{name: "noise-choice-number", key: "noise_choice_number"},
	} {
		flags.Func(s.name, "", e.override(s))
		flags.Lookup(s.name).Hidden = true
	}
	flags.Lookup("one-choice").NoOptDefVal = "true"
	flags.Func("port", "", func(value string) error {
		port, err := strconv.ParseUint(strings.TrimSpace(value), 10, 16)
		if err != nil || port == 0 {
			return errors.New("use a number from 1 to 65535")
		}
		return flags.Set("base-url", fmt.Sprintf("http://localhost:%d/v1", port))
	})
	flags.Lookup("port").Hidden = true
}

func dashed(name string) string { return strings.ReplaceAll(name, "_", "-") }

// spacedValues reads `--pass_k 1 4` as argparse does. pflag leaves the later values among args, with no
// record of the flag that they followed, so they are looked up in the line as it was typed.
func spacedValues(cmd *cobra.Command, line, args []string) error {
	for i := 0; i < len(line) && len(args) > 0; i++ {
		name := dashed(line[i])
		if name != "--envs" && name != "--pass-k" && name != "--one-choice" {
			continue
		}
		if name != "--one-choice" {
			i++
		}
		for ; i+1 < len(line) && len(args) > 0 && line[i+1] == args[0]; i++ {
			if err := cmd.Flags().Set(name[2:], args[0]); err != nil {
				return misuse(cmd, "%w", err)
			}
			args = args[1:]
		}
	}
	return noArgs(cmd, args)
}

// shard is every count-th scenario, from index on. The zero value is all of them.
type shard struct{ index, count int }

func (s *shard) Type() string { return "string" }

func (s *shard) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.index, s.count)
}

func (s *shard) Set(value string) error {
	first, second, _ := strings.Cut(value, "/")
	index, err := strconv.Atoi(strings.TrimSpace(first))
	count, otherErr := strconv.Atoi(strings.TrimSpace(second))
	if err != nil || otherErr != nil || index < 0 || index >= count {
		return errors.New("write I/N with I from 0 to N-1, such as 0/4")
	}
	*s = shard{index, count}
	return nil
}

func (s *shard) of(entries []scenarios.Entry) (part []scenarios.Entry) {
	for i, entry := range entries {
		if i%max(s.count, 1) == s.index {
			part = append(part, entry)
		}
	}
	return part
}

type sweep struct {
	key    string
	values []string
}

type sweeps []sweep

const maxSweepPoints = 1000

var (
	sweepable     = regexp.MustCompile(`^(\w+|(rules|agent|user)\.[\w.]+)$`)
	notInFileName = regexp.MustCompile(`[^\w.]+`)
)

func (s *sweeps) Set(value string) error {
	key, list, _ := strings.Cut(value, "=")
	added := sweep{key: strings.TrimPrefix(strings.ToLower(strings.TrimSpace(key)), "rules.")}
	for item := range strings.SplitSeq(list, ",") {
		added.values = append(added.values, strings.TrimSpace(item))
	}
	points := len(added.values)
	for _, earlier := range *s {
		points *= len(earlier.values)
	}
	switch {
	case slices.Contains(added.values, ""):
		return errors.New("write KEY=V1,V2, such as max_steps=10,20,30")
	case !sweepable.MatchString(added.key) || added.key == "out" || strings.HasSuffix(added.key, "base_url"):
		return errors.New("sweep over a rule, the seed, or the name or options of the agent or the user")
	case slices.ContainsFunc(*s, func(earlier sweep) bool { return earlier.key == added.key }):
		return fmt.Errorf("%s is swept twice; give all its values at once", added.key)
	case points > maxSweepPoints:
		return fmt.Errorf("that makes %d runs, and the limit is %d", points, maxSweepPoints)
	}
	*s = append(*s, added)
	return nil
}

// points is every combination of the values, or the setup alone if there is no sweep.
func (s sweeps) points(base *setup.Setup) ([]batch.Point, error) {
	points := []batch.Point{{Setup: base}}
	for _, sweep := range s {
		var combined []batch.Point
		for _, point := range points {
			for _, value := range sweep.values {
				changed := *point.Setup.Config
				if err := changed.Set(sweep.key, value); err != nil {
					return nil, fmt.Errorf("--sweep: %w", err)
				}
				label := strings.TrimSpace(point.Label + " " + sweep.key + "=" + value)
				combined = append(combined, batch.Point{Label: label, Setup: setup.New(&changed)})
			}
		}
		points = combined
	}
	return points, nil
}

// studySetup gives the study's conditions to the configured agent, and refuses a flag that would change them.
func (e *eval) studySetup() (*setup.Setup, error) {
	s, err := e.study(*e.studyDir)
	if err != nil {
		return nil, err
	}
	c := s.Setup.Config
	c.Eval.Limit = 0
	if c.Rules, err = s.Settings.RulesFor(*e.condition); err != nil {
		return nil, err
	}
	if flag := e.firstDeparture(c); flag != "" {
		return nil, fmt.Errorf("%s would change the study's conditions, and the gap to its people would no longer be fair; leave it out, or run without --study", flag)
	}
	if e.conditions, err = s.Conditions(); err != nil {
		return nil, err
	}
	if !e.conditions.Frozen {
		e.warn("nobody has consented yet, so the study is not frozen; if you change its study.toml, run this again")
	}
	e.warnOfViews(s.Settings, c.Rules)
	return s.Setup, nil
}

// warnOfViews names the people who play under these rules and see more than a model.
func (e *eval) warnOfViews(settings study.Settings, rules env.Settings) {
	const warning = "%s have the %s view, which shows more than a model gets; report marks the gap accordingly"
	if len(settings.Conditions) == 0 && settings.View != transcripts.Blind {
		e.warn(fmt.Sprintf(warning, "the study's people", settings.View))
	}
	for _, name := range settings.ConditionNames() {
		if theirs := settings.Under(name); theirs.Rules == rules && theirs.View != transcripts.Blind {
			e.warn(fmt.Sprintf(warning, "the people in "+name, theirs.View))
		}
	}
}

// firstDeparture applies the flags to c. One that repeats what the study says is fine.
func (e *eval) firstDeparture(c *setup.Config) string {
	if *e.scenario != "" {
		return "--scenario"
	}
	for _, sweep := range e.sweeps {
		if !strings.HasPrefix(sweep.key, "agent.") {
			return "--sweep " + sweep.key
		}
	}
	conditions := func() []any {
		user := c.User
		user.BaseURL = ""
		return []any{c.Seed, c.Rules, user, c.Scenarios, c.Modes, c.Eval.Limit}
	}
	for _, override := range e.overrides {
		before := conditions()
		if c.Set(override.Key, override.Value) != nil || !reflect.DeepEqual(before, conditions()) {
			if override.Flag == "--set" {
				return "--set " + override.Key
			}
			return override.Flag
		}
	}
	return ""
}
