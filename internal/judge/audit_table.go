package judge

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"userbench/internal/txt"
	"userbench/transcripts"
)

// WriteTable prints the figures, the confusions and the wrong rows as plain text.
func (r AuditResult) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	writeFigure(table, "Questions right", r.Ask.Right, r.Ask.Total)
	writeFigure(table, "Searches right", r.Search.Right, r.Search.Total)
	writeFigure(table, "False reveals", r.FalseReveals.Count, r.FalseReveals.Total)
	r.writeMatrix(table, AskKind, "Questions")
	r.writeMatrix(table, SearchKind, "Searches")
	writeWrong(table, "Text", r.Wrong)
	return table.Flush()
}

func writeFigure(table io.Writer, name string, count, total int) {
	fmt.Fprintf(table, "%s\t%d of %d\t%s\n", name, count, total, share(count, total))
}

func writeWrong(table io.Writer, lastColumn string, rows []Wrong) {
	if len(rows) > 0 {
		fmt.Fprintf(table, "\nLine\tWant\tGot\t%s\n", lastColumn)
	}
	for _, wrong := range rows {
		// Quoting keeps control characters in the file away from the terminal.
		fmt.Fprintf(table, "%d\t%s\t%s\t%s", wrong.Line, wrong.Want, wrong.Got, excerpt(wrong.Text))
		if wrong.Revealed != "" {
			fmt.Fprintf(table, " revealed %s", excerpt(wrong.Revealed))
		}
		fmt.Fprintln(table)
	}
}

func share(count, total int) string {
	if total == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(count)/float64(total))
}

func excerpt(text string) string {
	const longest = 100
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest-3]) + "..."
	}
	return fmt.Sprintf("%q", text)
}

func (r AuditResult) writeMatrix(table io.Writer, kind, title string) {
	var wants, gots []string
	counts := map[[2]string]int{}
	for _, cell := range r.Confusions {
		if cell.Kind == kind {
			wants = append(wants, cell.Want)
			gots = append(gots, cell.Want, cell.Got)
			counts[[2]string{cell.Want, cell.Got}] = cell.Count
		}
	}
	if len(wants) == 0 {
		return
	}
	slices.Sort(gots)
	gots = slices.Compact(gots)
	fmt.Fprintf(table, "\n%s: want \\ got\t%s\n", title, strings.Join(gots, "\t"))
	for _, want := range slices.Compact(wants) {
		fmt.Fprint(table, want)
		for _, got := range gots {
			fmt.Fprintf(table, "\t%d", counts[[2]string{want, got}])
		}
		fmt.Fprintln(table)
	}
}

// WriteTable prints each kind that has rows, as plain text.
func (j Judged) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	judgedBy := func(judge transcripts.Actor) {
		fmt.Fprintf(table, "\nJudged by %s (prompt %s, %s)\n", txt.Line(judge.Name), judge.Version, judge.Setup)
	}
	if p := j.Pair; p != nil {
		writeFigure(table, "Pairs right", p.Right, p.Total)
		fmt.Fprintf(table, "Wrong: the other side\t%d\nWrong: a tie\t%d\n", p.Opposite, p.Ties)
		fmt.Fprintf(table, "Wrong: the orders disagree\t%d\nWrong: unreadable\t%d\n", p.Splits, p.Unreadable)
		fmt.Fprintf(table, "Left out: labelled neither\t%d\n", p.Neither)
		writeWrong(table, "Scenario", p.Wrong)
		judgedBy(p.Judge)
	}
	if r := j.Reply; r != nil {
		if j.Pair != nil {
			fmt.Fprintln(table)
		}
		r.write(table)
		judgedBy(r.Judge)
	}
	return table.Flush()
}

func (r *ReplyResult) write(table io.Writer) {
	fmt.Fprint(table, "Replies against references\tSame\tDifferent\tUnreadable\tSame, of the readable\n")
	for _, measure := range Measures {
		m := r.Measures[measure]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\n", measure, m.Same, m.Different, m.Unreadable, share(m.Same, m.Same+m.Different))
	}
	heading := "\nLine\t" + strings.Join(Measures, "\t") + "\tThe traveller's reply\n"
	for _, row := range r.Rows {
		cells, matched := "", true
		for _, measure := range Measures {
			cells += string(row.Verdicts[measure]) + "\t"
			matched = matched && row.Verdicts[measure] == Same
		}
		if !matched {
			fmt.Fprintf(table, "%s%d\t%s%s\n", heading, row.Line, cells, excerpt(row.Reply))
			heading = ""
		}
	}
}
