package scenarios

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"userbench/internal/domain"
)

// A scenario's texts are read again on every turn, so its file's size is too loose a limit.
const (
	maxText        = 20_000
	maxArguments   = 20
	maxPreferences = 50
	maxOptions     = 200
)

func checkTexts[T ~string | ~[]byte](what string, texts ...T) error {
	for _, text := range texts {
		if len(text) > maxText && utf8.RuneCountInString(string(text)) > maxText {
			return fmt.Errorf("%s is over the limit of %d characters; shorten it", what, maxText)
		}
	}
	return nil
}

func checkCount(what string, count, limit int) error {
	if count > limit {
		return fmt.Errorf("it is over the limit of %d %s; remove some", limit, what)
	}
	return nil
}

func (s *Scenario) checkLimits() error {
	if err := checkTerms(s.Terms()); err != nil {
		return err
	}
	paper := cmp.Or(s.Paper, &PaperMessages{})
	return cmp.Or(
		checkTexts("its id, suite or env", s.ID, s.Suite, s.Env),
		checkTexts("initial_description", s.Description),
		checkTexts("scenario", s.Story),
		checkTexts("one of the paper's messages", paper.Opening, paper.SingleChoice, paper.MultiChoice),
	)
}

func (p *Part) checkLimits() error {
	err := cmp.Or(
		checkCount("arguments", len(p.Arguments), maxArguments),
		checkCount("preferences", len(p.Preferences), maxPreferences),
		checkCount("options", len(p.Options), maxOptions),
		checkTexts("best_id_thought", p.BestReason),
	)
	for name, value := range p.Arguments {
		err = cmp.Or(err, checkTexts("an argument", name, value))
	}
	for _, wish := range p.Preferences {
		err = cmp.Or(err, checkTexts("a preference's text", wish.ID, wish.Category, wish.Text, wish.Cue, wish.Rule))
	}
	for _, option := range p.Options {
		err = cmp.Or(err, checkTexts("an option", option.ID, option.Reason), checkTexts("an option", option.Fields))
	}
	return err
}

// checkTerms leaves the domain's files to be checked when they are loaded.
func checkTerms(t *domain.Terms) error {
	const maxParts, maxFields = 26, 50
	err := cmp.Or(
		checkCount("kinds of part", len(t.Parts), maxParts),
		checkTexts("a word of its domain", t.Name, t.User, t.Agent, t.Task, t.Budget),
	)
	for _, part := range t.Parts {
		err = cmp.Or(err, checkCount("fields", len(part.Fields), maxFields), checkTexts("a part", part.Name, part.Need))
		for _, field := range part.Fields {
			err = cmp.Or(err, checkTexts("a field", field.Key, field.Meaning, field.Label))
		}
	}
	return err
}
