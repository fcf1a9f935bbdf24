package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"userbench/internal/doctor"
	"userbench/internal/txt"
)

func doctorCommand(a *app) *cobra.Command {
	e := &eval{app: a, warnings: warnings{print: a.warn}}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check what a run would use, and estimate its calls and tokens",
		Long: `Check what a run would use, and estimate its calls and tokens.

It takes eval's flags, and checks the config, the data, the folders and the
terminal. Each model gets one real prompt, and the agent also a late turn's,
to try its context. No episode is recorded. A fault exits with 1.`,
		Example: `  userbench doctor
  userbench doctor --agent openai:gpt-4o --user openai:gpt-4o --pass-k 4
  userbench doctor --agent my-model --base-url http://localhost:8000/v1 --wait 300`,
		Args:              func(cmd *cobra.Command, args []string) error { return spacedValues(cmd, os.Args[1:], args) },
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	e.flags(cmd)
	a.judgeFlags(cmd)
	format := formatFlag(cmd, "text", "json")
	all := cmd.Flags().Bool("all", false, "show every setting, defaults included")
	wait := cmd.Flags().Float64("wait", 60, "give each model up to `SECONDS` to answer a prompt")
	completeFlag(cmd, "wait", words())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		const day = 86400
		if inRange := *wait > 0 && *wait <= day; !inRange {
			return misuse(cmd, "--wait is %v; give a number of seconds above 0, up to %d", *wait, day)
		}
		p := e.patient()
		p.AllSettings, p.Wait = *all, time.Duration(*wait*float64(time.Second))
		return a.examine(cmd.Context(), p, *format)
	}
	return cmd
}

func (a *app) examine(ctx context.Context, p doctor.Patient, format string) error {
	report, err := doctor.Examine(ctx, p)
	if err != nil {
		return err
	}
	if format == "json" {
		err = txt.WriteJSON(a.stdout, report)
	} else {
		err = report.WriteText(a.stdout)
	}
	if report.Faults > 0 {
		err = errors.Join(err, fmt.Errorf("found %s", txt.Count(report.Faults, "fault")))
	}
	return failed(err)
}

// patient plans the run as eval does, as far as its faults allow.
func (e *eval) patient() doctor.Patient {
	p := doctor.Patient{Sources: e.sources(), Swept: map[string][]string{}, Progress: e.note}
	if e.hasScreen() {
		p.Terminal, _ = e.stdout.(*os.File)
	}
	if *e.saveName != "" {
		p.Exports = legacyFolder
	}
	for _, sweep := range e.sweeps {
		p.Swept[sweep.key] = sweep.values
	}
	s, err := e.open()
	if err != nil {
		// If only the study is at fault, the rest can still be checked.
		if p.Setup, p.ConfigErr = e.setup(); p.ConfigErr == nil {
			p.PlanErr = err
		}
		return p
	}
	p.Setup, p.Study = s, *e.studyDir
	p.Plan, p.PlanErr = e.plan(s)
	p.Selection = func(suite string) string { return e.selectionText(s.Config, p.Plan, suite) }
	return p
}
