package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/txt"
	"userbench/transcripts"
)

// Table is one small table of a report, as unescaped text. Every format for people shows the same ones.
type Table struct {
	Title string
	Head  []string
	Rows  [][]string
	// TextColumns is the number of leading columns that hold words. The rest hold figures.
	TextColumns int
	Notes       []string
	// joined, if set, heads the first two columns when a terminal has room for them only as one.
	joined string
}

type column struct {
	head string
	cell func(*Group) string
}

// columnsOf makes columns from a part that a group may lack.
func columnsOf[T any](part func(*Group) *T) func(head string, cell func(*T) string) column {
	return func(head string, cell func(*T) string) column {
		return column{head, func(g *Group) string {
			if part(g) == nil {
				return absent
			}
			return cell(part(g))
		}}
	}
}

// Tables lays the report out. Show Preamble before them, and Notes after.
func (r *Report) Tables() []Table {
	tables := []Table{r.scoreTable()}
	failures := "Score with failures as zero"
	if r.By == "preference" {
		tables, failures = nil, "Failures, which are left out"
	}
	if r.Totals.Errors+r.Totals.Unfinished > 0 {
		tables = append(tables, r.groupTable(failures,
			column{"Errored", func(g *Group) string { return strconv.Itoa(g.Errors) }},
			column{"Unfinished", func(g *Group) string { return strconv.Itoa(g.Unfinished) }},
			column{"Score", func(g *Group) string { return decimal(g.ScoreWithFailures) }},
			column{"95% interval", func(g *Group) string { return span(g.ScoreWithFailuresCI, "%.3f") }},
		))
	}
	tables = append(tables, r.groupTable("Forfeits that were played again",
		column{"Replayed", func(g *Group) string { return unlessZero(g.Replayed) }},
		column{"Score before replays", func(g *Group) string { return decimal(g.ScoreBeforeReplays) }},
	))
	tables = append(tables, r.comparisonTables()...)
	tables = append(tables, r.lossTable(), r.lossGapTable(), r.wasteTable(), r.wasteGapTable())
	tables = append(tables, r.winTables()...)
	if slices.ContainsFunc(r.Groups, func(g *Group) bool { return g.MostAttempts > 1 }) {
		tables = append(tables, r.groupTable("Several attempts",
			column{"k", func(g *Group) string { return unlessZero(g.K) }},
			column{"Mean of k", func(g *Group) string { return decimal(g.MeanOfK) }},
			column{"Best of k", func(g *Group) string { return decimal(g.BestOfK) }},
		))
	}
	tables = append(tables, r.experienceTables()...)
	tables = append(tables, r.findingsTables()...)
	tables = append(tables, r.metricTables()...)
	if r.Paper != nil {
		tables = append(tables, r.Paper.table())
	}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })
}

func (r *Report) scoreTable() Table {
	columns := []column{
		{"Episodes", func(g *Group) string { return strconv.Itoa(g.Episodes) }},
		{"People", func(g *Group) string { return unlessZero(g.People) }},
		{"Score", func(g *Group) string { return decimal(g.Score) }},
		{"95% interval", func(g *Group) string { return span(g.ScoreCI, "%.3f") }},
	}
	notes := []string{"Score is the mean over episodes. " +
		"Pooled is the score pooled over aspects, where longer scenarios weigh more."}
	for _, kind := range r.floorsShown() {
		name := txt.Capital(kind.name)
		columns = append(columns, column{name, func(g *Group) string { return decimal(kind.of(g.Floors)) }})
		notes = append(notes, name+" is "+kind.meaning+".")
	}
	t := r.groupTable("Score", append(columns, column{"Pooled", func(g *Group) string { return decimal(g.Pooled) }})...)
	if slices.Contains(t.Head, "Pooled") {
		t.Notes = []string{strings.Join(notes, " ")}
	}
	return t
}

// userOf is what the episodes' domains call the simulated user, or a general word if they differ.
func userOf(episodes []*Episode) string {
	names := sortedKeys(collect(episodes, func(e *Episode) string { return e.user }))
	if len(names) != 1 || names[0] == "" {
		return "simulated user"
	}
	return names[0]
}

// practice is a reason for exclusion that people are shown apart, since it was never meant to count.
const practice = "practice"

func (r *Report) metricTables() []Table {
	return []Table{
		r.groupTable("Answers",
			column{"Best", func(g *Group) string { return percent(g.BestExist) }},
			column{"Correct", func(g *Group) string { return percent(g.CorrectExist) }},
			column{"All best", func(g *Group) string { return percent(g.AllBest) }},
			column{"Weighted", func(g *Group) string { return decimal(g.Weighted) }},
		),
		r.groupTable("Searches and questions",
			column{"Valid search", func(g *Group) string { return percent(g.ValidSearch) }},
			column{"Valid action", func(g *Group) string { return percent(g.ValidAction) }},
			column{"Miss", func(g *Group) string { return percent(g.Miss) }},
			column{"Vague", func(g *Group) string { return percent(g.Vague) }},
			column{"Chat", func(g *Group) string { return percent(g.Chat) }},
			column{"Over budget", func(g *Group) string { return percent(g.OverBudget) }},
		),
		r.groupTable("Preferences elicited",
			column{"Episodes", func(g *Group) string { return unlessZero(g.Episodes * oneIf(r.By == "preference")) }},
			column{"Active", func(g *Group) string { return percent(g.ElicitedActive) }},
			column{"Passive", func(g *Group) string { return percent(g.ElicitedPassive) }},
		),
		r.groupTable("Length of an episode",
			column{"Turns", func(g *Group) string { return figure("%.1f", g.Turns) }},
			column{"Seconds", func(g *Group) string { return figure("%.1f", g.Seconds) }},
		),
		r.spendTable("Agent's usage in total", func(g *Group) *Spend { return g.AgentSpend }),
		r.spendTable(txt.Capital(userOf(r.Records))+"'s usage in total", func(g *Group) *Spend { return g.UserSpend }),
		r.groupTable("Set aside, and forfeits",
			column{"Mixed", func(g *Group) string { return unlessZero(g.Mixed) }},
			column{"Practice", func(g *Group) string { return unlessZero(g.ExcludedBy[practice]) }},
			column{"Excluded", func(g *Group) string { return unlessZero(g.Excluded - g.ExcludedBy[practice]) }},
			column{"Duplicate", func(g *Group) string { return unlessZero(g.Duplicates) }},
			column{"Repeat", func(g *Group) string { return unlessZero(g.Repeats) }},
			column{"Forfeit (scored)", func(g *Group) string { return unlessZero(g.Forfeits) }},
		),
	}
}

// groupTable leaves out the columns and the rows that have no figure.
func (r *Report) groupTable(title string, columns ...column) Table {
	t := Table{Title: title, Head: []string{"Player"}}
	// A rule that varies is in the labels already, and one that does not is in the preamble.
	if splitsGroups(r.By) {
		t.Head = append(t.Head, txt.Capital(r.By))
	}
	t.TextColumns = len(t.Head)
	columns = slices.DeleteFunc(columns, func(c column) bool {
		return !slices.ContainsFunc(r.Groups, func(g *Group) bool { return c.cell(g) != absent })
	})
	for _, c := range columns {
		t.Head = append(t.Head, c.head)
	}
	for _, g := range r.Groups {
		row := []string{g.Label, g.Slice}[:t.TextColumns]
		for _, c := range columns {
			row = append(row, c.cell(g))
		}
		if slices.ContainsFunc(row[t.TextColumns:], func(cell string) bool { return cell != absent }) {
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

func (r *Report) spendTable(title string, role func(*Group) *Spend) Table {
	of := columnsOf(role)
	tokens := func(s *Spend, n *int) string {
		switch {
		case n == nil:
			return "unknown"
		case s.Unreported > 0:
			return strconv.Itoa(*n) + "+"
		}
		return strconv.Itoa(*n)
	}
	return r.groupTable(title,
		of("Calls", func(s *Spend) string { return strconv.Itoa(s.Calls) }),
		of("Tokens in", func(s *Spend) string { return tokens(s, s.Input) }),
		of("Tokens out", func(s *Spend) string { return tokens(s, s.Output) }),
		of("Cost", func(s *Spend) string {
			if s.Cost == nil {
				return "unknown"
			}
			return figure("$%.4f", s.Cost)
		}),
	)
}

var comparisonTitles = map[string]string{
	HumanGap:      "Gap to the humans",
	BetweenAgents: "Agent against agent",
	BetweenPeople: "People against people",
	Sweep:         "One player across a swept setting",
}

func (r *Report) comparisonTables() []Table {
	var tables []Table
	for _, kind := range comparisonKinds {
		t := Table{
			Title:       comparisonTitles[kind] + ", paired by scenario",
			Head:        []string{"A", "B", "Scenarios", "A - B", "95% interval", "p", "Holm p"},
			TextColumns: 2,
			joined:      "A against B",
		}
		var cautions footnotes
		for _, c := range r.Comparisons {
			if c.Kind != kind {
				continue
			}
			a, b := c.sideA(), c.B+cautions.cite(c.cautions("A", "B"))
			difference := figure("%+.3f", &c.Difference)
			t.Rows = append(t.Rows, []string{
				a, b, strconv.Itoa(c.Scenarios), difference, span(c.DifferenceCI, "%+.3f"), PValue(c.P), PValue(c.PHolm),
			})
		}
		if len(t.Rows) > 1 {
			t.Notes = []string{holmNote}
		}
		for i, caution := range cautions {
			t.Notes = append(t.Notes, fmt.Sprintf("[%d] %s", i+1, caution))
		}
		tables = append(tables, t)
	}
	return tables
}

// sideA is A's label, with the slice that both sides share.
func (c *Comparison) sideA() string {
	if c.Slice == "" {
		return c.A
	}
	return c.A + " / " + c.Slice
}

func (p *Paper) table() Table {
	t := Table{
		Title: "The paper's figures, measured under other conditions", TextColumns: 1,
		Head:  []string{"Model", "Score", "Best", "Correct", "Search", "Action", "Active", "Passive", "Multi"},
		Notes: []string{fmt.Sprintf("From %s; %s. Multi is the score in multi choice.", p.Source, p.Caution)},
	}
	for _, m := range p.Models {
		t.Rows = append(t.Rows, []string{
			m.Model, decimal(&m.Score), percent(&m.BestExist), percent(&m.CorrectExist), percent(&m.ValidSearch),
			percent(&m.ValidAction), percent(&m.ElicitedActive), percent(&m.ElicitedPassive), decimal(&m.MultiChoiceScore),
		})
	}
	return t
}

// Preamble accounts for every file, and states the conditions that the labels leave out.
func (r *Report) Preamble() []string {
	c := r.Totals
	scored, excluded := fmt.Sprintf("%d scored", c.Episodes), fmt.Sprintf("%d excluded", c.Excluded-c.ExcludedBy[practice])
	if c.Forfeits > 0 {
		scored += " (" + txt.Count(c.Forfeits, "forfeit") + ")"
	}
	var reasons []string
	for _, reason := range sortedKeys(c.ExcludedBy) {
		if reason != practice {
			reasons = append(reasons, fmt.Sprintf("%s: %d", reason, c.ExcludedBy[reason]))
		}
	}
	if len(reasons) > 0 {
		excluded += " (" + strings.Join(reasons, ", ") + ")"
	}
	if n := c.ExcludedBy[practice]; n > 0 {
		excluded = fmt.Sprintf("%d practice, %s", n, excluded)
	}
	lines := []string{fmt.Sprintf("%s: %s, %d errored, %d unfinished, %d mixed, %s, %d duplicate, %d repeated, %d damaged.",
		txt.Count(len(r.Records)+len(r.Damaged), "file"), scored,
		c.Errors, c.Unfinished, c.Mixed, excluded, c.Duplicates, c.Repeats, len(r.Damaged))}
	if shared := withoutDefaults(r.Shared); shared != "" {
		lines = append(lines, "Conditions: "+shared+".")
	}
	for _, g := range r.Groups {
		details := Conditions{}
		for _, each := range conditions {
			value := g.Conditions[each.name]
			aided := each.name == aids && value != string(transcripts.NoAids) && r.Shared[aids] == ""
			if (each.role == own || aided) && value != "" && !strings.Contains(g.FullLabel, each.name+"="+value) {
				details[each.name] = value
			}
		}
		line := g.Player + ": " + details.String() + "."
		if len(details) > 0 && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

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

func unlessZero(n int) string { return figure("%d", positive(n)) }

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
