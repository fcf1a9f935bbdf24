package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"userbench/internal/txt"
)

// Row gives one group a name, and by its place among the others, an order.
type Row struct {
	// Match is the group's label, or words or parts of words from it.
	Match string
	// Name may be empty, which keeps the label.
	Name string
}

// ParseRow reads MATCH=NAME, or MATCH alone. Labels hold "=", so the name starts after the last one.
func ParseRow(text string) Row {
	at := strings.LastIndex(text, "=")
	if at < 0 {
		return Row{Match: txt.Line(text)}
	}
	return Row{Match: txt.Line(text[:at]), Name: txt.Line(text[at+1:])}
}

func labelWords(label string) []string {
	return strings.FieldsFunc(strings.ToLower(txt.Line(label)), func(r rune) bool { return strings.ContainsRune(" ,()[]", r) })
}

// partOfWord never cuts a number short, or max_steps=5 would name the group that has max_steps=50.
func partOfWord(word, part string) bool {
	pattern := regexp.QuoteMeta(part)
	if strings.ContainsAny(part[:1], "0123456789") {
		pattern = `(^|\D)` + pattern
	}
	if strings.ContainsAny(part[len(part)-1:], "0123456789") {
		pattern += `(\D|$)`
	}
	return regexp.MustCompile(pattern).MatchString(word)
}

// fitting takes the closest kind of match that any group has, so that gpt-4o does not also fit gpt-4o-mini.
func (row Row) fitting(groups []*Group) []*Group {
	wanted := labelWords(row.Match)
	everyWord := func(fits func(word, part string) bool) func(string) bool {
		return func(label string) bool {
			return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(part string) bool {
				return !slices.ContainsFunc(labelWords(label), func(word string) bool { return fits(word, part) })
			})
		}
	}
	for _, fits := range []func(label string) bool{
		func(label string) bool { return txt.Line(label) == row.Match },
		func(label string) bool { return slices.Equal(labelWords(label), wanted) },
		everyWord(func(word, part string) bool { return word == part }),
		everyWord(partOfWord),
	} {
		if found := slices.DeleteFunc(slices.Clone(groups), func(g *Group) bool { return !fits(g.FullLabel) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func listLabels(groups []*Group) (list string) {
	for _, g := range groups {
		list += "\n  " + txt.Line(g.FullLabel)
	}
	return list
}

// nameRows gives whole groups their names and places. It moves none, since their order decides which side is A.
func nameRows(groups []*Group, rows []Row) error {
	for i, row := range rows {
		found := row.fitting(groups)
		switch {
		case len(found) == 0:
			return fmt.Errorf("the row %.80q fits no group; write MATCH=NAME, with words from one of these labels:%s",
				row.Match, listLabels(groups))
		case len(found) > 1:
			return fmt.Errorf("the row %.80q fits %d groups; write MATCH=NAME, with words that only one of these labels has:%s",
				row.Match, len(found), listLabels(found))
		case found[0].place > 0:
			return fmt.Errorf("the rows %.80q and %.80q fit the same group; keep one of them:%s",
				rows[found[0].place-1].Match, row.Match, listLabels(found))
		}
		found[0].place, found[0].Label = i+1, cmp.Or(row.Name, found[0].Label)
	}
	byName := map[string][]*Group{}
	for _, g := range groups {
		byName[txt.Line(g.Label)] = append(byName[txt.Line(g.Label)], g)
	}
	for _, row := range rows {
		if same := byName[row.Name]; row.Name != "" && len(same) > 1 {
			return fmt.Errorf("%d rows would be called %.80q; give each its own name:%s", len(same), row.Name, listLabels(same))
		}
	}
	return nil
}

// orderRows moves the chosen groups to the front once every figure is known, and has comparisons and wins follow them.
func (r *Report) orderRows() {
	before := slices.Clone(r.Groups)
	slices.SortStableFunc(r.Groups, func(a, b *Group) int { return cmp.Or(prefer(a.place > 0, b.place > 0), a.place-b.place) })
	move := func(places ...*int) {
		for _, place := range places {
			*place = slices.Index(r.Groups, before[*place])
		}
	}
	for i := range r.Comparisons {
		move(&r.Comparisons[i].GroupA, &r.Comparisons[i].GroupB)
	}
	slices.SortStableFunc(r.Comparisons, func(x, y Comparison) int {
		byKind := slices.Index(comparisonKinds, x.Kind) - slices.Index(comparisonKinds, y.Kind)
		return cmp.Or(byKind, x.GroupA-y.GroupA, x.GroupB-y.GroupB)
	})
	tableStarts := map[contest]int{}
	tableOf := func(w Wins) contest { return contest{judge: w.Judge, persona: w.Persona} }
	for i, w := range slices.Backward(r.Wins) {
		move(&r.Wins[i].GroupA, &r.Wins[i].GroupB)
		tableStarts[tableOf(w)] = i
	}
	slices.SortStableFunc(r.Wins, func(x, y Wins) int {
		return cmp.Or(tableStarts[tableOf(x)]-tableStarts[tableOf(y)], x.GroupA-y.GroupA, x.GroupB-y.GroupB)
	})
}

// nameNotes keeps in sight the conditions that a short name leaves out.
func (r *Report) nameNotes() (notes []string) {
	for _, g := range r.Groups {
		if g.Label != g.FullLabel {
			notes = append(notes, g.Label+" stands for "+g.FullLabel+".")
		}
	}
	return slices.Compact(notes)
}

// MarshalJSON gives each side of a comparison its full label, which programs join on, and its name beside that.
func (r *Report) MarshalJSON() ([]byte, error) {
	type names struct {
		NameA string `json:"a_name"`
		NameB string `json:"b_name"`
	}
	type comparison struct {
		Comparison
		names
	}
	type wins struct {
		Wins
		names
	}
	type fields Report
	out := struct {
		Groups      []*Group     `json:"groups"`
		Comparisons []comparison `json:"comparisons"`
		Wins        []wins       `json:"win_rates,omitempty"`
		*fields
	}{Groups: r.Groups, Comparisons: []comparison{}, fields: (*fields)(r)}
	for _, c := range r.Comparisons {
		shown := names{NameA: c.A, NameB: c.B}
		c.A, c.B = r.Groups[c.GroupA].FullLabel, r.Groups[c.GroupB].FullLabel
		out.Comparisons = append(out.Comparisons, comparison{Comparison: c, names: shown})
	}
	for _, w := range r.Wins {
		shown := names{NameA: w.A, NameB: w.B}
		w.A, w.B = r.Groups[w.GroupA].FullLabel, r.Groups[w.GroupB].FullLabel
		out.Wins = append(out.Wins, wins{Wins: w, names: shown})
	}
	return json.Marshal(out)
}
