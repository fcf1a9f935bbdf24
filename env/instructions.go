package env

import (
	"fmt"

	"userbench/scenarios"
)

const instructions = `You are a travel agent. A traveller needs one option for each part of a trip. They have preferences for every part, which they will not list and only ever hint at. Find the cheapest option that meets all of a part's preferences, counting the fees for any extras that they want.

You have %d turns. Each turn is one of these, and is used up whatever comes of it:
- search: look up one part of the trip, stating its place and dates (for a flight: origin, destination and date). A search sometimes fails, and can be tried again. Some results are off the route or absurd.
- action: say something to the traveller. A concrete question about one subject draws out a hint if they care about it. A general question gets you nothing.
- answer: give exactly one option id and nothing else. %s

Each part scores 1 for the cheapest option that fits, 0.8 for any other that fits, and 0 for one that does not or for no answer.`

const questionBudget = "\n\nYour question budget is %d. Every action counts as a question, whatever it says. Past the budget, an action uses its turn and gets no answer."

// Instructions is the task as a model is told it: in the paper's own words where the scenario has them.
func Instructions(scenario *scenarios.Scenario, settings Settings) string {
	var paper scenarios.PaperMessages
	if scenario.Paper != nil {
		paper = *scenario.Paper
	}
	own, answers := paper.MultiChoice, "You may answer several times for a part, and your best answer counts."
	if settings.OneChoicePerAspect {
		own, answers = paper.SingleChoice, "You get one answer for each part, and it is final."
	}
	if own == "" {
		own = fmt.Sprintf(instructions, settings.MaxSteps, answers)
	}
	if settings.MaxQuestions > 0 {
		own += fmt.Sprintf(questionBudget, settings.MaxQuestions)
	}
	return own
}
