package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"userbench/internal/study"
	"userbench/internal/txt"
)

func studyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study",
		Short: "Run a study with human players, from invitation to export",
		Long: `Run a study with human players, from invitation to export.

The order is init, invite or link, play or serve, status, payments, export. eval --study runs a
model under the same conditions, and report gives the paired gap.`,
	}
	cmd.AddCommand(
		studyInitCommand(a),
		studyPlanCommand(a),
		studyInviteCommand(a),
		studyLinkCommand(a),
		studyPlayCommand(a),
		studyServeCommand(a),
		studyPreviewCommand(a),
		studyStatusCommand(a),
		studyPaymentsCommand(a),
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
	local, err := a.setup()
	if err != nil {
		return nil, err
	}
	s, err := study.Open(dir, local.Config)
	if err != nil {
		return nil, err
	}
	s.Setup.Warn, s.Setup.StateDir = a.warn, local.StateDir
	return s, nil
}

// withStudy opens the study that a command names, and then runs the command.
func (a *app) withStudy(run func(context.Context, *study.Study) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s, err := a.study(args[0])
		if err != nil {
			return err
		}
		return run(cmd.Context(), s)
	}
}

func studyInitCommand(a *app) *cobra.Command {
	var domain string
	cmd := &cobra.Command{
		Use:     "init DIR",
		Short:   "Make a study folder with a commented study.toml",
		Example: "  userbench study init pilot",
		RunE: func(_ *cobra.Command, args []string) error {
			path, err := study.Init(args[0], domain)
			if err != nil {
				return err
			}
			a.say("Wrote %s. It can be edited until the first person consents.\nNext, make invitation codes with userbench study invite, or a recruiting link with userbench study link.", path)
			return nil
		},
	}
	cmd.Flags().StringVar(&domain, "domain", "", "the study's domain, as `NAME|DIR`: a shipped one, or a folder of your own")
	completeFlag(cmd, "domain", completeDomains)
	return cmd
}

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
			return err
		}
		for i, code := range codes {
			if a.say("%s", code); a.unsaid != nil {
				// Codes that nobody has would count towards the target. Main reports the failure.
				return s.Revoke(codes[i:])
			}
		}
		a.warn("made " + txt.Count(len(codes), "code") + "; keep them now, since they cannot be shown again")
		return nil
	}
	return cmd
}

func studyStatusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status DIR",
		Short: "Show completion, coverage, time and the score so far",
		Long: `Show completion, coverage, time, completion codes, and the score so far with and without
the exclusion rules. It can be run while people play.`,
		Example: `  userbench study status pilot
  userbench study status pilot --format json`,
	}
	format := formatFlag(cmd, "table", "json")
	cmd.RunE = a.withStudy(func(ctx context.Context, s *study.Study) error {
		status, err := s.Status(ctx)
		switch {
		case err != nil:
			return err
		case *format == "json":
			return failed(txt.WriteJSON(a.stdout, status))
		}
		return failed(status.WriteTable(a.stdout))
	})
	return cmd
}

func studyExportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write the pseudonymous transcripts, CSV tables and a methods summary",
		Long: `Write the pseudonymous transcripts, CSV tables for people and episodes, and a methods summary.

Completion codes, reasons, notes, free-text answers, pasted text and clock times are left out,
unless --identifying is given. Worker ids are always left out.
Running it again brings the export up to date, but for any file that you edited or deleted.`,
		Example: `  userbench study export pilot
  userbench study export pilot --out release`,
	}
	out := textFlag(cmd, "out", "write to this `FOLDER` (default: export, inside the study)", folders)
	identifying := cmd.Flags().Bool("identifying", false, "include completion codes, reasons, notes, free-text answers, pasted text and clock times")
	cmd.RunE = a.withStudy(func(ctx context.Context, s *study.Study) error {
		done, err := s.Export(ctx, study.ExportOptions{Out: *out, Identifying: *identifying})
		if err != nil {
			return err
		}
		for _, file := range done.Status.Damaged {
			a.warn("damaged, and left out: " + file.Problem)
		}
		for _, path := range done.Kept {
			a.warn("left as it is, since you may have edited or deleted it: " + path)
		}
		if len(done.Kept) > 0 {
			a.warn("what was left may be out of date or identify people; for a whole export, name a new folder with --out")
		}
		a.say("Exported %s and %s to %s.", txt.Count(len(done.Status.Participants), "participant"),
			txt.Count(done.Status.Episodes.Finished, "finished episode"), done.Folder)
		if *identifying {
			a.say("It holds completion codes, reasons, notes, free-text answers, pasted text and clock times, which can identify people.")
		}
		a.say("Read its README.md before you publish it.")
		return nil
	})
	return cmd
}

func studyWithdrawCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "withdraw DIR",
		Short: "Erase one person's data, and revoke their code",
		Long: `Erase one person's transcripts, reviews, reasons, questionnaire answers, pasted text, time away,
assignments and worker id, and revoke their code.

This cannot be undone. Only a count is kept. Exports inside the study lose their rows and files,
and your edits there stay.`,
		Example: `  userbench study withdraw pilot --code 7K2M-9QXD-4TBN-R8HW-C3ZF
  userbench study withdraw pilot --person p-4hq8zt2c
  userbench study withdraw pilot --worker 5f3c9a1be27d4c0012ab34cd`,
	}
	code := textFlag(cmd, "code", "the person's invitation or return `CODE`", words())
	person := textFlag(cmd, "person", "the person's `PSEUDONYM`, as study status shows it", words())
	worker := textFlag(cmd, "worker", "the person's `ID` on the recruiting site", words())
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var w study.Withdrawal
		switch {
		case *worker != "" && *code+*person == "":
			w, err = study.WithdrawWorker(cmd.Context(), args[0], *worker)
		case *worker == "" && (*code == "") != (*person == ""):
			w, err = study.Withdraw(cmd.Context(), args[0], *code, *person)
		default:
			return misuse(cmd, "withdraw needs one of --code, --person and --worker")
		}
		if err != nil {
			return err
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

func studyMovedCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "moved DIR",
		Short: "Confirm that the traveller's model has only moved to another address",
		Long: `Confirm that the traveller's model has only moved to another address.

Change user.base_url in study.toml first. Episodes from before and after then count as one group.`,
		Example: "  userbench study moved pilot",
		RunE: a.withStudy(func(_ context.Context, s *study.Study) error {
			if err := s.ConfirmMove(); err != nil {
				return err
			}
			a.say("The study goes on at the traveller's new address. Start any running study serve again.")
			return nil
		}),
	}
}
