package study

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/report"
)

// Tally is how one condition's people answered one question. It holds no free text.
type Tally struct {
	ID        string `json:"id"`
	When      When   `json:"when"`
	Kind      Kind   `json:"kind"`
	Condition string `json:"condition,omitempty"`
	// Asked includes those who left an optional question blank, and Answered does not.
	Asked    int `json:"asked"`
	Answered int `json:"answered"`
	// Counts are by choice or by point on the scale, and Mean is a scale's.
	Counts map[string]int `json:"counts,omitempty"`
	Mean   *float64       `json:"mean,omitempty"`
	// Check and Passed are absent unless the question is a check. For comprehension, the last try counts.
	Check  string `json:"check,omitempty"`
	Passed *int   `json:"passed,omitempty"`
}

func wasAsked(who *person, q Question) bool {
	return slices.Contains(who.Answered, q.When) || who.Answers[q.ID] != ""
}

func (r *results) tallies() (all []Tally) {
	for _, q := range r.study.Settings.Questions {
		for _, a := range r.arms {
			all = append(all, r.tally(q, a.name))
		}
	}
	return all
}

func (r *results) tally(q Question, condition string) Tally {
	t := Tally{ID: q.ID, When: q.When, Kind: q.Kind, Condition: condition, Check: q.Check, Counts: map[string]int{}}
	if q.When == Comprehension {
		t.Check = string(Comprehension)
	}
	passed, sum := 0, 0
	for _, who := range r.ledger.People {
		if who.Condition != condition || !wasAsked(who, q) {
			continue
		}
		t.Asked++
		answer := who.Answers[q.ID]
		if !q.isFailedBy(answer) {
			passed++
		}
		if answer == "" {
			continue
		}
		t.Answered++
		if q.Kind != FreeText {
			t.Counts[answer]++
		}
		point, _ := strconv.Atoi(answer) // it is used only for a scale, whose answers are numbers
		sum += point
	}
	if len(q.Expect) > 0 {
		t.Passed = &passed
	}
	if q.Kind == Scale && t.Answered > 0 {
		t.Mean = new(float64(sum) / float64(t.Answered))
	}
	return t
}

func (st *Status) checkTable() report.Table {
	t := report.Table{Title: "Checks", Head: st.withCondition("Condition", "Question", "Check", "Asked", "Passed")}
	t.TextColumns = len(t.Head) - 2
	for _, a := range st.Answers {
		if a.Passed != nil && a.Asked > 0 {
			t.Rows = append(t.Rows, st.withCondition(a.Condition, a.ID, a.Check, strconv.Itoa(a.Asked), strconv.Itoa(*a.Passed)))
		}
	}
	return t
}

func (st *Status) answerTable() report.Table {
	t := report.Table{Title: "Answers", Head: st.withCondition("Condition", "Question", "Answer", "People")}
	t.TextColumns = len(t.Head) - 1
	for _, a := range st.Answers {
		add := func(answer string, people int) {
			t.Rows = append(t.Rows, st.withCondition(a.Condition, a.ID, answer, strconv.Itoa(people)))
		}
		switch {
		case a.Passed != nil || a.Answered == 0:
		case a.Kind == FreeText:
			add("free text", a.Answered)
		case a.Kind == Scale:
			add(fmt.Sprintf("mean %.2f", *a.Mean), a.Answered)
		default:
			for _, choice := range slices.Sorted(maps.Keys(a.Counts)) {
				add(choice, a.Counts[choice])
			}
		}
	}
	return t
}

func questionTable(questions []Question) report.Table {
	t := report.Table{Title: "Questions", Head: []string{"Question", "When", "Wording", "Answers", "Passes"}, TextColumns: 5}
	for _, q := range questions {
		answers := "free text"
		switch q.Kind {
		case Choice:
			answers = strings.Join(q.Choices, "; ")
		case Scale:
			answers = fmt.Sprintf("%d%s to %d%s", q.Min, only(q.Low != "", " ("+q.Low+")"), q.Max, only(q.High != "", " ("+q.High+")"))
		case FreeText:
		}
		t.Rows = append(t.Rows, []string{q.ID, string(q.When), q.Text, answers + only(q.Optional, ", optional"), strings.Join(q.Expect, "; ")})
	}
	return t
}
