package study

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"userbench/internal/report"
	"userbench/internal/txt"
)

// WriteTable writes the status as text that fits 80 columns.
func (st *Status) WriteTable(w io.Writer) error {
	const width = 80
	page := "Nobody has consented yet, so study.toml can still be changed.\n"
	if st.Study != "" {
		page = fmt.Sprintf("Study %s, frozen on %s.\n", st.Study, st.Frozen.Format(time.DateOnly))
	}
	score := st.scoreTable()
	if st.Without != nil {
		score.Notes = slices.Insert(score.Notes, 0, st.floors())
	}
	for _, t := range []report.Table{st.peopleTable(), st.episodeTable(), st.coverageTable(), score, st.participantTable()} {
		if len(t.Rows) > 0 {
			page += "\n" + strings.Join(t.Lines(width), "\n") + "\n"
		}
	}
	_, err := io.WriteString(w, page)
	return err
}

func counts(numbers ...int) (cells []string) {
	for _, n := range numbers {
		cells = append(cells, strconv.Itoa(n))
	}
	return cells
}

func (st *Status) peopleTable() report.Table {
	p := st.People
	return report.Table{
		Title: "People",
		Head:  []string{"Invited", "Declined", "Consented", "Finished", "Withdrawn"},
		Rows:  [][]string{counts(p.Invited, p.Declined, p.Consented, p.Finished, p.Withdrawn)},
	}
}

func (st *Status) episodeTable() report.Table {
	e, median := st.Episodes, "-"
	if e.MedianSeconds != nil {
		median = time.Duration(*e.MedianSeconds * float64(time.Second)).Round(time.Second).String()
	}
	t := report.Table{
		Title: "Episodes, without practice",
		Head:  []string{"Finished", "In progress", "Abandoned", "Median time"},
		Rows:  [][]string{append(counts(e.Finished, e.InProgress, e.Abandoned), median)},
	}
	if e.ByScript > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("A script played %d of the finished episodes, which are in no human score.", e.ByScript))
	}
	for _, file := range st.Damaged {
		t.Notes = append(t.Notes, "Damaged, and left out: "+file.Problem)
	}
	return t
}

var tierOrder = []string{"easy", "medium", "hard", "other"}

func (st *Status) coverageTable() report.Table {
	t := report.Table{
		Title:       fmt.Sprintf("Coverage, against a target of %d for each scenario", st.Target),
		Head:        []string{"Tier", "Scenarios", "Unplayed", "At target", "Finished", "Scored"},
		TextColumns: 1,
	}
	for _, tier := range append(slices.Clone(tierOrder), "all") {
		var scenarios, unplayed, reached, finished, scored int
		for _, c := range st.Coverage {
			if c.Tier != tier && tier != "all" {
				continue
			}
			scenarios++
			finished += c.Finished
			scored += c.Scored
			if c.Finished == 0 {
				unplayed++
			} else if c.Finished >= st.Target {
				reached++
			}
		}
		if scenarios > 0 {
			t.Rows = append(t.Rows, append([]string{tier}, counts(scenarios, unplayed, reached, finished, scored)...))
		}
	}
	return t
}

func (st *Status) scoreTable() report.Table {
	t := report.Table{Title: "Human score", Head: []string{"Exclusion rules", "Episodes", "People", "Score", "95% interval"}, TextColumns: 1}
	if st.Without == nil {
		return t
	}
	row := func(name string, g *report.Group) []string {
		if g == nil {
			return []string{name, "0", "0", "-", "-"}
		}
		interval := "-"
		if g.ScoreCI != nil {
			interval = fmt.Sprintf("[%.3f, %.3f]", g.ScoreCI[0], g.ScoreCI[1])
		}
		return slices.Concat([]string{name}, counts(g.Episodes, g.People), []string{fmt.Sprintf("%.3f", *g.Score), interval})
	}
	t.Rows = [][]string{row("applied", st.With), row("not applied", st.Without)}
	for _, rule := range slices.Sorted(maps.Keys(st.Episodes.Excluded)) {
		t.Notes = append(t.Notes, fmt.Sprintf("The rule %s leaves out %s.", rule, txt.Count(st.Episodes.Excluded[rule], "episode")))
	}
	if g := st.Without; g.Errors+g.Unfinished > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("With %s counted as zero and no rule applied, the score is %.3f.",
			txt.Count(g.Errors+g.Unfinished, "unfinished episode"), *g.ScoreWithFailures))
	}
	t.Notes = append(t.Notes, st.Notes...)
	return t
}

const floorsLead = "Scores that take no skill, with no rule applied: "

// floors needs a scored episode.
func (st *Status) floors() string { return floorsLead + st.Without.DescribeFloors() + "." }

func (st *Status) participantTable() report.Table {
	t := report.Table{Title: "Participants", Head: []string{"Person", "Completion code", "Assigned", "Finished"}, TextColumns: 2}
	for _, p := range st.Participants {
		t.Rows = append(t.Rows, append([]string{p.Person, cmp.Or(p.CompletionCode, "-")}, counts(p.Assigned, p.Finished)...))
	}
	return t
}
