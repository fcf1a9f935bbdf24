package play

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"userbench/internal/study"
)

// LineStudy takes a participant through a study, a line at a time.
type LineStudy struct {
	Session *study.Session
	// JSON chooses the form of the output. Script and Typed are as in Player.
	JSON, Script, Typed bool
	// Log is as in Participant.
	Log func(error)

	who     *Participant
	printer studyPrinter
	lines   loop
}

// studyPrinter also shows the stages around the episodes.
type studyPrinter interface {
	printer
	// announce shows a stage, and says what it expects.
	announce(study.Stage)
	// ask shows the question that is due.
	ask(*Questionnaire)
	episodeOver()
	// turnAway ends the path of someone who declined or was screened out. JSON names that by its kind.
	turnAway(kind, text string, stage study.Stage)
	finish(study.Stage, *Participant) error
}

// These unwind the walk when the person goes before its end.
var (
	errLeft     = errors.New("the participant left")
	errDeclined = errors.New("the participant declined")
)

// Run returns nil when the study ends or the person leaves it. The caller closes the session.
func (p *LineStudy) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	buffered := bufio.NewWriter(out)
	p.printer = &prose{out: buffered, typed: p.Typed}
	via := "plain"
	if p.JSON {
		p.printer, p.Typed, via = jsonPrinter{out: buffered}, false, "json"
	} else if !p.Typed {
		via = "pipe"
	}
	p.who = &Participant{Session: p.Session, Via: via, Script: p.Script, Piped: !p.Typed, Log: p.Log}
	p.lines = loop{printer: p.printer, in: newLineReader(in), out: buffered, retry: p.Typed, pausable: true}

	switch err := p.walk(ctx); {
	case errors.Is(err, errLeft):
		p.printer.notify("left", p.who.Farewell())
	case err != nil:
		_ = buffered.Flush() // the first error says more
		return err
	}
	if err := flush(buffered); ctx.Err() == nil {
		return err
	}
	return nil
}

func (p *LineStudy) walk(ctx context.Context) error {
	stage, err := p.who.Stage()
	for err == nil && stage.Step != study.Finished && stage.Step != study.ScreenedOut {
		p.printer.announce(stage)
		switch stage.Step {
		case study.Consent:
			stage, err = p.consent(ctx)
		case study.Instructions:
			stage, err = p.who.Begin()
		case study.Questionnaire:
			stage, err = p.questionnaire(ctx, NewQuestionnaire(stage.Form))
		case study.Reason:
			stage, err = p.reason(ctx)
		default:
			if err = p.play(ctx); err == nil {
				stage, err = p.who.Stage()
			}
		}
	}
	switch {
	case errors.Is(err, errDeclined):
		p.printer.turnAway("declined", study.DeclinedNotice, stage)
	case err != nil:
		return err
	case stage.Step == study.ScreenedOut:
		p.printer.turnAway(string(stage.Step), study.ScreenedOutNotice, stage)
	default:
		return p.printer.finish(stage, p.who)
	}
	return nil
}

// read returns a line. Only a person's may be blank.
func (p *LineStudy) read(ctx context.Context) (string, error) {
	for {
		refused := false
		line, err := p.lines.read(ctx, func(error) { refused = true })
		switch {
		case refused:
			p.printer.tell(errors.New("that line is too long; shorten it"))
		case errors.Is(err, io.EOF), ctx.Err() != nil, isKind(line, Quit):
			return "", errLeft
		case err != nil, line != "", p.Typed:
			return line, err
		}
	}
}

// consent takes nothing but a yes or a no for an answer: not a blank line, a step or the end of the input.
func (p *LineStudy) consent(ctx context.Context) (study.Stage, error) {
	for {
		line, err := p.read(ctx)
		switch answer := strings.ToLower(strings.TrimRight(line, ".!")); {
		case err != nil:
			return study.Stage{}, err
		case slices.Contains([]string{"yes", "y", "agree", "i agree"}, answer):
			return p.who.Consent(true)
		case slices.Contains([]string{"no", "n", "decline", "i decline"}, answer):
			stage, err := p.who.Consent(false)
			return stage, cmp.Or(err, errDeclined)
		}
		p.printer.tell(errors.New("answer yes to take part, or no to decline"))
	}
}

// questionnaire lets a person go back from the last answer too, since a slip could screen them out.
func (p *LineStudy) questionnaire(ctx context.Context, q *Questionnaire) (study.Stage, error) {
	for !q.Done() || p.Typed {
		if q.Done() {
			p.printer.notify("", "That was the last question. Press enter to hand in your answers, or send /back.")
		} else {
			p.printer.ask(q)
		}
		line, err := p.read(ctx)
		if err != nil {
			return study.Stage{}, err
		}
		if q.Done() && line == "" {
			break
		}
		if err := p.answer(q, line); err != nil {
			p.printer.tell(err)
		}
	}
	return q.HandIn(p.who)
}

func (p *LineStudy) answer(q *Questionnaire, line string) error {
	switch command := strings.ToLower(line); {
	case command == "/back":
		q.Back()
		return nil
	case command == "/instructions" && q.OffersInstructions():
		text, err := p.who.Instructions()
		if err == nil {
			p.printer.announce(study.Stage{Step: study.Instructions, Text: text})
		}
		return err
	case q.Done():
		return errors.New(q.commands())
	case command == "/skip":
		return q.Give("")
	case strings.HasPrefix(line, "/") && !slices.Contains(q.Field().Choices, line):
		return fmt.Errorf("send %s; %s", q.expects(), q.commands())
	}
	return q.Give(line)
}

func (p *LineStudy) reason(ctx context.Context) (study.Stage, error) {
	for {
		line, err := p.read(ctx)
		switch {
		case err != nil:
			return study.Stage{}, err
		case strings.EqualFold(line, "/skip"):
			return p.who.GiveReason("")
		case !p.Typed && isKind(line, StepCommand):
			// The reason is optional, so input that has none goes on to the next episode.
			p.lines.in.unread = line
			return p.who.GiveReason("")
		case strings.HasPrefix(line, "/"):
			p.printer.tell(errors.New("send your reason as plain text, or /skip"))
		case utf8.RuneCountInString(line) > study.ReasonLimit:
			p.printer.tell(fmt.Errorf("a reason can have at most %d characters; shorten it", study.ReasonLimit))
		default:
			return p.who.GiveReason(line)
		}
	}
}

func (p *LineStudy) play(ctx context.Context) (err error) {
	if p.Typed {
		// A break here starts no clock and takes no scenario.
		if _, err := p.read(ctx); err != nil {
			return err
		}
	}
	if p.lines.seat, err = p.who.OpenSeat(); err != nil {
		return err
	}
	if err := p.lines.run(ctx); err != nil {
		return err
	}
	if !p.lines.seat.Snapshot().Done {
		return errLeft
	}
	p.printer.episodeOver()
	return nil
}
