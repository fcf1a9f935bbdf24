// Package cli is the command line. app.root lists the commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/transcripts"
	"userbench/tui"
)

const (
	exitDone     = 0
	exitFailed   = 1
	exitBadInput = 2
)

// app is what the commands of one run share.
type app struct {
	defaults, paper []byte
	stdin           io.Reader
	stdout, stderr  io.Writer
	// unsaid is set if say could not write a result.
	unsaid error

	// The flags fill these in.
	configFile string
	preset     format
	overrides  []setup.Override
}

// Main runs the command in os.Args and returns the exit status.
// defaults is the text of config.toml, and paper that of docs/paper.toml.
func Main(defaults, paper []byte) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Listening for a hang-up would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// The first signal cancels the work. A second one ends the program at once.
	context.AfterFunc(ctx, stop)
	defer stop()
	a := &app{defaults: defaults, paper: paper, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	err := a.root().ExecuteContext(ctx)
	if !errors.Is(err, a.unsaid) {
		err = errors.Join(err, failed(a.unsaid))
	}
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, context.Canceled):
		a.warn("interrupted")
		return exitFailed
	}
	a.warn(err.Error())
	if errors.As(err, new(failure)) || errors.Is(err, study.ErrNotWritten) ||
		errors.Is(err, transcripts.ErrNotSaved) || errors.Is(err, transcripts.ErrInUse) {
		return exitFailed
	}
	return exitBadInput
}

type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed marks work that failed or a check that found a fault. Any other error is taken as bad usage or input.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// say prints a result. Each text or error among args is cleaned and kept to one line.
func (a *app) say(format string, args ...any) {
	cleaned := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case int, int64, float64:
			cleaned[i] = arg
		default:
			cleaned[i] = txt.Line(fmt.Sprint(arg))
		}
	}
	if _, err := io.WriteString(a.stdout, fmt.Sprintf(format, cleaned...)+"\n"); err != nil {
		a.unsaid = fmt.Errorf("cannot write the output: %w", err)
	}
}

// warn prints a message on stderr.
func (a *app) warn(message string) { fmt.Fprintln(a.stderr, "userbench:", txt.Clean(message)) }

// hasScreen reports whether a person is at a terminal that can be drawn on.
func (a *app) hasScreen() bool {
	return isTerminal(a.stdin) && isTerminal(a.stdout) && os.Getenv("TERM") != "dumb"
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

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
			s, err := a.setup()
			switch {
			case err != nil:
				return err
			case !a.hasScreen():
				return cmd.Help()
			}
			s.Attended = true
			return failed(tui.Home(cmd.Context(), s))
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("userbench {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// A mistyped command's flags are unknown too, but they are not the cause.
		if cmd == root && cmd.Flags().NArg() > 0 {
			return noArgs(cmd, cmd.Flags().Args())
		}
		return misuse(cmd, "%w", err)
	})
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
		doctorCommand(a),
		reportCommand(a),
		trainingCommand(a),
		compareCommand(a),
		reviewCommand(a),
		auditCommand(a),
		scenariosCommand(a),
		domainCommand(a),
		studyCommand(a),
		serveCommand(a),
	)
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		// A missing or mistyped subcommand is bad usage. Cobra would print the help and succeed.
		if cmd.HasSubCommands() && !cmd.Runnable() {
			cmd.Args = noArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error {
				var names []string
				for _, sub := range cmd.Commands() {
					names = append(names, sub.Name())
				}
				return misuse(cmd, "%s needs one of %s", cmd.Name(), strings.Join(names, ", "))
			}
		}
	}
	return root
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
