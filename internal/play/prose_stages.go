package play

import (
	"slices"

	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

func (p *prose) end(d *Debrief) {
	p.paragraph("The episode is over, after %d of %s. Score: %.2f out of 1.",
		len(d.Turns), txt.Count(d.MaxTurns, "turn"), d.Score)
	p.say("That is %s. %s", d.Makeup(), ScoringRule)
	p.say("%d of %d wishes were found.", d.Found, d.Total)
	if wasted := d.Wasted(); wasted != "" {
		p.say("%s", wasted)
	}
	if d.Left() {
		p.say("The %s left early, so the %s is scored as it stood.", d.Terms.User, d.Terms.Task)
	}
	p.persona(d.Snapshot)
	for _, part := range d.Results {
		p.partResult(part)
	}
	if summary, wishes := WishResults(d.Snapshot); summary != "" {
		p.paragraph("The specification: %s.", summary)
		for _, wish := range wishes {
			p.say("%s, %s: %s.", txt.Capital(scenarios.Aspect(wish.Aspect).Noun()), wish.Label, wish.Remark)
		}
	}
	p.paragraph("That was scenario %s.", d.ScenarioID)
	if p.path != "" {
		p.say("Transcript: %s", p.path)
	}
}

// experience tells as much of the user's account of a turn as the snapshot holds.
func (p *prose) experience(s *view.Snapshot, turn view.Turn) {
	if turn.Experience != nil {
		p.say("Ratings out of 5: %s.", turn.Ratings())
		if turn.Experience.Evidence != "" {
			p.say("Evidence: %s", txt.Stop(turn.Experience.Evidence))
		}
	}
	if turn.Left {
		p.say("The %s has left.", s.Terms.User)
	}
}

func (p *prose) persona(s *view.Snapshot) {
	if s.Persona != "" {
		p.say("The %s's persona: %s.", s.Terms.User, s.Persona)
	}
}

func (p *prose) announce(stage study.Stage) {
	switch stage.Step {
	case study.Consent:
		p.notify("", stage.Text)
		p.paragraph("Do you agree to take part? Answer yes or no.")
	case study.Instructions:
		p.notify("", "Instructions.\n"+stage.Text)
	case study.Questionnaire:
		p.notify("", txt.Stop(stage.Form.Title)+"\n"+stage.Form.Notice)
		p.say("%s.", NewQuestionnaire(stage.Form).commands())
	case study.Reason:
		p.paragraph("%s To do so, send /skip.", study.ReasonQuestion)
	default:
		p.place, p.tip = stage.Label(), ""
		p.paragraph("%s. /pause stops the clock, and /quit leaves; every turn is saved.", p.place)
		if stage.Step == study.Practice {
			p.say("%s", study.PracticeNotice)
		}
		if p.typed {
			p.say("Press enter when you are ready.")
		}
	}
}

func (p *prose) ask(q *Questionnaire) {
	field := q.Field()
	p.notify("", q.Label()+". "+field.Text)
	options := q.Options()
	if field.Kind == study.Scale {
		// A screen reader need not count through the points that have no name.
		options = slices.DeleteFunc(options, func(option string) bool { return slices.Contains(field.Options(), option) })
	}
	for _, option := range options {
		p.say("%s", option)
	}
	if given := q.Answers[field.ID]; given != "" {
		p.say("You had answered: %s", given)
	}
	p.say("Send %s.", q.expects())
}

func (p *prose) turnAway(kind, text string, stage study.Stage) {
	p.notify(kind, WithReturnURL(text, stage))
}

func (p *prose) episodeOver() { p.paragraph("%s is over.", p.place) }

func (p *prose) finish(stage study.Stage, who *Participant) error {
	p.paragraph("Completion code: %s", stage.CompletionCode)
	debriefs, err := who.Debriefs()
	if err != nil {
		return err
	}
	p.say("The answers follow. Please keep them from anyone who has yet to play.")
	for i, d := range debriefs {
		p.paragraph("Episode %d of %d scored %.2f out of 1.", i+1, len(debriefs), d.Score)
		for _, part := range d.Results {
			p.partResult(part)
		}
	}
	p.notify("", who.Farewell())
	return nil
}
