package play

import (
	"errors"
	"fmt"
	"strings"

	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// anonymous is a snapshot without what would let a participant look the scenario up.
func anonymous(s *view.Snapshot) *view.Snapshot {
	shown := *s
	shown.ScenarioID, shown.Excluded = "", ""
	return &shown
}

type proseGuide struct{ *prose }

func (g proseGuide) announce(stage study.Stage) {
	switch stage.Step {
	case study.Consent:
		g.notify("", stage.Text)
		g.paragraph("Do you agree to take part? Answer yes or no.")
	case study.Instructions:
		g.notify("", "Instructions.\n"+stage.Text)
	case study.Reason:
		g.paragraph("%s To do so, send /skip.", study.ReasonQuestion)
	default:
		g.paragraph("%s. /pause stops the clock, and /quit leaves; every turn is saved.", stage.Label())
		if stage.Step == study.Practice {
			g.say("%s", study.PracticeNotice)
		}
		if g.typed {
			g.say("Press enter when you are ready.")
		}
	}
}

func (g proseGuide) tell(problem string) { g.say("%s", txt.Sentence(problem)) }

func (g proseGuide) notify(_, text string) {
	fmt.Fprintln(g.out)
	for line := range strings.Lines(strings.TrimSpace(text)) {
		g.say("%s", strings.TrimSpace(line))
	}
}

func (g proseGuide) finish(stage study.Stage, seat *study.Session) error {
	g.paragraph("Completion code: %s", stage.CompletionCode)
	debriefs, err := seat.Debriefs()
	if err != nil {
		return err
	}
	g.say("The answers follow. Please keep them from anyone who has yet to play.")
	for i, s := range debriefs {
		g.paragraph("Episode %d of %d scored %.2f out of 1.", i+1, len(debriefs), s.Score)
		for _, part := range s.Parts {
			g.debrief(s, &part)
		}
	}
	g.notify("", seat.Farewell())
	return nil
}

func (g proseGuide) printer(stage study.Stage) printer {
	return &studyProse{prose: &prose{out: g.out, typed: g.typed}, stage: stage}
}

type studyProse struct {
	*prose
	stage study.Stage
	coach Coach
	// tip is the coach's latest, which is not said twice.
	tip string
}

func (p *studyProse) begin(s *view.Snapshot) { p.prose.begin(anonymous(s)) }
func (p *studyProse) end(*view.Snapshot)     { p.paragraph("%s is over.", p.stage.Label()) }

func (p *studyProse) prompt(s *view.Snapshot) {
	if tip := p.coach.Tip(s, true); p.stage.Step == study.Practice && tip != p.tip {
		p.tip = tip
		p.paragraph("Coach: %s", tip)
	}
	if p.typed {
		fmt.Fprintf(p.out, "\n%s, turn %d of %d: ", p.stage.Label(), len(s.Turns)+1, s.MaxTurns)
	}
}

func (p *studyProse) show(s *view.Snapshot, c Command) {
	if p.prose.show(s, c); c.Kind == Options {
		_, filter := CutAspect(c.Content, scenarios.Aspects())
		p.coach.Looked, p.coach.Filtered = true, p.coach.Filtered || filter != ""
	}
}

type jsonGuide struct{ jsonPrinter }

type stageLine struct {
	Stage          string    `json:"stage"`
	Number         int       `json:"number,omitempty"`
	Of             int       `json:"of,omitempty"`
	Text           string    `json:"text,omitempty"`
	Expects        string    `json:"expects,omitempty"`
	CompletionCode string    `json:"completion_code,omitempty"`
	Scores         []float64 `json:"scores,omitempty"`
}

var expected = map[study.Step]string{study.Consent: "yes or no", study.Reason: "a line of text, or /skip"}

func (g jsonGuide) announce(stage study.Stage) {
	if stage.Step == study.Reason {
		stage.Text = study.ReasonQuestion
	}
	g.print(stageLine{Stage: string(stage.Step), Number: stage.Number, Of: stage.Of, Text: stage.Text, Expects: expected[stage.Step]})
}

func (g jsonGuide) tell(problem string)         { g.refuse(errors.New(problem)) }
func (g jsonGuide) notify(stage, text string)   { g.print(stageLine{Stage: stage, Text: text}) }
func (g jsonGuide) printer(study.Stage) printer { return g }
func (g jsonGuide) begin(s *view.Snapshot)      { g.jsonPrinter.begin(anonymous(s)) }
func (jsonGuide) end(*view.Snapshot)            {}

func (g jsonGuide) finish(stage study.Stage, seat *study.Session) error {
	line := stageLine{Stage: string(stage.Step), CompletionCode: stage.CompletionCode}
	debriefs, err := seat.Debriefs()
	for _, s := range debriefs {
		line.Scores = append(line.Scores, s.Score)
	}
	g.print(line)
	return err
}
