package env

import (
	"fmt"
	"slices"
	"strings"

	"userbench/internal/domain"
	"userbench/internal/txt"
	"userbench/scenarios"
)

const instructions = `You are {agent}. {A user} needs one option for each part of {a task}. They have preferences for every part, which they will not list and only ever hint at. Find the cheapest option that meets all of a part's preferences, counting the fees for any extras that they want.

You have %d turns. Each turn is one of these, and is used up whatever comes of it:
- search: look up one part of the {task}, stating {arguments}. A search sometimes fails, and can be tried again. Some results are {astray} or absurd.
- action: say something to the {user}. A concrete question about one subject draws out a hint if they care about it. A general question gets you nothing.
- answer: give exactly one option id and nothing else. %s

Each part scores 1 for the cheapest option that fits, 0.8 for any other that fits, and 0 for one that does not or for no answer.`

const (
	oneSubject   = "\n\nA message counts for one subject. If it raises several, only the first is answered, so ask about one at a time."
	someSubjects = "\n\nA message counts for up to %d subjects. If it raises more, only the first %[1]d are heard."
)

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
		own = inTerms(fmt.Sprintf(instructions, settings.MaxSteps, answers), scenario.Terms())
	}
	if settings.MaxSubjects == 1 {
		own += oneSubject
	} else if settings.MaxSubjects > 1 {
		own += fmt.Sprintf(someSubjects, settings.MaxSubjects)
	}
	if settings.MaxQuestions > 0 {
		own += fmt.Sprintf(questionBudget, settings.MaxQuestions)
	}
	return own
}

// inTerms words the instructions for a domain. They are the same for all of its scenarios.
func inTerms(template string, terms *domain.Terms) string {
	arguments, astray := "its place and dates", "in the wrong place"
	var special []string
	for _, part := range terms.Parts {
		names := part.Arguments()
		if slices.Contains(names, "origin") {
			astray = "off the route"
		}
		if slices.ContainsFunc(names, func(name string) bool { return name != "city" && !strings.HasPrefix(name, "date") }) {
			special = append(special, "for "+txt.WithArticle(domain.Words(part.Name))+": "+domain.Words(txt.List(names)))
		}
	}
	if len(special) > 0 {
		arguments += " (" + strings.Join(special, "; ") + ")"
	}
	words := map[string]string{
		"agent": txt.WithArticle(terms.Agent), "A user": txt.Capital(txt.WithArticle(terms.User)), "user": terms.User,
		"a task": txt.WithArticle(terms.Task), "task": terms.Task, "arguments": arguments, "astray": astray,
	}
	return domain.Fill(template, func(name string) string { return words[name] })
}
