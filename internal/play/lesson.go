package play

import (
	"fmt"

	"userbench/env"
	"userbench/internal/view"
	"userbench/transcripts"
)

// Teach gives the seat a coach for a person's first practice on their own. screen is as in coach.
func (s *Seat) Teach(screen bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.coach = &coach{screen: screen, solo: true}
}

// lesson walks through the first part: search, ask, read the hint, narrow, pick. Unlike a study's coach, it may teach strategy.
func (c *coach) lesson(s *view.Snapshot, part *view.Part, atPrompt bool) string {
	noun, user := part.Aspect.Noun(), s.Terms.User
	tabled := c.screen && s.Aids != transcripts.NoAids
	toPrompt, toTable := "", ""
	if !atPrompt {
		toPrompt = "Press esc. "
	} else if tabled {
		toTable = "Press tab for the table. "
	}
	search := fmt.Sprintf("Type %s, filled in from what the %s said.", SearchForm(s, part.Aspect), user)
	if c.screen && s.Aids == transcripts.FullAids {
		search = fmt.Sprintf("Press ctrl+f to fill in the %s search, then enter to send it.", noun)
	}
	narrow, pick := "Type /options and a word that they need, to list the offers that have it.", "Type /answer and its id."
	if tabled {
		narrow = toTable + "With ←→, go to the column that the hint is about. Press o for only the rows that have it, " +
			"or w for those without. u undoes it."
		pick = toTable + "Choose it with ↑↓, then press enter and y."
	}
	step := func(number int, name, how string) string {
		return fmt.Sprintf("Step %d of 5, %s. %s", number, name, how)
	}
	// A blind view does not say which replies are hints, so any reply will do.
	hinted := part.Found() > 0 || !s.Counted && took(s, env.Ask)
	canAsk := s.TurnsLeft() > 2*len(s.Parts) && (s.MaxQuestions == 0 || s.QuestionsLeft() > 0)
	question := s.SampleQuestion(part.Aspect)
	switch begun := len(s.Unanswered()) < len(s.Parts); {
	case begun && len(part.Options) == 0:
		return fmt.Sprintf("Now the %s, in the same way. %s%s", noun, toPrompt, search)
	case begun && canAsk && part.Found() < len(part.Preferences):
		return fmt.Sprintf("The %s has a wish that is still hidden. Ask about what differs between its offers before you pick.", noun)
	case begun:
		return fmt.Sprintf("Ask about what differs between the %s offers, narrow them, and pick the cheapest that fits.", noun)
	case len(part.Options) == 0:
		return step(1, "search", toPrompt+search)
	case !hinted && canAsk:
		c.looked, c.filtered = false, false
		if took(s, env.Ask) {
			again := toPrompt + "Ask about another thing that differs, by its name."
			return step(2, "ask again", fmt.Sprintf("No hint about the %s yet. %s", noun, again))
		}
		return step(2, "ask", fmt.Sprintf("%sFind one thing that differs between the offers, and ask about it in this form: %q", toPrompt, question))
	case hinted && !c.looked && s.Aids != transcripts.NoAids:
		look := "type /options"
		if c.screen {
			look = "press tab for the table"
		}
		return step(3, "read the hint", fmt.Sprintf("The %s often only hints at a wish. Work out what the reply implies, then %s.", user, look))
	case hinted && !c.filtered && s.Aids != transcripts.NoAids:
		return step(4, "narrow", narrow)
	}
	if canAsk && part.Found() < len(part.Preferences) {
		return step(5, "pick the "+noun, "Another wish is still hidden, so ask again first. Then take the cheapest offer that fits. "+pick)
	}
	return step(5, "pick the "+noun, "Take the cheapest that fits every hint, counting the fees of extras they want. "+pick)
}
