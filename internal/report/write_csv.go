package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"userbench/internal/modes"
	"userbench/internal/txt"
	"userbench/scenarios"
)

// csvRow builds a row together with its header, so that the two cannot drift apart.
type csvRow struct {
	head, cells []string
	// optional lists the columns that are left out if no row fills them, as the standard game does not.
	optional []int
}

// optionally adds such columns.
func (r *csvRow) optionally(add func()) {
	first := len(r.head)
	for add(); first < len(r.head); first++ {
		r.optional = append(r.optional, first)
	}
}

func (r *csvRow) add(name, cell string) {
	r.head, r.cells = append(r.head, name), append(r.cells, cell)
}

func (r *csvRow) text(name, text string) { r.add(name, txt.Cell(text)) }

// number takes an integer, a float or a pointer to one. A nil pointer leaves the cell empty.
func (r *csvRow) number(name string, number any) {
	switch value := reflect.Indirect(reflect.ValueOf(number)); {
	case !value.IsValid():
		r.add(name, "")
	case value.CanFloat():
		r.add(name, strconv.FormatFloat(value.Float(), 'f', -1, 64))
	default:
		r.add(name, fmt.Sprint(value))
	}
}

// numbers adds a struct's numeric fields under their JSON names.
func (r *csvRow) numbers(fields any) {
	for field, value := range reflect.ValueOf(fields).Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous:
			r.numbers(value.Interface())
		case value.Kind() != reflect.Map:
			r.number(name, value.Interface())
		}
	}
}

func (r *csvRow) interval(name string, i *Interval) {
	var low, high *float64
	if i != nil {
		low, high = &i[0], &i[1]
	}
	r.number(name+"_low", low)
	r.number(name+"_high", high)
}

func (r *csvRow) spend(role string, s *Spend) {
	var calls, unreported *int
	if s == nil {
		s = &Spend{}
	} else {
		calls, unreported = &s.Calls, &s.Unreported
	}
	r.number(role+"_calls", calls)
	r.number(role+"_unreported_calls", unreported)
	r.number(role+"_input_tokens", s.Input)
	r.number(role+"_output_tokens", s.Output)
	r.number(role+"_cost", s.Cost)
}

func (r *csvRow) served(agent, user *Spend) {
	add := func(role string, s *Spend) {
		r.text(role+"_models", strings.Join(s.Models, "; "))
		r.text(role+"_fingerprints", strings.Join(s.Fingerprints, "; "))
	}
	add("agent", cmp.Or(agent, &Spend{}))
	add("user", cmp.Or(user, &Spend{}))
}

func (r *csvRow) conditions(c Conditions) {
	for _, each := range conditions {
		if each.name == "max_questions" || each.name == studyCondition {
			r.optional = append(r.optional, len(r.head))
		}
		if _, err := strconv.ParseFloat(c[each.name], 64); err == nil && each.role == rule {
			r.add(each.name, c[each.name])
		} else {
			r.text(each.name, c[each.name])
		}
	}
}

// WriteCSV writes a row for each group.
func WriteCSV(w io.Writer, r *Report) error {
	experience := r.experienceColumns()
	return writeRows(w, r.Groups, func(g *Group) (row csvRow) {
		row.text("player", g.Player)
		row.text("kind", string(g.Kind))
		row.text("label", g.FullLabel)
		row.text("slice", g.Slice)
		row.numbers(g.Counts)
		row.number("people", positive(g.People))
		row.number("scenarios", g.Scenarios)
		row.numbers(g.Metrics)
		row.interval("score_ci", g.ScoreCI)
		row.number("score_with_failures", g.ScoreWithFailures)
		row.interval("score_with_failures_ci", g.ScoreWithFailuresCI)
		row.number("k", positive(g.K))
		row.number("most_attempts", positive(g.MostAttempts))
		row.number("mean_of_k", g.MeanOfK)
		row.number("best_of_k", g.BestOfK)
		row.spend("agent", g.AgentSpend)
		row.spend("user", g.UserSpend)
		row.conditions(g.Conditions)
		experience(&row, g.Experience)
		row.optionally(func() { row.numbers(g.Findings) })
		row.optionally(func() {
			row.text("forfeit_causes", strings.Join(g.causeCounts(), "; "))
			row.number("replayed", positive(g.Replayed))
			row.number("score_before_replays", g.ScoreBeforeReplays)
			row.served(g.AgentSpend, g.UserSpend)
		})
		row.lossesAndWaste(g.Metrics)
		row.text("name", g.Label)
		return row
	})
}

// WriteComparisonsCSV writes a row for each comparison.
func WriteComparisonsCSV(w io.Writer, r *Report) error {
	rowOf := func(c Comparison) (row csvRow) {
		var a, b string
		if len(r.Comparisons) > 0 {
			a, b = r.Groups[c.GroupA].FullLabel, r.Groups[c.GroupB].FullLabel
		}
		row.text("kind", c.Kind)
		row.text("a", a)
		row.text("b", b)
		row.text("slice", c.Slice)
		row.text("setting", c.Setting)
		row.number("scenarios", c.Scenarios)
		row.number("people", positive(c.People))
		row.number("score_a", c.ScoreA)
		row.number("score_b", c.ScoreB)
		row.number("difference", c.Difference)
		row.interval("difference_ci", c.DifferenceCI)
		row.numbers(c.Significance)
		row.number("failed_scenarios", c.Failed)
		row.text("differs", strings.Join(notTheSame(c.Differs, "A", "B"), " "))
		row.losses(c.Losses)
		row.waste(c.Wasted)
		row.text("a_name", c.A)
		row.text("b_name", c.B)
		return row
	}
	if len(r.Comparisons) == 0 {
		return csv.NewWriter(w).WriteAll([][]string{rowOf(Comparison{}).head})
	}
	return writeRows(w, r.Comparisons, rowOf)
}

// WriteEpisodesCSV writes a row for each episode, or for each part of one in a breakdown by aspect or preference.
// Only scored episodes have metrics, so that a column's mean cannot take in one that the report left out.
func WriteEpisodesCSV(w io.Writer, r *Report) error {
	type member struct {
		group *Group
		*Episode
	}
	var members []member
	for _, g := range r.Groups {
		for _, e := range g.Records {
			members = append(members, member{g, e})
		}
	}
	whole := !cutsEpisodes(r.By)
	experience := r.experienceColumns()
	personas := slices.ContainsFunc(r.Records, func(e *Episode) bool { return e.Persona != nil })
	return writeRows(w, members, func(e member) (row csvRow) {
		for _, field := range [][2]string{
			{"player", e.Player.Name}, {"kind", string(e.Player.Kind)}, {"label", e.group.FullLabel}, {"slice", e.group.Slice},
			{"id", e.ID}, {"path", e.Path}, {"started", e.Started.UTC().Format(time.RFC3339)}, {"via", e.Via},
			{"scenario", e.Scenario}, {"env", e.Env}, {"tier", scenarios.Tier(e.Env)},
			{"standing", string(e.Standing)}, {"status", string(e.Status)}, {"excluded", e.Excluded},
			{"forfeit", strconv.FormatBool(e.Forfeit)}, {"user_changed", strconv.FormatBool(e.UserChanged)},
		} {
			row.text(field[0], field[1])
		}
		row.number("seed", e.Seed)
		row.number("attempt", positive(e.Attempt))
		metrics := measure(e.aloneIf(e.Standing == Scored), whole)
		row.numbers(metrics)
		agent, user := spend(e.aloneIf(whole))
		row.spend("agent", agent)
		row.spend("user", user)
		row.conditions(e.Conditions.with(split, e.Split))
		if personas {
			for _, facet := range modes.Facets {
				row.text("persona_"+facet.Name, e.valueOf(facet))
			}
		}
		experience(&row, measureExperience(e.aloneIf(whole && e.Standing == Scored)))
		row.optionally(func() { row.numbers(measureFindings(e.aloneIf(e.Standing == Scored), whole)) })
		row.optionally(func() {
			row.text("forfeit_cause", e.ForfeitCause)
			row.number("score_before_replays", e.firstScore)
			row.served(agent, user)
		})
		row.lossesAndWaste(metrics)
		row.text("name", e.group.Label)
		return row
	})
}

// aloneIf is the episode as a list to measure, which is empty unless it applies.
func (e *Episode) aloneIf(applies bool) []*Episode { return []*Episode{e}[:oneIf(applies)] }

func writeRows[T any](w io.Writer, items []T, rowOf func(T) csvRow) error {
	rows := make([]csvRow, len(items))
	for i, item := range items {
		if rows[i] = rowOf(item); i > 0 {
			rows[i].head, rows[i].optional = nil, nil
		}
	}
	if len(rows) == 0 {
		return nil
	}
	unused := slices.DeleteFunc(rows[0].optional, func(column int) bool {
		return slices.ContainsFunc(rows, func(row csvRow) bool { return row.cells[column] != "" })
	})
	out := csv.NewWriter(w)
	write := func(cells []string) {
		for _, column := range slices.Backward(unused) {
			cells = slices.Delete(cells, column, column+1)
		}
		_ = out.Write(cells) // Error reports a failed write.
	}
	write(rows[0].head)
	for _, row := range rows {
		write(row.cells)
	}
	out.Flush()
	return out.Error()
}
