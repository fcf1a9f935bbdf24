package judge

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// WriteTable prints the figures, the confusions and the wrong rows as plain text.
func (r AuditResult) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	figure := func(name string, count, total int) {
		fmt.Fprintf(table, "%s\t%d of %d\t%s\n", name, count, total, share(count, total))
	}
	figure("Questions right", r.Ask.Right, r.Ask.Total)
	figure("Searches right", r.Search.Right, r.Search.Total)
	figure("False reveals", r.FalseReveals.Count, r.FalseReveals.Total)
	r.writeMatrix(table, AskKind, "Questions")
	r.writeMatrix(table, SearchKind, "Searches")
	if len(r.Wrong) > 0 {
		fmt.Fprint(table, "\nLine\tWant\tGot\tText\n")
	}
	for _, wrong := range r.Wrong {
		// Quoting keeps control characters in the file away from the terminal.
		fmt.Fprintf(table, "%d\t%s\t%s\t%s", wrong.Line, wrong.Want, wrong.Got, excerpt(wrong.Text))
		if wrong.Revealed != "" {
			fmt.Fprintf(table, " revealed %s", excerpt(wrong.Revealed))
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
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
			wants, gots = append(wants, cell.Want), append(gots, cell.Want, cell.Got)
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
