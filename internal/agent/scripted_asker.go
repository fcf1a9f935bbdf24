package agent

import (
	"fmt"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/scenarios"
)

// multiChoiceAnswers is how many answers are kept in hand for a part when a wrong one is not final.
const multiChoiceAnswers = 4

// asker is the plain baseline: it understands every cue, but does not look at the listing to choose its questions.
type asker struct{ *subjects }

func (a asker) ask(p runner.Prompt) (runner.Move, bool) {
	spare := turnsToAsk(p, multiChoiceAnswers)
	if spare <= 0 {
		return runner.Move{}, false
	}
	k := a.recall(p)
	var next []*subject
	for _, part := range openParts(p) {
		// Without a listing, there is nothing to apply a preference to.
		if !listed(part) || len(next) > 0 && k.questions[part.Aspect] >= k.questions[next[0].aspect] {
			continue
		}
		if left := k.askable(p, part); len(left) > 0 {
			next = left
		}
	}
	if len(next) == 0 {
		return runner.Move{}, false
	}
	aspect := next[0].aspect
	return move(env.Ask, next[0].question, "%sThe %s has %s known and %s unasked; %s to spare.",
		lastReply(p, k), aspect.Noun(), count(len(k.wants[aspect]), "preference"), count(len(next), "subject"), count(spare, "turn")), true
}

func lastReply(p runner.Prompt, k *knowledge) string {
	switch {
	case k.latest != nil:
		return fmt.Sprintf("That's a hint for the %s: %s. ", scenarios.Aspect(k.latest.Aspect).Noun(), describe(k.latest))
	case len(p.Turns) > 0 && p.Turns[len(p.Turns)-1].Choice == env.Ask:
		return "No hint that I know there. "
	}
	return ""
}

func (a asker) answer(p runner.Prompt, part *view.Part) (runner.Move, bool) {
	return answerCheapest(a.catalog, p, part, a.recall(p).wants[part.Aspect])
}
