package cli

import (
	"github.com/spf13/cobra"

	"userbench/internal/study"
)

func studyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study",
		Short: "Run a study with human players, from invitation to export",
		Long: `Run a study with human players, from invitation to export.

The order is init, invite, play or serve, status, export. eval --study runs a model under the
same conditions, and report gives the paired gap.`,
	}
	cmd.AddCommand(
		studyInitCommand(a),
		studyInviteCommand(a),
		studyPlayCommand(a),
		studyServeCommand(a),
		studyStatusCommand(a),
		studyExportCommand(a),
		studyWithdrawCommand(a),
		studyMovedCommand(a),
	)
	for _, sub := range cmd.Commands() {
		sub.Args = needs("the study's folder", 1, 1)
		sub.ValidArgsFunction = folders
	}
	return cmd
}

// study opens a study. The local config supplies only the way to reach models.
func (a *app) study(dir string) (*study.Study, error) {
	d, err := a.setup()
	if err != nil {
		return nil, err
	}
	s, err := study.Open(dir, d.Config)
	if err != nil {
		return nil, err
	}
	s.Setup.Warn, s.Setup.StateDir = a.warn, d.StateDir
	return s, nil
}
