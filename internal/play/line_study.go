package play

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"userbench/internal/runner"
	"userbench/internal/study"
)

// LineStudy takes someone along a study's path, a line at a time.
type LineStudy struct {
	Seat *study.Session
	// JSON chooses the form of the output. Script and Typed are as in Player.
	JSON, Script, Typed bool
	// Log gets the causes of failures, which the participant is not shown.
	Log func(error)

	in    *lineReader
	out   *bufio.Writer
	guide guide
}

// guide is one way of showing the stages around the episodes.
type guide interface {
	// announce shows a stage, and says what it expects.
	announce(study.Stage)
	// printer shows a stage's episode, without its scenario, its file or its debrief.
	printer(study.Stage) printer
	// tell is for a line that was not accepted, and notify for news.
	tell(problem string)
	notify(stage, text string)
	finish(study.Stage, *study.Session) error
}

// errLeft unwinds the path when the person goes before its end.
var errLeft = errors.New("the participant left")

// Run returns nil when the path ends or the person leaves it. The caller closes the seat.
func (p *LineStudy) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	p.in, p.out = newLineReader(in), bufio.NewWriter(out)
	if p.guide = (proseGuide{&prose{out: p.out, typed: p.Typed}}); p.JSON {
		p.guide, p.Typed = jsonGuide{jsonPrinter{out: p.out}}, false
	}
	err := p.walk(ctx)
	if errors.Is(err, errLeft) {
		err = nil
		p.guide.notify("left", p.Seat.Farewell())
	}
	if unwritten := p.out.Flush(); unwritten != nil && err == nil && ctx.Err() == nil {
		return fmt.Errorf("cannot write the output: %w", unwritten)
	}
	return err
}

func (p *LineStudy) walk(ctx context.Context) error {
	for {
		stage, err := p.Seat.Stage()
		if err != nil {
			return err
		}
		if stage.Step == study.Finished {
			return p.guide.finish(stage, p.Seat)
		}
		p.guide.announce(stage)
		switch stage.Step {
		case study.Consent:
			var agreed bool
			if agreed, err = p.consent(ctx); err == nil && !agreed {
				p.guide.notify("declined", study.DeclinedNotice)
				return nil
			}
		case study.Instructions:
			err = p.Seat.Begin()
		case study.Reason:
			err = p.reason(ctx)
		default:
			err = p.play(ctx, stage)
		}
		if err != nil {
			return err
		}
	}
}

// read returns a line. Only a person's may be blank.
func (p *LineStudy) read(ctx context.Context) (string, error) {
	for {
		if err := p.out.Flush(); err != nil {
			return "", fmt.Errorf("cannot write the output: %w", err)
		}
		line, err := p.in.nextUnlessDone(ctx)
		switch {
		case errors.Is(err, errTooLong):
			p.guide.tell("that line is too long; shorten it")
		case errors.Is(err, io.EOF), ctx.Err() != nil, isKind(line, Quit):
			return "", errLeft
		case err != nil:
			return "", fmt.Errorf("cannot read the input: %w", err)
		case line != "" || p.Typed:
			return line, nil
		}
	}
}

// isKind reports whether a line is a command, and not plain text, of some kind.
func isKind(line string, kind CommandKind) bool {
	parsed, err := ParseCommand(line)
	return err == nil && parsed.Kind == kind && strings.IndexAny(line, "/[") == 0
}

// consent takes nothing but a yes or a no for an answer: not a blank line, a step or the end of the input.
func (p *LineStudy) consent(ctx context.Context) (agreed bool, err error) {
	for {
		line, err := p.read(ctx)
		if err != nil {
			return false, err
		}
		answer := strings.ToLower(strings.TrimRight(line, ".!"))
		agreed = slices.Contains([]string{"yes", "y", "agree", "i agree"}, answer)
		if agreed || slices.Contains([]string{"no", "n", "decline", "i decline"}, answer) {
			return agreed, p.Seat.Consent(agreed)
		}
		p.guide.tell("answer yes to take part, or no to decline")
	}
}

func (p *LineStudy) reason(ctx context.Context) error {
	for {
		line, err := p.read(ctx)
		switch {
		case err != nil:
			return err
		case strings.EqualFold(line, "/skip"):
			return p.Seat.SaveReason("")
		case !p.Typed && isKind(line, StepCommand):
			// The reason is optional, so input that has none goes on to the next episode.
			p.in.unread = line
			return p.Seat.SaveReason("")
		case strings.HasPrefix(line, "/"):
			p.guide.tell("send your reason as plain text, or /skip")
		case utf8.RuneCountInString(line) > study.ReasonLimit:
			p.guide.tell(fmt.Sprintf("a reason can have at most %d characters; shorten it", study.ReasonLimit))
		default:
			return p.Seat.SaveReason(line)
		}
	}
}

func (p *LineStudy) play(ctx context.Context, stage study.Stage) error {
	if p.Typed {
		// A break here starts no clock and takes no scenario.
		if _, err := p.read(ctx); err != nil {
			return err
		}
	}
	via := "plain"
	if p.JSON {
		via = "json"
	} else if !p.Typed {
		via = "pipe"
	}
	episode, _, err := p.Seat.Play(via, p.Script)
	if err != nil {
		return err
	}
	l := loop{
		player:  Player{Script: p.Script},
		episode: episode, printer: p.guide.printer(stage), in: p.in, out: p.out, retry: p.Typed,
		public:    func(err error) error { return study.Public(err, p.Log) },
		intercept: func(line string) bool { return p.pause(ctx, episode, line) },
	}
	if err := l.run(ctx); err != nil || episode.Done() {
		return err
	}
	return errLeft
}

// pause reports whether the line asked for one. If so, it returns when the next line comes.
func (p *LineStudy) pause(ctx context.Context, episode *runner.Episode, line string) bool {
	if !strings.EqualFold(line, "/pause") {
		return false
	}
	defer episode.Unpause(time.Now())
	p.guide.notify("paused", "The clock is stopped until your next line.")
	// The loop meets an error or the end of the input again, and plays the line if it is not blank.
	if p.out.Flush() == nil {
		if next, err := p.in.nextUnlessDone(ctx); err == nil {
			p.in.unread = next
		}
	}
	return true
}
