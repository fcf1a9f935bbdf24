package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"userbench/internal/txt"
)

// absent stands for a figure that has no value.
const absent = "-"

func figure[T int | float64](format string, value *T) string {
	if value == nil {
		return absent
	}
	return fmt.Sprintf(format, *value)
}

func decimal(value *float64) string { return figure("%.3f", value) }

func percent(share *float64) string {
	if share == nil {
		return absent
	}
	return fmt.Sprintf("%.1f%%", 100**share)
}

func span(i *Interval, format string) string {
	if i == nil {
		return absent
	}
	return fmt.Sprintf("["+format+", "+format+"]", i[0], i[1])
}

func unlessZero(n int) string {
	if n == 0 {
		return absent
	}
	return strconv.Itoa(n)
}

// footnotes are numbered from 1, and shared by the rows of a table or a plot.
type footnotes []string

// cite adds the notes that are new, and returns the marks for all.
func (f *footnotes) cite(notes []string) (marks string) {
	for _, note := range notes {
		if !slices.Contains(*f, note) {
			*f = append(*f, note)
		}
		marks += fmt.Sprintf(" [%d]", slices.Index(*f, note)+1)
	}
	return marks
}

// cautions says why a comparison may not be like for like, calling its sides a and b.
func (c *Comparison) cautions(a, b string) []string {
	notes := notTheSame(c.Differs, a, b)
	if c.Failed > 0 {
		notes = append(notes, "Leaves out "+txt.Count(c.Failed, "scenario")+" that one side began but did not finish.")
	}
	return notes
}

func notTheSame(differs map[string][2]string, a, b string) (notes []string) {
	for _, name := range sortedKeys(differs) {
		ofA, ofB := cmp.Or(differs[name][0], "none"), cmp.Or(differs[name][1], "none")
		notes = append(notes, fmt.Sprintf("Not the same %s: %s had %s, and %s had %s.", name, a, ofA, b, ofB))
	}
	return notes
}
