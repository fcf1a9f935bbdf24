package agent

import (
	"slices"
	"strconv"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/seeded"
	"userbench/internal/view"
)

// publishedOptions is how many options the rules give an aspect.
const publishedOptions = 18

// random is the floor: any listed option is as likely as any other, noise included.
type random struct{}

func (random) ask(runner.Prompt) (runner.Move, bool) { return runner.Move{}, false }

func (random) answer(p runner.Prompt, part *view.Part) (runner.Move, bool) {
	if !listed(part) {
		return guessUnseen(p, part)
	}
	var ids []string
	for _, option := range part.Options {
		ids = append(ids, option.ID)
	}
	if ids = untriedAtRandom(p, part, ids); len(ids) == 0 {
		return runner.Move{}, false
	}
	return move(env.Answer, ids[0], "%s to choose from for the %s, and the dice say %s.", count(len(ids), "option"), part.Aspect.Noun(), ids[0]), true
}

// guessUnseen makes up an id for a part that has no listing, which can only beat leaving it unanswered.
func guessUnseen(p runner.Prompt, part *view.Part) (runner.Move, bool) {
	ids := make([]string, publishedOptions)
	for i := range ids {
		ids[i] = p.Terms.Part(string(part.Aspect)).Letter + strconv.Itoa(i+1)
	}
	if ids = untriedAtRandom(p, part, ids); len(ids) == 0 {
		return runner.Move{}, false
	}
	return move(env.Answer, ids[0], "I never saw the %s options, so %s is a shot in the dark.", part.Aspect.Noun(), ids[0]), true
}

func untriedAtRandom(p runner.Prompt, part *view.Part, ids []string) []string {
	seeded.Shuffle(stream(p, "guess", part), ids)
	return slices.DeleteFunc(ids, func(id string) bool { return tried(part, id) })
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
