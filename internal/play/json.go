package play

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"userbench/env"
	"userbench/internal/modes"
	"userbench/internal/runner"
	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// JSON plays for a program: one step a line in, one object a line out. The caller closes the episode.
func JSON(ctx context.Context, episode *runner.Episode, in io.Reader, out io.Writer, player Player) error {
	buffered := bufio.NewWriter(out)
	printer := jsonPrinter{out: buffered, path: episode.Path()}
	player.Typed = false
	l := loop{seat: player.seat(episode), printer: printer, in: newLineReader(in), out: buffered}
	return l.run(ctx)
}

type firstLine struct {
	Turn        int          `json:"turn"`
	Scenario    string       `json:"scenario,omitempty"`
	Feedback    string       `json:"feedback"`
	Transcript  string       `json:"transcript,omitempty"`
	Excluded    string       `json:"excluded,omitempty"`
	Preferences []preference `json:"preferences,omitempty"`
	History     []turnLine   `json:"history,omitempty"`

	EarlierTrips string `json:"earlier_trips,omitempty"`
	MaxQuestions int    `json:"max_questions,omitempty"`
	// Spec says that a specification will be due after the last turn.
	Spec bool `json:"spec,omitempty"`
}

type preference struct {
	Aspect scenarios.Aspect `json:"aspect"`
	Text   string           `json:"text"`
}

// turnLine's pointers are nil in the blind view.
type turnLine struct {
	Turn   int        `json:"turn"`
	Choice env.Choice `json:"choice"`
	// Content is set only in a history, where the program may no longer know what it sent.
	Content    string      `json:"content,omitempty"`
	Outcome    env.Outcome `json:"outcome,omitempty"`
	Feedback   string      `json:"feedback"`
	Reward     *float64    `json:"reward,omitempty"`
	Terminated bool        `json:"terminated"`
	Truncated  bool        `json:"truncated"`
	Left       bool        `json:"left,omitempty"`
	Active     *int        `json:"active,omitempty"`
	Passive    *int        `json:"passive,omitempty"`
}

type lastLine struct {
	Score      float64    `json:"score"`
	Transcript string     `json:"transcript"`
	Wishes     []wishLine `json:"wishes,omitempty"`
	NoList     bool       `json:"no_list,omitempty"`
}

type jsonPrinter struct {
	out  *bufio.Writer
	path string
}

// print leaves a write error for the loop's next flush to find.
func (p jsonPrinter) print(line any) { _ = txt.WriteJSON(p.out, line) }

func (p jsonPrinter) begin(s *view.Snapshot) {
	line := firstLine{
		Excluded:     s.Excluded,
		Turn:         len(s.Turns),
		Scenario:     s.ScenarioID,
		Feedback:     s.Opening,
		Transcript:   p.path,
		EarlierTrips: s.History,
		MaxQuestions: s.MaxQuestions,
		Spec:         s.WithSpec,
	}
	for _, part := range s.Parts {
		for _, shown := range part.Preferences {
			if shown.Text != "" {
				line.Preferences = append(line.Preferences, preference{part.Aspect, shown.Text})
			}
		}
	}
	for _, turn := range s.Turns {
		earlier := lineOf(s, turn)
		earlier.Content = turn.Content
		line.History = append(line.History, earlier)
	}
	p.print(line)
}

func lineOf(s *view.Snapshot, turn view.Turn) turnLine {
	line := turnLine{
		Turn:       turn.Number,
		Choice:     turn.Choice,
		Feedback:   turn.Feedback,
		Terminated: turn.Terminated,
		Truncated:  turn.Truncated,
		Left:       turn.Left,
	}
	if s.Counted {
		line.Outcome, line.Reward, line.Active, line.Passive = turn.Outcome, &turn.Reward, &turn.Active, &turn.Passive
	}
	return line
}

// submit leaves out the aids, so that a program plays the game that a model plays.
func (jsonPrinter) submit(ctx context.Context, seat *Seat, s *view.Snapshot, line string) Result {
	command, err := parseProgramLine(line)
	if err != nil {
		return Result{Outcome: Invalid, Err: err, Snapshot: s}
	}
	return seat.Apply(ctx, command)
}

func parseProgramLine(line string) (Command, error) {
	// The rules judge a step that is in the text form.
	if action, err := env.ParseAction(line); err == nil {
		return Command{Kind: StepCommand, Action: action}, nil
	}
	if line[0] == '{' && json.Valid([]byte(line)) {
		return Command{}, errors.New("only the output is JSON; send a step as text, such as [search] … or [answer] ID")
	}
	return ParseCommand(line)
}

func (p jsonPrinter) report(r Result) {
	switch {
	case r.Err != nil:
		p.refuse(r.Err)
	case r.Outcome == Played:
		p.print(lineOf(r.Snapshot, r.Snapshot.Turns[len(r.Snapshot.Turns)-1]))
	case r.Outcome == Requested:
		p.refuse(errors.New("that command is for people; send [search] …, [action] …, [answer] … or [finish]"))
	}
}

func (p jsonPrinter) end(d *Debrief) {
	p.print(lastLine{Score: d.Score, Transcript: p.path, Wishes: wishLines(d.Snapshot), NoList: d.NoList})
}

func (p jsonPrinter) refuse(err error)           { p.print(map[string]string{"error": err.Error()}) }
func (p jsonPrinter) tell(err error)             { p.refuse(err) }
func (p jsonPrinter) notify(kind, text string)   { p.print(stageLine{Stage: kind, Text: text}) }
func (jsonPrinter) prompt(*Seat, *view.Snapshot) {}

type specLine struct {
	AwaitsSpec bool            `json:"awaits_spec"`
	MaxWishes  int             `json:"max_wishes"`
	Subjects   []modes.Subject `json:"subjects"`
}

type wishLine struct {
	Aspect  string `json:"aspect"`
	Subject string `json:"subject"`
	Value   string `json:"value,omitempty"`
	Right   bool   `json:"right"`
}

func wishLines(s *view.Snapshot) (lines []wishLine) {
	if s.Spec != nil {
		for _, wish := range s.Spec.Wishes {
			lines = append(lines, wishLine{Aspect: wish.Aspect, Subject: wish.Subject, Value: wish.Value, Right: wish.States != ""})
		}
	}
	return lines
}

const specTag = "[spec]"

// cutSpecTag finds the whole list on one line, as a program sends it.
func cutSpecTag(line string) (list string, found bool) {
	if len(line) < len(specTag) || !strings.EqualFold(line[:len(specTag)], specTag) {
		return "", false
	}
	return line[len(specTag):], true
}

func (jsonPrinter) editWishes(_ *view.Snapshot, list *WishList, line string) (bool, error) {
	const example = `send [spec] [{"aspect":"PART","subject":"SUBJECT","value":"VALUE"}], or [spec] [] for none`
	text, found := cutSpecTag(line)
	if !found {
		return false, errors.New("the turns are over, and a specification is due; " + example)
	}
	wishes, err := modes.DecodeWishes(text)
	if err != nil {
		return false, fmt.Errorf("%w; %s", err, example)
	}
	list.Replace(wishes)
	return true, nil
}

func (p jsonPrinter) beginWishes(_ *view.Snapshot, list *WishList) {
	p.print(specLine{AwaitsSpec: true, MaxWishes: modes.MaxWishes, Subjects: list.Subjects})
}

func (jsonPrinter) promptWishes() {}

type stageLine struct {
	Stage          string    `json:"stage"`
	Number         int       `json:"number,omitempty"`
	Of             int       `json:"of,omitempty"`
	Text           string    `json:"text,omitempty"`
	Expects        string    `json:"expects,omitempty"`
	CompletionCode string    `json:"completion_code,omitempty"`
	Scores         []float64 `json:"scores,omitempty"`
	ReturnURL      string    `json:"return_url,omitempty"`

	When  study.When `json:"when,omitempty"`
	Try   int        `json:"try,omitempty"`
	Tries int        `json:"tries,omitempty"`
}

type questionLine struct {
	stageLine
	ID   string     `json:"id"`
	Kind study.Kind `json:"kind"`
	// Choices has a scale's points too.
	Choices  []string `json:"choices,omitempty"`
	Low      string   `json:"low,omitempty"`
	High     string   `json:"high,omitempty"`
	Optional bool     `json:"optional,omitempty"`
}

var expected = map[study.Step]string{study.Consent: "yes or no", study.Reason: "a line of text, or /skip"}

func (p jsonPrinter) announce(stage study.Stage) {
	if stage.Step == study.Reason {
		stage.Text = study.ReasonQuestion
	}
	line := stageLine{
		Stage:   string(stage.Step),
		Number:  stage.Number,
		Of:      stage.Of,
		Text:    stage.Text,
		Expects: expected[stage.Step],
	}
	if form := stage.Form; form != nil {
		line.When, line.Try, line.Tries = form.When, form.Try, form.Tries
		line.Text = strings.TrimSpace(txt.Stop(form.Title) + " " + form.Notice)
	}
	p.print(line)
}

func (p jsonPrinter) ask(q *Questionnaire) {
	field := q.Field()
	p.print(questionLine{
		stageLine: stageLine{Stage: "question", Number: q.At + 1, Of: len(q.Fields), Text: field.Text, Expects: q.expects()},
		ID:        field.ID,
		Kind:      field.Kind,
		Choices:   field.Options(),
		Low:       field.Low,
		High:      field.High,
		Optional:  field.Optional,
	})
}

func (p jsonPrinter) turnAway(kind, text string, stage study.Stage) {
	p.print(stageLine{Stage: kind, Text: text, ReturnURL: stage.ReturnURL})
}

func (jsonPrinter) episodeOver() {}

func (p jsonPrinter) finish(stage study.Stage, who *Participant) error {
	line := stageLine{Stage: string(stage.Step), CompletionCode: stage.CompletionCode, ReturnURL: stage.ReturnURL}
	debriefs, err := who.Debriefs()
	for _, d := range debriefs {
		line.Scores = append(line.Scores, d.Score)
	}
	p.print(line)
	return err
}
