package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/runner"
	"userbench/tui"
)

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "userbench",
		Short: "Play and measure UserBench, where a traveller's preferences must be drawn out",
		Long: `Play and measure UserBench, where a traveller's preferences must be drawn out.

With no command, userbench opens its home screen.`,
		Version:           runner.ProgramVersion(),
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		SilenceErrors:     true,
		SilenceUsage:      true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d, err := a.setup()
			switch {
			case err != nil:
				return err
			case !a.hasScreen():
				return cmd.Help()
			}
			return failed(tui.Home(cmd.Context(), d))
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("userbench {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return misuse(cmd, "%w", err) })
	a.configFlags(root)
	a.selectionFlags(root)
	a.episodeFlags(root)
	a.personFlags(root)
	root.AddCommand(
		playCommand(a),
		watchCommand(a),
		replayCommand(a),
		verifyCommand(a),
		evalCommand(a),
		reportCommand(a),
		compareCommand(a),
		reviewCommand(a),
		auditCommand(a),
		scenariosCommand(a),
		studyCommand(a),
		serveCommand(a),
	)
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.HasSubCommands() && !cmd.Runnable() {
			needSubcommand(cmd)
		}
	}
	return root
}

// needSubcommand makes a missing or mistyped subcommand bad usage. Cobra would print the help and succeed.
func needSubcommand(group *cobra.Command) {
	group.Args = noArgs
	group.RunE = func(cmd *cobra.Command, _ []string) error {
		var names []string
		for _, sub := range cmd.Commands() {
			names = append(names, sub.Name())
		}
		return misuse(cmd, "%s needs one of %s", cmd.Name(), strings.Join(names, ", "))
	}
}

// misuse is a usage error that points to the command's help.
func misuse(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%w; see %s --help", fmt.Errorf(format, args...), cmd.CommandPath())
}

func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if !cmd.HasSubCommands() {
		return misuse(cmd, "%s takes only flags, but got %.60q", cmd.Name(), args[0])
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("there is no command %.60q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return misuse(cmd, "there is no command %.60q", args[0])
}

// needs checks the number of arguments. A negative most means no limit.
func needs(what string, least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most || slices.Contains(args, "") {
			return misuse(cmd, "%s needs %s", cmd.Name(), what)
		}
		return nil
	}
}
