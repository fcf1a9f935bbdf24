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
	score.Notes = append(st.floors(), score.Notes...)
	for _, t := range []report.Table{
		st.peopleTable(), st.conditionTable(), st.episodeTable(), st.coverageTable(), score, st.differenceTable(),
		st.checkTable(), st.answerTable(), st.participantTable(),
	} {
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
	t := report.Table{
		Title: "People",
		Head:  []string{"Invited", "Declined", "Consented", "Finished", "Withdrawn"},
		Rows:  [][]string{counts(p.Invited, p.Declined, p.Consented, p.Finished, p.Withdrawn)},
	}
	if p.ScreenedOut > 0 {
		t.Head, t.Rows[0] = append(t.Head, "Screened out"), append(t.Rows[0], strconv.Itoa(p.ScreenedOut))
		t.Notes = append(t.Notes, fmt.Sprintf("Of those screened out, %d failed an eligibility question and %d the comprehension check.",
			p.Ineligible, p.ScreenedOut-p.Ineligible))
	}
	if st.Places != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("The recruiting link has filled %d of %s. Everyone who came by it counts as invited, "+
			"but those who declined, were screened out, withdrew or waited too long to consent hold no place.",
			st.Places.Taken, txt.Count(st.Places.Of, "place")))
	}
	return t
}

func clock(seconds *float64) string {
	if seconds == nil {
		return "-"
	}
	return time.Duration(*seconds * float64(time.Second)).Round(time.Second).String()
}

func (st *Status) episodeTable() report.Table {
	e := st.Episodes
	t := report.Table{
		Title: "Episodes, without practice",
		Head:  []string{"Finished", "In progress", "Abandoned", "Median time"},
		Rows:  [][]string{append(counts(e.Finished, e.InProgress, e.Abandoned), clock(e.MedianSeconds))},
	}
	if e.ByScript > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("A script played %d of the finished episodes, which are in no human score.", e.ByScript))
	}
	if m := st.Monitored; m != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("Of %s begun in a browser, %d had pasted text and %d had time in another tab or window.",
			txt.Count(m.Episodes, "episode"), m.Pasted, m.Away))
	}
	for _, file := range st.Damaged {
		t.Notes = append(t.Notes, "Damaged, and left out: "+file.Problem)
	}
	return t
}

var tierOrder = []string{"easy", "medium", "hard", "other"}

func (st *Status) coverageTable() report.Table {
	t := report.Table{
		Title:       fmt.Sprintf("Coverage, against a target of %d for each scenario%s", st.Target, only(len(st.Conditions) > 1, " in each condition")),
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
			} else if c.least() >= st.Target {
				reached++
			}
		}
		if scenarios > 0 {
			t.Rows = append(t.Rows, append([]string{tier}, counts(scenarios, unplayed, reached, finished, scored)...))
		}
	}
	return t
}

// scored lists the conditions that have a score. A study without conditions is one with no name.
func (st *Status) scored() []ConditionStatus {
	all := st.Conditions
	if len(all) == 0 {
		all = []ConditionStatus{{With: st.With, Without: st.Without}}
	}
	return slices.DeleteFunc(slices.Clone(all), func(c ConditionStatus) bool { return c.Without == nil })
}

// withCondition puts a condition's name before a row, if the study has any.
func (st *Status) withCondition(name string, cells ...string) []string {
	if len(st.Conditions) == 0 {
		return cells
	}
	return append([]string{name}, cells...)
}

func inCondition(name string) string {
	if name == "" {
		return ""
	}
	return " in condition " + name
}

func intervalCell(ci *report.Interval) string {
	if ci == nil {
		return "-"
	}
	return fmt.Sprintf("[%.3f, %.3f]", ci[0], ci[1])
}

func scoreRow(rules string, g *report.Group) []string {
	if g == nil {
		return []string{rules, "0", "0", "-", "-"}
	}
	return []string{rules, strconv.Itoa(g.Episodes), strconv.Itoa(g.People), fmt.Sprintf("%.3f", *g.Score), intervalCell(g.ScoreCI)}
}

func (st *Status) scoreTable() report.Table {
	t := report.Table{Title: "Human score", Head: st.withCondition("Condition", "Exclusion rules", "Episodes", "People", "Score", "95% interval")}
	t.TextColumns = len(t.Head) - 4
	for _, rule := range slices.Sorted(maps.Keys(st.Episodes.Excluded)) {
		t.Notes = append(t.Notes, fmt.Sprintf("The rule %s leaves out %s.", rule, txt.Count(st.Episodes.Excluded[rule], "episode")))
	}
	for _, c := range st.scored() {
		t.Rows = append(t.Rows,
			st.withCondition(c.Name, scoreRow("applied", c.With)...), st.withCondition(c.Name, scoreRow("not applied", c.Without)...))
		if g := c.Without; g.Errors+g.Unfinished > 0 {
			t.Notes = append(t.Notes, fmt.Sprintf("With %s counted as zero and no rule applied, the score%s is %.3f.",
				txt.Count(g.Errors+g.Unfinished, "unfinished episode"), inCondition(c.Name), *g.ScoreWithFailures))
		}
	}
	t.Notes = append(t.Notes, st.Notes...)
	return t
}

func (st *Status) floors() (sentences []string) {
	for _, c := range st.scored() {
		sentences = append(sentences,
			"Scores that take no skill"+inCondition(c.Name)+", with no rule applied: "+c.Without.DescribeFloors()+".")
	}
	return sentences
}

func (st *Status) participantTable() report.Table {
	t := report.Table{Title: "Participants", Head: st.withCondition("Condition", "Person", "Completion code", "Assigned", "Finished")}
	t.TextColumns = len(t.Head) - 2
	for _, p := range st.Participants {
		code := cmp.Or(p.CompletionCode, only(p.ScreenedOut != "", "screened out"), "-")
		t.Rows = append(t.Rows, st.withCondition(p.Condition, p.Person, code, strconv.Itoa(p.Assigned), strconv.Itoa(p.Finished)))
	}
	return t
}
