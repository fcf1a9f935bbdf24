package play

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// review is the one place where a step is held back. Without full aids a mistake costs its turn, as a model's does.
func (s *Seat) review(snapshot *view.Snapshot, action env.Action, confirmed bool) (Outcome, *Warning) {
	if snapshot.Aids != transcripts.FullAids {
		return Ready, nil
	}
	switch warning := Check(snapshot, action); {
	case warning == nil:
	case warning.Certain:
		return Refused, warning
	case !s.options.Piped && !confirmed:
		return Doubted, warning
	}
	return Ready, nil
}

// suggestsWishes reports whether the wish list starts from the person's notes.
func (s *Seat) suggestsWishes(snapshot *view.Snapshot) bool {
	return snapshot.Aids == transcripts.FullAids && !s.options.Piped
}

// Warning is a step that the player probably did not mean.
type Warning struct {
	Message string
	// Certain is set when the step could only waste the turn. Otherwise the player may confirm it.
	Certain bool
	// onPage replaces a Message that speaks of commands, for a front end that has none.
	onPage string
}

func (w *Warning) orOnPage(format string, args ...any) *Warning {
	w.onPage = fmt.Sprintf(format, args...)
	return w
}

// Check looks for a mistake, using only what the player can see. It returns nil if there is none.
func Check(s *view.Snapshot, action env.Action) *Warning {
	switch action.Choice {
	case env.Answer:
		return checkAnswer(s, action.Content)
	case env.Finish:
		if open := s.Unanswered(); len(open) > 0 {
			return doubtful("Finish with no answer for the %s? Each scores 0.", nouns(open))
		}
		return nil
	case env.Search:
		if action.Content == "" {
			return certain("Say what to search for, with its place and dates.")
		}
		if blank := unfilledBlank(s, action.Content); blank != "" {
			return doubtful("%s is a blank to fill in from the %s's message. Search anyway?", blank, s.Terms.User)
		}
	case env.Ask:
		if warning := checkQuestion(s, action.Content); warning != nil {
			return warning
		}
	}
	if open := s.Unanswered(); len(open) > 0 && s.TurnsLeft() <= len(open) {
		return doubtful("You need every turn that is left to answer the %s. Use one anyway?", nouns(open))
	}
	return nil
}

var searchRequest = regexp.MustCompile(`(?i)^(please )?(find|look (up|for)|show me|book)\b[^?]*\d[^?]*$`)

// commandWords seldom start a question.
var commandWords = []string{"search", "answer", "note", "finish", "help", "quit"}

func checkQuestion(s *view.Snapshot, text string) *Warning {
	if text == "" {
		return certain("Type a question first.")
	}
	if id, name, _ := s.Terms.ParseID(text); s.Part(scenarios.Aspect(name)) != nil {
		return certain("To pick %s, type /answer %[1]s.", id).orOnPage("To pick %s, use its Pick button among the options.", id)
	}
	if s.MaxQuestions > 0 && s.QuestionsLeft() == 0 {
		return certain("You have no questions left; the budget was %d. You can still /search and /answer.", s.MaxQuestions).
			orOnPage("You have no questions left. You can still search and pick.")
	}
	if word, _ := firstWord(strings.ToLower(text)); slices.Contains(commandWords, word) {
		return doubtful("Without its slash, /%s is just a message to the %s. Send it anyway?", word, s.Terms.User).
			orOnPage("That starts with %q, but this field only sends a message to the %s. Send it anyway?", word, s.Terms.User)
	}
	if searchRequest.MatchString(text) {
		return doubtful("That reads like a search, which needs /search in front. Send it to the %s anyway?", s.Terms.User).
			orOnPage("That reads like a search, and each part has its own field for that. Send it to the %s anyway?", s.Terms.User)
	}
	return nil
}

func checkAnswer(s *view.Snapshot, content string) *Warning {
	id, name, wellFormed := s.Terms.ParseID(content)
	aspect := scenarios.Aspect(name)
	if !wellFormed {
		return certain("An answer is one option id, such as /answer %s7.", s.Terms.Part(string(s.Parts[0].Aspect)).Letter)
	}
	part := s.Part(aspect)
	if part == nil {
		return certain("This %s has no %s.", s.Terms.Task, aspect.Noun())
	}
	_, listed := part.Option(id)
	switch {
	case part.Settled:
		return certain("The %s is settled: you picked %s.", aspect.Noun(), part.BestPick().ID)
	case slices.ContainsFunc(part.Picks, func(pick view.Pick) bool { return pick.ID == id }):
		return certain("You have already tried %s.", id)
	case len(part.Options) == 0:
		return doubtful("You have not searched for the %s yet. Answer %s unseen?", aspect.Noun(), id)
	case !listed:
		return certain("%s is not among the %s options.", id, aspect.Noun())
	}
	return nil
}

func certain(format string, args ...any) *Warning {
	return &Warning{Message: fmt.Sprintf(format, args...), Certain: true}
}

func doubtful(format string, args ...any) *Warning {
	return &Warning{Message: fmt.Sprintf(format, args...)}
}

func nouns(aspects []scenarios.Aspect) string {
	names := make([]string, len(aspects))
	for i, aspect := range aspects {
		names[i] = aspect.Noun()
	}
	return txt.List(names)
}
