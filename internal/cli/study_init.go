package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"userbench/internal/study"
)

// studyError tells a failure to write from bad usage or input.
func studyError(err error) error {
	if errors.Is(err, study.ErrNotWritten) {
		return failed(err)
	}
	return err
}

func studyInitCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "init DIR",
		Short:   "Make a study folder with a commented study.toml",
		Example: "  userbench study init pilot",
		RunE: func(_ *cobra.Command, args []string) error {
			path, err := study.Init(args[0])
			if err != nil {
				return studyError(err)
			}
			a.say("Wrote %s. It can be edited until the first person consents.\nNext, make invitation codes with userbench study invite.", path)
			return nil
		},
	}
}
