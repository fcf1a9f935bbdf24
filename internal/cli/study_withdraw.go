package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"userbench/internal/study"
)

func init() { registerStudy(studyWithdrawCommand) }

func studyWithdrawCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "withdraw DIR",
		Short: "Erase one person's data, and revoke their code",
		Long: `Erase one person's transcripts, reviews, reasons and assignments, and revoke their code.

This cannot be undone. Only a count is kept. Exports inside the study are written again without them.`,
		Example: `  userbench study withdraw pilot --code 7K2M-9QXD-4TBN-R8HW-C3ZF
  userbench study withdraw pilot --person p-4hq8zt2c`,
	}
	code := textFlag(cmd, "code", "the person's invitation `CODE`", words())
	person := textFlag(cmd, "person", "the person's `PSEUDONYM`, as study status shows it", words())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if (*code == "") == (*person == "") {
			return misuse(cmd, "withdraw needs either --code or --person")
		}
		w, err := study.Withdraw(args[0], *code, *person)
		if err != nil {
			return err
		}
		a.say("Erased %s and revoked their code. Copies outside %s are yours to erase.", w.Pseudonym, args[0])
		for _, path := range w.Mentions {
			a.warn(path + " names them, and is not one of the study's own files; edit or delete it")
		}
		for _, folder := range w.Exports {
			s, err := a.study(args[0])
			if err == nil {
				_, _, err = s.Export(cmd.Context(), folder)
			}
			if err != nil {
				a.warn(fmt.Sprintf("they are gone from %s too, but its tables could not be written again: %v", folder, err))
				continue
			}
			a.say("Wrote %s again without them.", folder)
		}
		return nil
	}
	return cmd
}
