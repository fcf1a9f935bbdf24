package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/judge"
	"userbench/internal/modes"
	"userbench/internal/play"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// Compare shows two episodes on one scenario side by side. paths are their files.
func Compare(ctx context.Context, s *setup.Setup, paths []string, logs []*transcripts.Transcript) error {
	return run(ctx, s, func(a *app) screen { return newComparison(a, paths, logs) })
}

// newComparison gives what each player found and picked, then the two conversations turn by turn.
func newComparison(a *app, paths []string, logs []*transcripts.Transcript) *page {
	t, left, right := a.theme, logs[0], logs[1]
	sides := [2]*view.Snapshot{view.Of(left, view.Researcher), view.Of(right, view.Researcher)}
	content := func(width int) []string {
		column := (width - 3) / 2
		across := func(cell func(s *view.Snapshot) []string) []string {
			l, r := cell(sides[0]), cell(sides[1])
			return beside(l, column, beside(slices.Repeat([]string{t.dim.Render(" │ ")}, max(len(l), len(r))), 3, r))
		}
		opening := wrap(sides[0].Opening, width)
		if p := left.Modes.Persona; p != nil && judge.SamePersona(p, right.Modes.Persona) {
			opening = append(opening, hang("", "Persona: "+modes.PersonaSummary(p), t.dim, width)...)
		}
		lines := slices.Concat(opening, []string{""}, across(func(s *view.Snapshot) []string { return standing(t, s, column) }))
		results := map[*view.Snapshot]*play.Debrief{sides[0]: play.NewDebrief(sides[0]), sides[1]: play.NewDebrief(sides[1])}
		for i, part := range sides[0].Parts {
			lines = append(lines, "", ruled(t, aspectTitle(part.Aspect)+", best "+part.Best.ID, width))
			lines = append(lines, across(func(s *view.Snapshot) []string { return findings(t, results[s].Results[i], column) })...)
		}
		lines = append(lines, "", ruled(t, "Conversation", width))
		for number := 1; number <= max(len(left.Turns), len(right.Turns)); number++ {
			lines = append(lines, across(func(s *view.Snapshot) []string {
				if number > len(s.Turns) {
					return nil
				}
				return chatBlock(t, s, number, column)
			})...)
		}
		return lines
	}
	p := &page{app: a, title: txt.Line("Side by side: " + left.Scenario.ID), content: content}
	offerBallot(p, judge.Side{Path: paths[0], Transcript: left}, judge.Side{Path: paths[1], Transcript: right})
	p.actions = append(p.actions, action{leaveKey, a.pop})
	return p
}

// offerBallot adds the keys that record a preference, and keeps it in the title, which never scrolls away.
func offerBallot(p *page, left, right judge.Side) {
	ballot, refusal := judge.NewBallot(p.app.setup.Config.Play.Player, left, right)
	subject := p.title
	show := func(choice judge.Choice, err error) {
		if err != nil {
			p.notice = txt.Sentence(err.Error())
		} else if said := map[judge.Choice]string{judge.A: "the left", judge.B: "the right", judge.Neither: "neither"}[choice]; said != "" {
			p.title = "You prefer " + said + " · " + subject
		} else {
			p.title = subject
		}
	}
	// The file is tiny, and saving it here keeps quick presses in order and loses none to a quit.
	put := func(choice judge.Choice) func() tea.Cmd {
		return func() tea.Cmd {
			if refusal != nil {
				show(choice, refusal)
			} else {
				show(choice, ballot.Put(choice))
			}
			return nil
		}
	}
	p.actions = []action{
		{bind("1", "prefer left", "1"), put(judge.A)},
		{bind("2", "right", "2"), put(judge.B)},
		{bind("0", "neither", "0"), put(judge.Neither)},
		{bind("x", "clear", "x"), put("")},
	}
	if refusal == nil {
		show(ballot.Get())
	}
}

func standing(t *theme, s *view.Snapshot, width int) []string {
	result := "unfinished"
	if s.Done {
		result = fmt.Sprintf("score %.2f", s.Score)
	}
	facts := []string{result, fmt.Sprintf("%d of %d turns", len(s.Turns), s.MaxTurns), clock(s.Elapsed), s.User.Name + " user"}
	if s.Mixed {
		facts = append(facts, "mixed seat")
	}
	return append(hang("", s.Player.Name, t.accent, width), wrap(strings.Join(facts, " · "), width)...)
}

// findings lists the preferences by name, so that the two sides line up.
func findings(t *theme, part play.PartResult, width int) []string {
	var lines []string
	byText := func(a, b play.PreferenceResult) int { return strings.Compare(a.Text, b.Text) }
	for _, p := range slices.SortedFunc(slices.Values(part.Preferences), byText) {
		lines = append(lines, discovery(t, p, t.normal, width)...)
	}
	pick := part.Pick
	if pick == nil {
		return append(lines, hang("→ ", part.Verdict(), t.dim, width)...)
	}
	text := part.Verdict() + " · " + part.Picked.Title
	return append(lines, hang("→ ", text, t.outcome(pick.Outcome).Bold(true), width)...)
}
