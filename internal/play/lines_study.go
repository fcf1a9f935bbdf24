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
	episodeOver()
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
		p.printer.notify("left", p.Session.Farewell())
	case errors.Is(err, errDeclined):
		p.printer.notify("declined", study.DeclinedNotice)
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
	for err == nil && stage.Step != study.Finished {
		p.printer.announce(stage)
		switch stage.Step {
		case study.Consent:
			stage, err = p.consent(ctx)
		case study.Instructions:
			stage, err = p.who.Begin()
		case study.Reason:
			stage, err = p.reason(ctx)
		default:
			if err = p.play(ctx); err == nil {
				stage, err = p.who.Stage()
			}
		}
	}
	if err != nil {
		return err
	}
	return p.printer.finish(stage, p.who)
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
