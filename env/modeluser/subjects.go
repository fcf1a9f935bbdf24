package modeluser

import (
	"fmt"

	"userbench/internal/llm"
)

// subjectsRule follows the message prompt, built in or replaced, under max_subjects. The Version leaves it out, since
// an episode records the rule itself, so raise protocol if you reword it.
const subjectsRule = `

This rule overrides any above: a message counts only for %s.
- Take the subjects that it asks about in the order written, whether or not a hidden preference is about them.
- Judge it as if it ended after what counts. A later subject is never a hit, even if the verdict is then miss.
- An either-or about one thing, such as "large or small?", is one subject. Different things joined by "or" are several.
- A list of subjects is judged in the same way, however long. A general question that only gives examples is vague.

Add two keys to the JSON object. Before "verdict", put "counted": what counts, in a few words. ` +
	`After it, put "rest": "deferred" if the message asks about further subjects, or else "none".`

const deferred = "deferred"

var (
	// countedField comes before the verdict, so that a model names the subject before it looks for a preference.
	countedField = llm.Field{Name: "counted", Optional: true}
	restField    = llm.Field{Name: "rest", Choices: []string{"none", deferred}, Optional: true}
)

// withSubjectsRule leaves the question as it is if there is no limit.
func withSubjectsRule(question llm.Question, limit int) llm.Question {
	switch limit {
	case 0:
		return question
	case 1:
		return extended(question, fmt.Sprintf(subjectsRule, "its first subject"))
	}
	return extended(question, fmt.Sprintf(subjectsRule, fmt.Sprintf("its first %d subjects", limit)))
}
