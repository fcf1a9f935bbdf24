package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"userbench/internal/study"
)

func studyWithdrawCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "withdraw DIR",
		Short: "Erase one person's data, and revoke their code",
		Long: `Erase one person's transcripts, reviews, reasons and assignments, and revoke their code.

This cannot be undone. Only a count is kept. Exports inside the study lose their rows and files,
and your edits there stay.`,
		Example: `  userbench study withdraw pilot --code 7K2M-9QXD-4TBN-R8HW-C3ZF
  userbench study withdraw pilot --person p-4hq8zt2c`,
	}
	code := textFlag(cmd, "code", "the person's invitation `CODE`", words())
	person := textFlag(cmd, "person", "the person's `PSEUDONYM`, as study status shows it", words())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if (*code == "") == (*person == "") {
			return misuse(cmd, "withdraw needs either --code or --person")
		}
		w, err := study.Withdraw(cmd.Context(), args[0], *code, *person)
		if err != nil {
			return studyError(err)
		}
		a.say("Erased %s and revoked their code. Copies outside %s are yours to erase.", w.Pseudonym, args[0])
		for _, folder := range w.Exports {
			a.say("Took their rows and files out of %s.", folder)
		}
		for _, path := range w.Mentions {
			a.warn(path + " names them in words of your own; edit or delete it")
		}
		for _, path := range w.Unsure {
			a.warn(path + " was edited, and no row there names them; if one is theirs, delete it")
		}
		for _, path := range w.Stale {
			a.warn(path + " may have been edited, so its figures still count them; study export --out writes new ones in a new folder")
		}
		if w.Uncounted == nil {
			return nil
		}
		err = fmt.Errorf("they are erased, but the exports' summaries could not be written again: %w; put that right, and run study export", w.Uncounted)
		if errors.Is(err, study.ErrNotWritten) {
			return failed(err)
		}
		a.warn(err.Error())
		return nil
	}
	return cmd
}
