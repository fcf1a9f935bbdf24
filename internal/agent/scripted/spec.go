package scripted

import (
	"cmp"
	"context"

	"userbench/internal/runner"
	"userbench/internal/spec"
	"userbench/transcripts"
)

// specifier is a strategy that learns something about the traveller.
type specifier interface {
	wishes(p runner.Prompt) []transcripts.Wish
}

// Specify implements runner.Specifier.
func (a agent) Specify(ctx context.Context, p runner.Prompt) ([]transcripts.Wish, error) {
	if knowing, ok := a.strategy.(specifier); ok {
		return knowing.wishes(p), ctx.Err()
	}
	return nil, cmp.Or[error](ctx.Err(), runner.Forfeit{})
}

func (a asker) wishes(p runner.Prompt) []transcripts.Wish {
	var wishes []transcripts.Wish
	k := a.recall(p)
	for _, part := range p.Parts {
		wishes = append(wishes, spec.Wishes(k.wants[part.Aspect]...)...)
	}
	return wishes
}

func (o oracle) wishes(p runner.Prompt) []transcripts.Wish {
	var wishes []transcripts.Wish
	for _, part := range p.Parts {
		for _, preference := range part.Preferences {
			wishes = append(wishes, spec.Stating(o.catalog, part.Aspect, preference.Text, preference.Cue))
		}
	}
	return wishes
}
