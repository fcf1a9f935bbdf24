package cli

import (
	"github.com/spf13/cobra"

	"userbench/internal/study"
)

func init() { registerStudy(studyInitCommand) }

func studyInitCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "init DIR",
		Short:   "Make a study folder with a commented study.toml",
		Example: "  userbench study init pilot",
		RunE: func(_ *cobra.Command, args []string) error {
			path, err := study.Init(args[0])
			if err != nil {
				return err
			}
			a.say("Wrote %s. It can be edited until the first person consents.\nNext, make invitation codes with userbench study invite.", path)
			return nil
		},
	}
}
