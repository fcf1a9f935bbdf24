package agent

import (
	"slices"
	"testing"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/internal/view"
)

func TestOnlyNewCuesAreHeard(t *testing.T) {
	for _, name := range domain.Shipped() {
		catalog, err := domain.Open(name)
		testkit.Check(t, err)
		all := newSubjects(catalog)
		cue := func(want *domain.Want, i int) string {
			templates := want.CueTemplates()
			return want.Fill(templates[i%len(templates)])
		}
		for i, preference := range catalog.Preferences[1:] {
			told, fresh := catalog.Preferences[i].Wants[0], preference.Wants[0]
			p := runner.Prompt{Snapshot: &view.Snapshot{}}
			for n, reply := range []string{
				"No, I won't be checking a bag.",
				"Good question. " + cue(told, 0) + " I'll take the rest one at a time.",
				"Put another way: " + cue(told, 1),
				"As I said: " + cue(told, 0) + " By the way: " + cue(fresh, 0),
			} {
				turn := view.Turn{Number: n + 1, Feedback: reply}
				turn.Choice = env.Ask
				p.Turns = append(p.Turns, turn)
			}
			hearing := all.hear(p)
			for n, want := range map[int][]*domain.Want{1: nil, 2: {told}, 3: nil, 4: {fresh}} {
				if !slices.Equal(hearing[n], want) {
					t.Errorf("%q is heard as %q", p.Turns[n-1].Feedback, describe(hearing[n]...))
				}
			}
		}
	}
}
