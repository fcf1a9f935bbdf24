package agent

import (
	"userbench/env"
	"userbench/internal/runner"
)

// remarks ask nothing and name no subject.
var remarks = []string{"Thank you.", "I see.", "All right.", "Understood.", "Noted, thanks."}

// patience is how many remarks in a row may bring no cue before idler takes it that none is coming.
const patience = 20

// idler is asker without its questions: it hears only the cues that are volunteered.
type idler struct{ asker }

func (a idler) ask(p runner.Prompt) (runner.Move, bool) {
	spare, k := turnsToAsk(p, multiChoiceAnswers), a.recall(p)
	if spare <= 0 || k.fruitless >= patience {
		return runner.Move{}, false
	}
	remark := remarks[len(p.Turns)%len(remarks)]
	return move(env.Ask, remark, "%sI'll wait for a hint; %s to spare.", lastReply(p, k), count(spare, "turn")), true
}
