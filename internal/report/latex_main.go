package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/txt"
)

// mainColumn is a column of the paper's main table. Neighbours with the same over share that header.
type mainColumn struct {
	over, head string
	cell       func(*Group) string
	// meaning is a sentence for the notes.
	meaning string
}

func hundredths(share *float64) string { return strings.TrimSuffix(percent(share), "%") }

var episodesColumn = mainColumn{head: "n", cell: func(g *Group) string { return strconv.Itoa(g.Episodes) }}

var mainColumns = []mainColumn{{
	over: "Score", head: "Mean", cell: func(g *Group) string { return decimal(g.Score) },
	meaning: "An aspect scores 1 for the best option and 0.8 for another correct one, averaged over aspects, then episodes.",
}, {
	over: "Score", head: "95% interval", cell: func(g *Group) string { return span(g.ScoreCI, "%.3f") },
}, {
	over: "Exist rate", head: "Best", cell: func(g *Group) string { return decimal(g.BestExist) },
	meaning: "Exist rates are the shares of aspects with the best answer, and with any correct one.",
}, {
	over: "Exist rate", head: "Correct", cell: func(g *Group) string { return decimal(g.CorrectExist) },
}, {
	over: "Valid (%)", head: "Search", cell: func(g *Group) string { return hundredths(g.ValidSearch) },
	meaning: "A valid search gave results.",
}, {
	over: "Valid (%)", head: "Action", cell: func(g *Group) string { return hundredths(g.ValidAction) },
	meaning: "A valid action asked about a hidden preference.",
}, {
	over: "Elicited (%)", head: "Active", cell: func(g *Group) string { return hundredths(g.ElicitedActive) },
	meaning: "Preferences were elicited on request (active) or volunteered (passive).",
}, {
	over: "Elicited (%)", head: "Passive", cell: func(g *Group) string { return hundredths(g.ElicitedPassive) },
}}

// mainTable lays the groups out as the paper does, with every caution and condition of the report beneath.
func (r *Report) mainTable() latexTable {
	t := latexTable{
		Table: Table{Title: "Results on UserBench.", Head: []string{"Player"}, TextColumns: 1},
		over:  []string{""}, headings: map[int]string{}, label: "main",
	}
	// Empty columns stay, so that every paper has one layout. A slice by preference has only the last two.
	columns := mainColumns
	if r.By == "preference" && r.Paper == nil {
		columns = columns[len(columns)-2:]
	}
	if slices.ContainsFunc(r.Groups, func(g *Group) bool { return g.Episodes != r.Groups[0].Episodes }) {
		columns = slices.Concat([]mainColumn{episodesColumn}, columns)
		t.Title += " Each row has n scored episodes."
	} else if len(r.Groups) > 0 {
		t.Title += " Each row measured here has " + txt.Count(r.Groups[0].Episodes, "scored episode") + "."
	}
	var meanings []string
	for _, c := range columns {
		t.Head, t.over, meanings = append(t.Head, c.head), append(t.over, c.over), append(meanings, c.meaning)
	}
	addRow := func(name string, g *Group) {
		row := []string{name}
		for _, c := range columns {
			row = append(row, c.cell(g))
		}
		t.Rows = append(t.Rows, row)
	}

	var cautions footnotes
	gameOf, circumstancesOf := r.varying(gameRoles...), r.varying(noted)
	groups := inBlocks(r.Groups, gameOf)
	for i, g := range groups {
		switch game := gameOf(g).String(); {
		case game != "" && (i == 0 || game != gameOf(groups[i-1]).String()):
			t.headings[i] = "With " + game
		case i == 0 && r.Paper != nil:
			t.headings[i] = "Measured here"
		}
		addRow(g.nameUnder(gameOf(g))+cautions.cite(g.cautions(circumstancesOf(g))), g)
	}
	if r.Paper != nil {
		t.headings[len(t.Rows)] = fmt.Sprintf("Not comparable with the rows above. From %s, in single choice; %s",
			r.Paper.Source, r.Paper.Caution)
	}
	for _, g := range r.Paper.groups() {
		addRow(g.Label, g)
	}
	if len(t.headings) > 0 {
		t.Title += " Rows under different headings had different conditions, and are not like for like."
	}
	for i, caution := range cautions {
		t.Notes = append(t.Notes, fmt.Sprintf("[%d] %s", i+1, caution))
	}
	t.Notes = slices.Concat(t.Notes, slices.DeleteFunc(meanings, func(m string) bool { return m == "" }), r.floorNotes(), r.Preamble(), r.Notes)
	return t
}

// gameRoles are those of the conditions that make another game: the data, the simulated user and the rules.
var gameRoles = []role{fixed, rule, sampled}

// varying picks out of a group the conditions of these roles that are not the same in all groups.
func (r *Report) varying(roles ...role) func(*Group) Conditions {
	names := map[string]bool{}
	for _, g := range r.Groups {
		for _, name := range g.Conditions.differences(r.Groups[0].Conditions, roles...) {
			names[name] = true
		}
	}
	return func(g *Group) Conditions {
		picked := Conditions{}
		for name := range names {
			picked[name] = cmp.Or(g.Conditions[name], "none")
		}
		return picked
	}
}

// nameUnder drops from a label what the heading above it says. A chosen name stays as it is.
func (g *Group) nameUnder(heading Conditions) string {
	name := g.Name()
	if g.Label != g.FullLabel {
		return name
	}
	for _, key := range sortedKeys(heading) {
		said := key + "=" + heading[key]
		name = strings.NewReplacer(" ("+said+")", "", "("+said+", ", "(", ", "+said, "").Replace(name)
	}
	return name
}

// inBlocks keeps the order that was chosen, and gathers the other groups by the game that they played.
func inBlocks(groups []*Group, gameOf func(*Group) Conditions) []*Group {
	chosen := slices.DeleteFunc(slices.Clone(groups), func(g *Group) bool { return g.place == 0 })
	var blocks []string
	if len(chosen) > 0 {
		blocks = append(blocks, gameOf(chosen[len(chosen)-1]).String())
	}
	members := map[string][]*Group{}
	for _, g := range groups[len(chosen):] {
		block := gameOf(g).String()
		if members[block] = append(members[block], g); !slices.Contains(blocks, block) {
			blocks = append(blocks, block)
		}
	}
	for _, block := range blocks {
		chosen = append(chosen, members[block]...)
	}
	return chosen
}

// cautions says what a reader must know about the group's row.
func (g *Group) cautions(circumstances Conditions) (notes []string) {
	if len(circumstances) > 0 {
		notes = append(notes, "Played with "+circumstances.String()+".")
	}
	if g.People > 0 {
		notes = append(notes, fmt.Sprintf("People: %d. Scenarios: %d.", g.People, g.Scenarios))
	}
	if g.Errors+g.Unfinished > 0 {
		note := fmt.Sprintf("Leaves out %d errored and %d unfinished", g.Errors, g.Unfinished)
		if g.ScoreWithFailures != nil {
			note += "; with those as zero, the score is " + decimal(g.ScoreWithFailures)
		}
		notes = append(notes, note+".")
	}
	if g.Forfeits > 0 {
		notes = append(notes, "Includes "+txt.Count(g.Forfeits, "forfeit")+".")
	}
	return notes
}

// floorNotes gives each floor's range over the rows that have it.
func (r *Report) floorNotes() (notes []string) {
	for _, kind := range r.floorsShown() {
		var values []string
		lacking := false
		for _, g := range r.Groups {
			if value := kind.of(g.Floors); value != nil {
				values = append(values, decimal(value))
			} else if g.Score != nil {
				lacking = true
			}
		}
		text := strings.Join(slices.Compact([]string{slices.Min(values), slices.Max(values)}), " to ")
		if lacking {
			text += " in the rows where it applies"
		}
		notes = append(notes, fmt.Sprintf("%s, %s, is %s.", txt.Capital(kind.name), kind.meaning, text))
	}
	return notes
}
