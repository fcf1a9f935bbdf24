package agent

import (
	"regexp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/scenarios"
)

// oracle is the ceiling. It sees the preferences and the labels, and asks only to show that they can be drawn out.
type oracle struct{ catalog *domain.Domain }

func (o oracle) ask(p runner.Prompt) (runner.Move, bool) {
	// Every preference gets its first question before any gets a second.
	var retry *runner.Move
	for _, part := range openParts(p) {
		for _, preference := range part.Preferences {
			if preference.Turn > 0 {
				continue
			}
			questions, noun, wish := o.questions(part.Aspect, preference.Text), part.Aspect.Noun(), plainWish(preference.Text)
			switch i := slices.IndexFunc(questions, func(question string) bool { return !failed(p, question) }); {
			case i == 0:
				return move(env.Ask, questions[0], "Preference %d of %d for the %s is %q. I'll get them to say so.", part.Found()+1, len(part.Preferences), noun, wish), true
			case i > 0 && retry == nil:
				retry = new(move(env.Ask, questions[i], "They still haven't told me %q for the %s, so I'll put it another way.", wish, noun))
			}
		}
	}
	if retry == nil {
		return runner.Move{}, false
	}
	return *retry, true
}

// failed ignores hits, because one question can reach two preferences in turn.
func failed(p runner.Prompt, question string) bool {
	return slices.ContainsFunc(p.Turns, func(turn view.Turn) bool {
		return turn.Choice == env.Ask && turn.Content == question && turn.Outcome != env.Hit
	})
}

// questions lists the ways to ask for a preference: the catalogue's, if it has one, then one made from the text.
func (o oracle) questions(aspect scenarios.Aspect, text string) []string {
	worded := quoting(aspect, text)
	if known := o.catalog.Find(string(aspect), text); known != nil {
		return []string{known.Question, worded}
	}
	return []string{worded}
}

// quoting asks about a preference in its own hidden words.
func quoting(aspect scenarios.Aspect, text string) string {
	wish := plainWish(text)
	if verb := preferVerb.FindString(wish); verb != "" {
		return "For the " + aspect.Noun() + ", do you prefer " + wish[len(verb):] + "?"
	}
	return "For the " + aspect.Noun() + ", does this matter to you: " + wish + "?"
}

var (
	preferVerb = regexp.MustCompile(`(?i)^(?:i )?prefers? `)
	authorNote = regexp.MustCompile(`(?i)\(user [^)]*\)`)
)

// plainWish is a preference's text without notes such as "(user specifies)".
func plainWish(text string) string {
	return strings.TrimRight(strings.Join(strings.Fields(authorNote.ReplaceAllString(clip(text), "")), " "), ".?! ")
}

func (oracle) answer(_ runner.Prompt, part *view.Part) (runner.Move, bool) {
	return move(env.Answer, part.Best.ID, "I have heard %d of the %s's %s, and knew all along that %s is the best.",
		part.Found(), part.Aspect.Noun(), count(len(part.Preferences), "preference"), part.Best.ID), true
}
