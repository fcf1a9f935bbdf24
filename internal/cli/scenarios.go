package cli

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"userbench/internal/txt"
	"userbench/scenarios"
)

func scenariosCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "scenarios", Short: "List, show, check and export scenarios"}
	cmd.AddCommand(listCommand(a), showCommand(a), checkCommand(a), exportCommand(a))
	return cmd
}

// selected lists the configured selection, or only the scenario with this id.
func (a *app) selected(id string) (*scenarios.Suite, []scenarios.Entry, error) {
	d, err := a.setup()
	if err != nil {
		return nil, nil, err
	}
	suite, err := d.Suite()
	if err != nil {
		return nil, nil, err
	}
	if id == "" {
		entries, err := suite.List(d.Selection())
		return suite, entries, err
	}
	scenario, err := suite.Load(id)
	if err != nil {
		return nil, nil, err
	}
	// Only a list knows the split, and a scenario need not be in any.
	listed, _ := suite.List(scenarios.Selection{Envs: []string{scenario.Env}, Split: "all"})
	for _, entry := range listed {
		if entry.ID == scenario.ID {
			return suite, []scenarios.Entry{entry}, nil
		}
	}
	return suite, []scenarios.Entry{{ID: scenario.ID, Env: scenario.Env}}, nil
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
		_, entries, err := a.selected(*id)
		if err != nil {
			return err
		}
		return failed(a.list(entries, *format))
	}
	return cmd
}

func (a *app) list(entries []scenarios.Entry, format string) error {
	if format == "json" {
		type row struct {
			scenarios.Entry
			Tier string `json:"tier"`
		}
		rows := make([]row, len(entries))
		for i, entry := range entries {
			rows[i] = row{entry, scenarios.Tier(entry.Env)}
		}
		return txt.WriteJSON(a.stdout, rows)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, entry := range entries {
		fmt.Fprintf(table, "%s\t%s\t%s", txt.Line(entry.ID), entry.Env, scenarios.Tier(entry.Env))
		if entry.Split != "" {
			fmt.Fprint(table, "\t", entry.Split)
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}
