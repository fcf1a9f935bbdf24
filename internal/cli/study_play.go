package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"userbench/internal/play"
	"userbench/internal/study"
	"userbench/tui"
)

func studyPlayCommand(a *app) *cobra.Command {
	var plain, json bool
	var who occupant
	cmd := &cobra.Command{
		Use:   "play DIR --code CODE",
		Short: "Take part in a study on this computer",
		Long: `Take part in a study on this computer: consent, instructions, practice, the assigned episodes
and a completion code.

Every turn is saved, and the same command carries on where it stopped. Without a terminal, it
behaves as --plain. Piped steps are a script's, and stay out of the human score, unless --human is given.`,
		Example: "  userbench study play pilot --code CODE",
	}
	code := textFlag(cmd, "code", "the invitation `CODE`", cobra.NoFileCompletions)
	cmd.Flags().BoolVar(&plain, "plain", false, "play line by line in prose, as for a screen reader")
	cmd.Flags().BoolVar(&json, "json", false, "read one answer or step a line, and print one JSON object a line")
	who.flags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case *code == "":
			return misuse(cmd, "play needs --code, with a code from study invite")
		case plain && json:
			return misuse(cmd, "--plain and --json do not go together; choose one")
		}
		s, err := a.study(args[0])
		if err != nil {
			return err
		}
		pseudonym, err := s.Identify(*code)
		if err != nil {
			return err
		}
		session, err := s.OpenSession(pseudonym)
		if err != nil {
			return failed(err)
		}
		defer func() { err = errors.Join(err, failed(session.Close())) }()
		script := a.isScript(who)
		if a.hasScreen() && !plain && !json && !script {
			return failed(a.studyScreen(cmd.Context(), s, session))
		}
		p := play.LineStudy{Session: session, JSON: json, Script: script, Typed: isTerminal(a.stdin), Log: func(err error) { a.warn(err.Error()) }}
		return failed(p.Run(cmd.Context(), a.stdin, a.stdout))
	}
	return cmd
}

// studyScreen holds warnings back until the screen has closed.
func (a *app) studyScreen(ctx context.Context, s *study.Study, session *study.Session) error {
	var mu sync.Mutex
	var held []string
	hold := func(warning string) {
		mu.Lock()
		defer mu.Unlock()
		held = append(held, warning)
	}
	restore := s.Setup.Divert(hold)
	farewell, err := tui.Study(ctx, s.Settings.Title, session, a.stdin, a.stdout, "", nil, func(err error) { hold(err.Error()) })
	warn := restore()
	mu.Lock()
	defer mu.Unlock()
	for _, warning := range held {
		warn(warning)
	}
	_, unwritten := fmt.Fprintln(a.stdout, farewell)
	return errors.Join(err, unwritten)
}
