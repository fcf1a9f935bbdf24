package cli

import "github.com/spf13/cobra"

func studyMovedCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "moved DIR",
		Short: "Confirm that the traveller's model has only moved to another address",
		Long: `Confirm that the traveller's model has only moved to another address.

Change user.base_url in study.toml first. Episodes from before and after then count as one group.`,
		Example: "  userbench study moved pilot",
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := a.study(args[0])
			if err != nil {
				return err
			}
			if err := s.ConfirmMove(); err != nil {
				return studyError(err)
			}
			a.say("The study goes on at the traveller's new address. Start any running study serve again.")
			return nil
		},
	}
}
