package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// reaskNote is added to the prompt once for each failed attempt, so that at temperature 0 no two attempts are the same.
const reaskNote = "\n\nYour reply to attempt %d could not be used: %v. Reply with only the JSON object, with the keys %q."

// ErrUnusable is a model that answered, but never in a way that could be read.
var ErrUnusable = errors.New("the model gave no usable reply")

// Asker calls a model, and up to Reasks more times after a reply that cannot be used.
type Asker struct {
	Model  func(ctx context.Context, system, user string, schema json.RawMessage) (string, error)
	Reasks int
}

// Ask calls the model until its reply fills in the form and passes check, which may be nil.
func (a Asker) Ask(ctx context.Context, question Question, wanted Form, check func(map[string]string) error) (map[string]string, error) {
	var answer map[string]string
	err := a.AskUntil(ctx, question, wanted, func(reply string) (fault error) {
		if answer, fault = wanted.read(reply); fault == nil && check != nil {
			fault = check(answer)
		}
		return fault
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// AskUntil calls the model until read finds no fault with its reply.
func (a Asker) AskUntil(ctx context.Context, question Question, wanted Form, read func(reply string) error) error {
	for attempt := 1; ; attempt++ {
		reply, err := a.Model(ctx, question.System, question.User, wanted.schema())
		if err != nil {
			return err
		}
		fault := read(reply)
		if fault == nil {
			return nil
		}
		// The player sees this error, and the reply or its fault could name a hidden preference.
		if attempt > a.Reasks {
			return fmt.Errorf("%w to the %s prompt (attempts: %d); try again, or use a stronger model", ErrUnusable, question.Name, attempt)
		}
		question.User += fmt.Sprintf(reaskNote, attempt, fault, wanted.names())
	}
}
