package agent

import (
	"cmp"
	"context"
	"slices"

	"userbench/internal/modes"
	"userbench/internal/runner"
	"userbench/transcripts"
)

// specifier is a strategy that learns something about the traveller.
type specifier interface {
	wishes(p runner.Prompt) []transcripts.Wish
}

// Specify implements runner.Specifier.
func (a script) Specify(ctx context.Context, p runner.Prompt) ([]transcripts.Wish, error) {
	s, err := a.strategy(p)
	if err != nil {
		return nil, err
	}
	if knowing, ok := s.(specifier); ok {
		return knowing.wishes(p), ctx.Err()
	}
	return nil, cmp.Or[error](ctx.Err(), runner.Forfeit{})
}

func (a asker) wishes(p runner.Prompt) []transcripts.Wish { return a.recall(p).wishes(p) }

// wishes lists what was heard.
func (k *knowledge) wishes(p runner.Prompt) []transcripts.Wish {
	var wishes []transcripts.Wish
	for _, part := range p.Parts {
		wishes = append(wishes, modes.Wishes(slices.Concat(k.wants[part.Aspect], k.unlisted[part.Aspect])...)...)
	}
	return wishes
}

func (o oracle) wishes(p runner.Prompt) []transcripts.Wish {
	var wishes []transcripts.Wish
	for _, part := range p.Parts {
		for _, preference := range part.Preferences {
			wishes = append(wishes, modes.WishStating(o.catalog, part.Aspect, preference.Text, preference.Cue))
		}
	}
	return wishes
}
