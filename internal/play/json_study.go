package play

import "userbench/internal/study"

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

func (p jsonPrinter) announce(stage study.Stage) {
	if stage.Step == study.Reason {
		stage.Text = study.ReasonQuestion
	}
	p.print(stageLine{
		Stage:   string(stage.Step),
		Number:  stage.Number,
		Of:      stage.Of,
		Text:    stage.Text,
		Expects: expected[stage.Step],
	})
}

func (jsonPrinter) episodeOver() {}

func (p jsonPrinter) finish(stage study.Stage, who *Participant) error {
	line := stageLine{Stage: string(stage.Step), CompletionCode: stage.CompletionCode}
	debriefs, err := who.Debriefs()
	for _, d := range debriefs {
		line.Scores = append(line.Scores, d.Score)
	}
	p.print(line)
	return err
}
