package play

import "userbench/internal/study"

func (p *prose) announce(stage study.Stage) {
	switch stage.Step {
	case study.Consent:
		p.notify("", stage.Text)
		p.paragraph("Do you agree to take part? Answer yes or no.")
	case study.Instructions:
		p.notify("", "Instructions.\n"+stage.Text)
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
	p.notify("", who.Session.Farewell())
	return nil
}
