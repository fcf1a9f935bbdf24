package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/scenarios"
)

func scenariosCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "scenarios", Short: "List, show, check and export scenarios, and give their ceiling"}
	cmd.AddCommand(listCommand(a), showCommand(a), checkCommand(a), ceilingCommand(a), exportCommand(a))
	return cmd
}

// selection is the chosen scenarios, with their suite and the rules that they would be played by.
type selection struct {
	suite   *scenarios.Suite
	entries []scenarios.Entry
	rules   env.Settings
}

// selected lists the configured selection, or only the scenario with this id.
func (a *app) selected(id string) (selection, error) {
	s, suite, err := a.suite()
	if err != nil {
		return selection{}, err
	}
	entries, err := entriesOf(suite, s.Selection(), id)
	return selection{suite: suite, entries: entries, rules: s.Config.Rules}, err
}

func entriesOf(suite *scenarios.Suite, configured scenarios.Selection, id string) ([]scenarios.Entry, error) {
	if id == "" {
		return suite.List(configured)
	}
	scenario, err := suite.Load(id)
	if err != nil {
		return nil, err
	}
	// Only a list knows the split, and a scenario need not be in any.
	listed, _ := suite.List(scenarios.Selection{Envs: []string{scenario.Env}, Split: "all"})
	for _, entry := range listed {
		if entry.ID == scenario.ID {
			return []scenarios.Entry{entry}, nil
		}
	}
	return []scenarios.Entry{{ID: scenario.ID, Env: scenario.Env}}, nil
}

func listCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "List the selected scenarios: id, env, tier and split",
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	a.selectionFlags(cmd)
	id, format := a.scenarioFlag(cmd), formatFlag(cmd, "table", "json")
	cmd.RunE = func(*cobra.Command, []string) error {
		chosen, err := a.selected(*id)
		if err != nil {
			return err
		}
		if *format == "json" {
			type row struct {
				scenarios.Entry
				Tier string `json:"tier"`
			}
			rows := make([]row, len(chosen.entries))
			for i, entry := range chosen.entries {
				rows[i] = row{entry, scenarios.Tier(entry.Env)}
			}
			return failed(txt.WriteJSON(a.stdout, rows))
		}
		table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		for _, entry := range chosen.entries {
			fmt.Fprintf(table, "%s\t%s\t%s", txt.Line(entry.ID), entry.Env, scenarios.Tier(entry.Env))
			if entry.Split != "" {
				fmt.Fprint(table, "\t", entry.Split)
			}
			fmt.Fprintln(table)
		}
		return failed(table.Flush())
	}
	return cmd
}

func showCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "show ID",
		Short:             "Show a scenario's opening, and its hidden state on request",
		ValidArgsFunction: a.completeScenarios,
	}
	a.selectionFlags(cmd)
	id := a.scenarioFlag(cmd)
	spoilers := cmd.Flags().Bool("spoilers", false, "also show the preferences, and the options with their labels")
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		if *id != "" {
			ids = append(ids, *id)
		}
		if err := needs("one scenario id, such as travel33-17", 1, 1)(cmd, ids); err != nil {
			return err
		}
		s, suite, err := a.suite()
		if err != nil {
			return err
		}
		scenario, err := suite.Load(ids[0])
		if err != nil {
			return err
		}
		var parts []string
		for _, aspect := range scenario.Aspects() {
			parts = append(parts, aspect.Noun())
		}
		a.say("Scenario: %s", scenario.ID)
		a.say("Suite:    %s", scenario.Suite)
		a.say("Env:      %s (%s)", scenario.Env, scenarios.Tier(scenario.Env))
		a.say("Parts:    %s", strings.Join(parts, ", "))
		a.say("Opening:  %s", scenario.Opening())
		if !*spoilers {
			a.say("\nAdd --spoilers for the preferences and the options.")
			return nil
		}
		s.MarkSeen(scenario)
		a.say("Story:    %s", cmp.Or(scenario.Story, "none"))
		for _, part := range scenario.Parts {
			a.spoil(part)
		}
		return nil
	}
	return cmd
}

func (a *app) spoil(part scenarios.Part) {
	var arguments []string
	for _, name := range slices.Sorted(maps.Keys(part.Arguments)) {
		arguments = append(arguments, name+": "+part.Arguments[name])
	}
	a.say("\n%s (%s)", strings.ToUpper(part.Aspect.Noun()), strings.Join(arguments, "; "))
	detail := func(heading, text string) {
		if text != "" {
			a.say("       %s: %s", heading, text)
		}
	}
	for _, preference := range part.Preferences {
		a.say("  %-4s %s (%s)", preference.ID, preference.Text, preference.Category)
		detail("cue", preference.Cue)
		detail("rule", preference.Rule)
	}
	for _, option := range part.Options {
		a.say("  %-4s %s %s", option.ID, option.Label, string(option.Fields))
		detail("reason", option.Reason)
		if option.Label == scenarios.Best {
			detail("best because", part.BestReason)
		}
	}
}

func exportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write the selected scenarios in the published format",
		Long: `Write the selected scenarios in the published format, as DIR/travelgym_data_*.json, one file an env,
in any domain. --data DIR reads them back. The files hold the answers, so the scenarios are marked as seen.`,
		Args:              needs("one folder to write to", 1, 1),
		ValidArgsFunction: folders,
	}
	a.selectionFlags(cmd)
	id := a.scenarioFlag(cmd)
	force := cmd.Flags().Bool("force", false, "set aside files of the same names that hold something else, as NAME.N.bak")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.export(cmd.Context(), args[0], *id, *force) }
	return cmd
}

type exportFile struct {
	path      string
	scenarios []*scenarios.Scenario
	content   []byte
	// taken is set if the path holds something else.
	taken bool
}

// export prepares every file before it writes any, so that bad input leaves the folder as it was.
func (a *app) export(ctx context.Context, dir, id string, force bool) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; name a folder", dir)
	}
	chosen, err := a.selected(id)
	if err != nil {
		return err
	}
	var envs []string
	ids := map[string][]string{}
	for _, entry := range chosen.entries {
		if ids[entry.Env] == nil {
			envs = append(envs, entry.Env)
		}
		ids[entry.Env] = append(ids[entry.Env], entry.ID)
	}
	var prepared []exportFile
	for _, name := range envs {
		file := exportFile{path: filepath.Join(dir, "travelgym_data_"+strings.TrimLeftFunc(name, notDigit)+".json")}
		if file.scenarios, file.content, err = exported(ctx, chosen.suite, ids[name]); err != nil {
			return err
		}
		// The published data has the same file names.
		if file.taken = holdsOther(file.path, file.content); file.taken && !force {
			return fmt.Errorf("%s exists and holds something else; choose another folder, or add --force to set it aside", file.path)
		}
		prepared = append(prepared, file)
	}
	s := a.bareSetup()
	for _, file := range prepared {
		if file.taken {
			kept, err := setAside(file.path)
			if err != nil {
				return failed(err)
			}
			a.warn("kept the earlier file as " + kept)
		}
		if err := txt.ReplaceFile(file.path, file.content, 0o644); err != nil {
			return failed(err)
		}
		s.MarkSeen(file.scenarios...)
		a.say("%s: %s", file.path, txt.Count(len(file.scenarios), "scenario"))
	}
	return nil
}

func notDigit(r rune) bool { return !unicode.IsDigit(r) }

// holdsOther is also true of a file that cannot be read.
func holdsOther(path string, content []byte) bool {
	if _, err := os.Lstat(path); err != nil {
		return false
	}
	old, err := txt.ReadRaw(path, int64(len(content)))
	return err != nil || !bytes.Equal(old, content)
}

// setAside renames a file to a name that is free.
func setAside(path string) (string, error) {
	for number := 1; ; number++ {
		kept := fmt.Sprintf("%s.%d.bak", path, number)
		if _, err := os.Lstat(kept); err != nil {
			return kept, os.Rename(path, kept)
		}
	}
}

func exported(ctx context.Context, suite *scenarios.Suite, ids []string) ([]*scenarios.Scenario, []byte, error) {
	loaded := make([]*scenarios.Scenario, len(ids))
	for i, id := range ids {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		var err error
		if loaded[i], err = suite.Load(id); err != nil {
			return nil, nil, err
		}
	}
	var content bytes.Buffer
	err := scenarios.Export(&content, loaded)
	return loaded, content.Bytes(), err
}
