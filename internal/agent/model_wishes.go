package agent

import (
	"context"
	"fmt"
	"strings"

	"userbench/internal/domain"
	"userbench/internal/llm"
	"userbench/internal/modes"
	"userbench/internal/runner"
	"userbench/transcripts"
)

const specToolName = "submit_spec"

func specTool(terms *domain.Terms) *llm.Tool {
	const schema = `{"type":"object","properties":{"wishes":{"type":"array","items":{"type":"object","properties":{` +
		`"aspect":{"type":"string","enum":%s},` +
		`"subject":{"type":"string","description":"One subject from the list for that aspect."},` +
		`"value":{"type":"string","description":%s}},` +
		`"required":["aspect","subject","value"]}}},"required":["wishes"]}`
	value := "The one value that the " + terms.User + " wants, or empty if the subject takes none."
	return &llm.Tool{
		Name:        specToolName,
		Description: "Hand in the list of what the " + terms.User + " wants.",
		Parameters:  fmt.Appendf(nil, schema, llm.Encode(terms.Names()), llm.Encode(value)),
	}
}

const (
	specNote = "The turns are over. Now call %[1]s once, with every preference that you believe the %[2]s has, up to %[3]d. " +
		"Each one that you miss, and each one that they do not have, counts against you. The low price that they asked for is not one. " +
		"Name each by its aspect and a subject from this list. Where a subject has values, give one: a listed one if it fits, or else the %[2]s's own.\n"
	specRepromptNote = "Your last reply could not be used: %v. Call %s once, with the list of wishes."
)

// Specify implements runner.Specifier.
func (m Model) Specify(ctx context.Context, prompt runner.Prompt) ([]transcripts.Wish, error) {
	note := specRequest(prompt.Terms.User, prompt.Subjects)
	request := llm.Request{Messages: reprompted(m.conversation(prompt.Snapshot), "", note), Tool: specTool(prompt.Terms)}
	var wishes []transcripts.Wish
	_, _, err := m.call(ctx, request, specRepromptNote, func(runner.Move) {}, func(arguments string) (fault error) {
		wishes, fault = modes.DecodeWishes(arguments)
		return fault
	})
	if err != nil {
		return nil, fmt.Errorf("the agent could not hand in its specification: %w", err)
	}
	return wishes, nil
}

func specRequest(user string, subjects []modes.Subject) string {
	var text strings.Builder
	fmt.Fprintf(&text, specNote, specToolName, user, modes.MaxWishes)
	for i, subject := range subjects {
		if i == 0 || subjects[i-1].Aspect != subject.Aspect {
			fmt.Fprintf(&text, "\n%s\n", subject.Aspect)
		}
		fmt.Fprintf(&text, "- %s: %s", subject.Name, subject.Meaning)
		if len(subject.Values) > 0 {
			fmt.Fprintf(&text, "; values: %s", strings.Join(subject.Values, ", "))
		}
		text.WriteByte('\n')
	}
	return text.String()
}
