package cli

import (
	"github.com/spf13/cobra"

	"userbench/internal/txt"
)

func studyInviteCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "invite DIR",
		Short: "Make invitation codes",
		Long: `Make invitation codes, and print one a line. Give each person their own.

The study keeps only their hashes, so they cannot be shown again.`,
		Example: `  userbench study invite pilot > codes.txt
  userbench study invite pilot --count 5`,
	}
	count := cmd.Flags().IntP("count", "n", 0, "make `N` codes (default: as many as the target coverage still needs)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("count") && *count < 1 {
			return misuse(cmd, "--count must be at least 1")
		}
		s, err := a.study(args[0])
		if err != nil {
			return err
		}
		codes, err := s.Invite(*count)
		if err != nil {
			return studyError(err)
		}
		for i, code := range codes {
			if a.say("%s", code); a.unsaid != nil {
				// Codes that nobody has would count towards the target. Main reports the failure.
				return studyError(s.Revoke(codes[i:]))
			}
		}
		a.warn("made " + txt.Count(len(codes), "code") + "; keep them now, since they cannot be shown again")
		return nil
	}
	return cmd
}
