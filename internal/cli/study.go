package cli

import (
	"github.com/spf13/cobra"

	"userbench/internal/study"
)

func init() { register(studyCommand) }

var studyCommands []func(*app) *cobra.Command

// registerStudy adds a command under study.
func registerStudy(build func(*app) *cobra.Command) { studyCommands = append(studyCommands, build) }

func studyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study",
		Short: "Run a study with human players, from invitation to export",
		Long: `Run a study with human players, from invitation to export.

The order is init, invite, play or serve, status, export. eval --study runs a model under the
same conditions, and report gives the paired gap.`,
	}
	for _, build := range studyCommands {
		cmd.AddCommand(onStudyFolder(build(a)))
	}
	return cmd
}

// onStudyFolder gives a command the one argument that they all take.
func onStudyFolder(cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = needs("the study's folder", 1, 1), folders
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
