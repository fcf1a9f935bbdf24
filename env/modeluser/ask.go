package modeluser

import (
	"context"
	"errors"

	"userbench/internal/llm"
)

func isUnusable(err error) bool { return errors.Is(err, llm.ErrUnusable) }

// ask calls the model until its reply fills in the form and passes check, which may be nil.
func (t *Traveller) ask(ctx context.Context, name string, data any, wanted llm.Form, check func(map[string]string) error) (map[string]string, error) {
	question, err := t.render(name, data)
	if err != nil {
		return nil, err
	}
	return t.asker.Ask(ctx, question, wanted, check)
}
