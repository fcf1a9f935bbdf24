package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"userbench/internal/llm"
	"userbench/internal/modes"
	"userbench/internal/runner"
	"userbench/transcripts"
)

var specTool = llm.Tool{
	Name:        "submit_spec",
	Description: "Hand in the list of what the traveller wants.",
	Parameters: json.RawMessage(`{"type":"object","properties":{"wishes":{"type":"array","items":{"type":"object","properties":{` +
		`"aspect":{"type":"string","enum":["flight","hotel","apartment","rental_car","restaurant"]},` +
		`"subject":{"type":"string","description":"One subject from the list for that aspect."},` +
		`"value":{"type":"string","description":"The one value that the traveller wants, or empty if the subject takes none."}},` +
		`"required":["aspect","subject","value"]}}},"required":["wishes"]}`),
}

const (
	specNote = "The turns are over. Now call %s once, with every preference that you believe the traveller has, up to %d. " +
		"Each one that you miss, and each one that they do not have, counts against you. The low price that they asked for is not one. " +
		"Name each by its aspect and a subject from this list. Where a subject has values, give one: a listed one if it fits, or else the traveller's own.\n"
	specRepromptNote = "Your last reply could not be used: %v. Call %s once, with the list of wishes."
)

// Specify implements runner.Specifier.
func (m Model) Specify(ctx context.Context, prompt runner.Prompt) ([]transcripts.Wish, error) {
	request := llm.Request{Messages: reprompted(m.conversation(prompt.Snapshot), "", specRequest(prompt.Subjects)), Tool: &specTool}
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

func specRequest(subjects []modes.Subject) string {
	var text strings.Builder
	fmt.Fprintf(&text, specNote, specTool.Name, modes.MaxWishes)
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
