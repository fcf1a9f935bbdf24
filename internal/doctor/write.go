package doctor

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"userbench/internal/txt"
)

const width = 80

// WriteText lays the report out for 80 columns. A word that is longer, such as a path, is kept whole.
func (r *Report) WriteText(w io.Writer) error {
	var page strings.Builder
	r.writeSettings(&page)
	page.WriteString("Checks\n")
	for _, c := range r.Checks {
		status := string(c.Status)
		if c.Status == Fault {
			status = strings.ToUpper(status)
		}
		hang(&page, fmt.Sprintf("  %-8s%-10s", status, c.Name), c.Detail)
	}
	if r.Estimate != nil {
		r.Estimate.write(&page)
	}
	if r.Faults == 0 {
		page.WriteString("\nNo faults found.\n")
	}
	_, err := io.WriteString(w, page.String())
	return err
}

func (r *Report) writeSettings(page *strings.Builder) {
	if len(r.Settings) == 0 {
		return
	}
	const widestKey = 36
	keyWidth := 0
	for _, s := range r.Settings {
		keyWidth = min(max(keyWidth, len(s.Key)), widestKey)
	}
	page.WriteString("Settings\n")
	for _, s := range r.Settings {
		hang(page, fmt.Sprintf("  %-*s  ", keyWidth, s.Key), s.Value+" ("+s.From+")")
	}
	page.WriteString("\n")
}

func (e *Estimate) write(page *strings.Builder) {
	fmt.Fprintf(page, "\nEstimate for the %s left\n", txt.Count(e.Episodes, "episode"))
	if len(e.Seats) == 0 {
		page.WriteString("  No model is called, so the run is free.\n")
		return
	}
	row := func(cells ...any) {
		page.WriteString(strings.TrimRight(fmt.Sprintf("    %-9s%10s%12s%12s%12s", cells...), " ") + "\n")
	}
	for _, s := range e.Seats {
		title, dollars := "The "+s.Seat+", "+s.Model, ""
		if s.Seat == judgeRole {
			title += ", for each pair that compare is given"
		}
		if s.Typical.Dollars != nil {
			dollars = "dollars"
		}
		hang(page, "  ", title)
		row("", "calls", "tokens in", "tokens out", dollars)
		row(s.Typical.cells("typical")...)
		row(s.Most.cells("most")...)
	}
	page.WriteString("\n")
	for _, note := range e.Assumptions {
		hang(page, "  - ", note)
	}
}

func (s Spend) cells(name string) []any {
	dollars := ""
	if s.Dollars != nil {
		dollars = fmt.Sprintf("%.2f", *s.Dollars)
	}
	if dollars == "0.00" && *s.Dollars > 0 {
		dollars = "<0.01"
	}
	return []any{name, round(float64(s.Calls)), round(float64(s.Input)), round(float64(s.Output)), dollars}
}

// hang wraps text beside a heading. It breaks only at spaces, so that a flag or a path can be copied.
func hang(page *strings.Builder, heading, text string) {
	line, indent := heading, strings.Repeat(" ", ansi.StringWidth(heading))
	for i, word := range strings.Fields(text) {
		switch {
		case i == 0:
			line += word
		case ansi.StringWidth(line+" "+word) > width:
			page.WriteString(line + "\n")
			line = indent + word
		default:
			line += " " + word
		}
	}
	page.WriteString(line + "\n")
}
