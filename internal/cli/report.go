package cli

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/report"
	"userbench/internal/setup"
	"userbench/internal/study"
	"userbench/transcripts"
)

type reportWriter func(io.Writer, *report.Report) error

var reportWriters = map[string]reportWriter{
	"table":    report.WriteTableWithCharts,
	"json":     report.WriteJSON,
	"csv":      report.WriteCSV,
	"markdown": report.WriteMarkdown,
	"latex":    report.WriteLaTeX,
	"html":     report.WriteHTML,
}

func reportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [PATH...]",
		Short: "Give metrics, intervals and paired comparisons for transcripts",
		Long: `Give metrics, 95% intervals and paired comparisons for any mix of transcripts.

A PATH is a transcript, or a folder that is searched for *.jsonl at any depth. Episodes with
different data, rules, travellers or views are never pooled. A damaged file is named and skipped.

With no PATH, report takes your episodes, wherever you played them, and the out folder.`,
		Example: `  userbench report
  userbench report transcripts/runs
  userbench report people models --by tier --format markdown
  userbench report transcripts/runs --format csv --episodes
  userbench report people models --main-table --row human=People --row 'gpt-4o max_steps=20=GPT-4o'`,
		Args:              needs("a transcript or a folder", 0, -1),
		ValidArgsFunction: files("jsonl"),
	}
	format := formatFlag(cmd, "table", "json", "csv", "markdown", "latex", "html")
	by := textFlag(cmd, "by", "break down by `KEY`: tier, env, split, aspect, player, preference, a rule such as max_steps, or a facet such as feedback", words(report.ByKeys()...))
	episodes := cmd.Flags().Bool("episodes", false, "write CSV with a row for each episode")
	comparisons := cmd.Flags().Bool("comparisons", false, "write CSV with a row for each comparison")
	mainTable := cmd.Flags().Bool("main-table", false, "write LaTeX with only the main table, in the layout of the paper's")
	figures := textFlag(cmd, "figures", "also write figures as SVG and PDF into `DIR`", folders)
	rows := cmd.Flags().StringArray("row", nil, "name a group with `MATCH=NAME`, where MATCH is words from its label; repeat it in the rows' order")
	var options report.Options
	cmd.Flags().BoolVar(&options.Paper, "paper", false, "add the paper's figures, which were measured under other conditions")
	cmd.Flags().Int64Var(&options.Seed, "seed", 0, "seed `N` for the bootstrap of an agent's score")
	cmd.Flags().IntVar(&options.Resamples, "resamples", report.DefaultResamples, "draw `N` bootstrap resamples for an agent's score")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		options.By = strings.ToLower(*by)
		for _, row := range *rows {
			options.Rows = append(options.Rows, report.ParseRow(row))
		}
		write := reportWriters[*format]
		formatOtherThan := func(name string) bool { return cmd.Flags().Changed("format") && *format != name }
		switch {
		case *episodes && formatOtherThan("csv"):
			return misuse(cmd, "--episodes writes CSV, so it cannot go with --format %s", *format)
		case *comparisons && (*episodes || formatOtherThan("csv")):
			return misuse(cmd, "--comparisons writes a CSV of its own, so it cannot go with --episodes or another format")
		case *mainTable && (*episodes || *comparisons || formatOtherThan("latex")):
			return misuse(cmd, "--main-table writes LaTeX, so it cannot go with --episodes, --comparisons or another format")
		case options.Paper && (*episodes || *comparisons || *format == "csv"):
			return misuse(cmd, "--paper cannot go in CSV, where its figures would pass for yours; choose another format")
		case options.Resamples == 0:
			return misuse(cmd, "--resamples cannot be 0")
		case *episodes:
			write = report.WriteEpisodesCSV
		case *comparisons:
			write = report.WriteComparisonsCSV
		case *mainTable:
			write = spoiling(a.bareSetup(), report.WriteMainTable, false)
		default:
			write = spoiling(a.bareSetup(), write, *format == "html")
		}
		if *figures != "" {
			write = a.withFigures(*figures, write)
		}
		paths, err := a.namedOrStored(cmd, paths)
		if err != nil {
			return err
		}
		return a.report(cmd.Context(), paths, options, write, *episodes || *comparisons || *format == "csv")
	}
	return cmd
}

// namedOrStored gives what the Results screen shows if no path is named.
func (a *app) namedOrStored(cmd *cobra.Command, named []string) ([]string, error) {
	if len(named) > 0 {
		return named, nil
	}
	s, err := a.setup()
	if err != nil {
		return nil, err
	}
	paths := s.StoredPaths()
	if len(paths) == 0 {
		return nil, misuse(cmd, "report needs a transcript or a folder, since no episodes are saved yet")
	}
	return paths, nil
}

// withFigures writes the figures first, so that a folder that cannot take them leaves no report that looks whole.
func (a *app) withFigures(dir string, write reportWriter) reportWriter {
	return func(w io.Writer, r *report.Report) error {
		paths, err := r.WriteFigures(dir)
		if err != nil {
			return err
		}
		if len(paths) == 0 {
			a.warn("wrote no figures, since no group has a score")
		}
		for _, path := range paths {
			a.warn("wrote " + path)
		}
		return write(w, r)
	}
}

// spoiling marks the scenarios that a report gives away before writing it. A page also holds conversations.
func spoiling(s *setup.Setup, write reportWriter, page bool) reportWriter {
	return func(w io.Writer, r *report.Report) error {
		s.MarkReportSeen(r)
		if page {
			var answered []string
			for _, e := range report.HTMLEpisodes(r) {
				if report.HTMLShowsAnswers(e) {
					answered = append(answered, e.Path)
				} else if t, err := transcripts.Read(e.Path); err == nil {
					s.MarkShown(e.Path, t)
				}
			}
			s.MarkFilesSeen(answered...)
		}
		return write(w, r)
	}
}

func (a *app) report(ctx context.Context, paths []string, options report.Options, write reportWriter, noteless bool) error {
	if err := options.Validate(); err != nil {
		return err
	}
	episodes, damaged, err := a.loadEpisodes(ctx, paths)
	if err != nil {
		return err
	}
	episodes, notes, err := study.Screen(episodes)
	if err != nil {
		return err
	}
	options.Context = ctx
	r, err := report.Build(episodes, damaged, options)
	if err != nil {
		return err
	}
	r.Notes = append(r.Notes, notes...)
	if noteless && len(notes) > 0 {
		a.warn(strings.Join(notes, " "))
	}
	return failed(write(a.stdout, r))
}

// loadEpisodes names each damaged file, and refuses paths with no sound transcript.
func (a *app) loadEpisodes(ctx context.Context, paths []string) ([]report.Episode, []report.Damaged, error) {
	// Nearly all that reading allocates is garbage at once, so collecting half as often saves time and costs little memory.
	defer debug.SetGCPercent(debug.SetGCPercent(200))
	episodes, damaged, err := report.UserCache().Load(ctx, paths...)
	if err != nil {
		return nil, nil, err
	}
	for _, file := range damaged {
		// The problem may say what the rules make of a pick or a question.
		a.bareSetup().MarkFilesSeen(file.Path)
		a.warn("skipped " + strings.ReplaceAll(file.Problem, "\n", " "))
	}
	switch {
	case len(episodes) > 0:
		return episodes, damaged, nil
	case len(damaged) > 0:
		return nil, nil, errors.New("there is nothing to report, since every file was skipped for the reason given above")
	default:
		return nil, nil, noTranscripts(paths)
	}
}
