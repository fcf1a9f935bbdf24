package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/desk"
	"userbench/internal/optiontable"
	"userbench/internal/safetext"
	"userbench/internal/view"
	"userbench/transcripts"
)

// Compare shows two episodes on one scenario side by side.
func Compare(ctx context.Context, d *desk.Desk, left, right *transcripts.Transcript) error {
	return run(ctx, d, func(a *app) screen { return newComparison(a, left, right) })
}

// newComparison gives what each player found and picked, then the two conversations turn by turn.
func newComparison(a *app, left, right *transcripts.Transcript) *page {
	t := a.theme
	sides := [2]*view.Snapshot{view.Of(left, view.Researcher), view.Of(right, view.Researcher)}
	content := func(width int) []string {
		column := (width - 3) / 2
		across := func(cell func(s *view.Snapshot) []string) []string {
			l, r := cell(sides[0]), cell(sides[1])
			return beside(l, column, beside(slices.Repeat([]string{t.dim.Render(" │ ")}, max(len(l), len(r))), 3, r))
		}
		lines := slices.Concat(wrap(sides[0].Opening, width), []string{""}, across(func(s *view.Snapshot) []string { return standing(t, s, column) }))
		for _, part := range sides[0].Parts {
			lines = append(lines, "", ruled(t, aspectTitle(part.Aspect)+", best "+part.Best.ID, width))
			lines = append(lines, across(func(s *view.Snapshot) []string { return findings(t, s.Part(part.Aspect), column) })...)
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
	return &page{app: a, title: safetext.Line("Side by side: " + left.Scenario.ID), content: content, actions: []action{{leaveKey, a.pop}}}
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
func findings(t *theme, part *view.Part, width int) []string {
	var lines []string
	byText := func(a, b view.Preference) int { return strings.Compare(a.Text, b.Text) }
	for _, p := range slices.SortedFunc(slices.Values(part.Preferences), byText) {
		lines = append(lines, discovery(t, p, t.normal, width)...)
	}
	pick := part.BestPick()
	if pick == nil {
		return append(lines, t.dim.Render("no answer"))
	}
	text := fmt.Sprintf("%s, %s: %s", pick.ID, pick.Outcome, optiontable.Describe(pick.Option).Title)
	return append(lines, hang("→ ", text, t.outcome(pick.Outcome).Bold(true), width)...)
}
