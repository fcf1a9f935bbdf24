package play

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/transcripts"
)

// printer is one way of playing a line at a time.
type printer interface {
	begin(*view.Snapshot)
	prompt(*Seat, *view.Snapshot)
	// submit passes a line to the seat, and report shows what became of it.
	submit(ctx context.Context, seat *Seat, s *view.Snapshot, line string) Result
	report(Result)
	refuse(error)
	// notify gives news. JSON names it by its kind.
	notify(kind, text string)
	end(*Debrief)

	beginWishes(*view.Snapshot, *WishList)
	promptWishes()
	// editWishes applies a line to the list, and reports whether it hands the list in.
	editWishes(s *view.Snapshot, list *WishList, line string) (handIn bool, err error)
	// tell is for a line that was not accepted, where no turn was at stake.
	tell(error)
}

// ScriptName is what a program that sends the lines is called, unless it is given a name.
const ScriptName = "script"

// Player is whoever sends the lines.
type Player struct {
	// Script is set for a program. Typed is set if the input is a terminal, which can be prompted and asked to confirm.
	Script, Typed bool
	// Recheck is as in SeatOptions.
	Recheck func(*runner.Episode) error
}

func (p Player) seat(episode *runner.Episode) *Seat {
	return NewSeat(episode, SeatOptions{By: stepsBy(episode, p.Script), Piped: !p.Typed, Recheck: p.Recheck})
}

// stepsBy is zero for the episode's own player. A program's steps in a person's episode make it mixed.
func stepsBy(episode *runner.Episode, script bool) transcripts.Actor {
	if script && episode.Transcript().Player.Kind == transcripts.Human {
		return transcripts.Actor{Kind: transcripts.Script, Name: ScriptName}
	}
	return transcripts.Actor{}
}

// loop joins a seat to lines of input and a printer.
type loop struct {
	seat    *Seat
	printer printer
	in      *lineReader
	out     *bufio.Writer
	// retry keeps the episode open after a failure, for a person who can try again.
	retry bool
	// pausable allows /pause.
	pausable bool
}

// run returns nil when the episode ends or the player leaves it: by /quit, the end of input or a cancelled context.
func (l *loop) run(ctx context.Context) error {
	s := l.seat.Snapshot()
	l.printer.begin(s)
	err := l.play(ctx, s)
	if debrief := l.seat.Debrief(); debrief != nil {
		l.printer.end(debrief)
	}
	err = cmp.Or(err, flush(l.out))
	select {
	case <-ctx.Done():
		// The terminal may have hung up, and every turn is saved already.
		return nil
	default:
		return err
	}
}

func (l *loop) play(ctx context.Context, s *view.Snapshot) error {
	var lastFailure error
	for !s.Done {
		if s.AwaitsSpec {
			return l.listWishes(ctx, s)
		}
		l.printer.prompt(l.seat, s)
		line, err := l.read(ctx, l.printer.refuse)
		switch {
		case errors.Is(err, io.EOF):
			return lastFailure
		case err != nil:
			return err
		case line == "":
			continue
		case l.pausable && strings.EqualFold(line, "/pause"):
			l.pause(ctx)
			continue
		}
		result := l.printer.submit(ctx, l.seat, s, line)
		if result.Command.Kind == Quit || result.Outcome == Failed && ctx.Err() != nil {
			return lastFailure
		}
		l.printer.report(result)
		switch result.Outcome {
		case Played, Saved, Failed:
			lastFailure = result.Err
		}
		if lastFailure != nil && !l.retry {
			return lastFailure
		}
		s = result.Snapshot
	}
	return nil
}

// pause returns when the next line comes.
func (l *loop) pause(ctx context.Context) {
	l.seat.Pause()
	defer l.seat.Unpause()
	l.printer.notify("paused", "The clock is stopped until your next line.")
	// The loop meets an error or the end of the input again, and plays the line if it is not blank.
	l.in.unread, _ = l.read(ctx, l.printer.refuse)
}

// listWishes returns when the specification is in, or the player has left.
func (l *loop) listWishes(ctx context.Context, s *view.Snapshot) error {
	list, err := l.seat.OpenWishList()
	if err != nil {
		return err
	}
	l.printer.beginWishes(s, list)
	for {
		l.printer.promptWishes()
		line, err := l.read(ctx, l.printer.tell)
		switch {
		case errors.Is(err, io.EOF), isKind(line, Quit):
			return nil
		case err != nil:
			return err
		case line == "":
			continue
		}
		handIn, err := l.printer.editWishes(s, list, line)
		if handIn {
			if err = l.seat.HandIn(list).Err; err == nil || !l.retry {
				return err
			}
		}
		if err != nil {
			l.printer.tell(err)
		}
	}
}

// read shows what has been printed and waits for a line. One that is too long is refused, and comes back blank.
func (l *loop) read(ctx context.Context, refuse func(error)) (string, error) {
	if err := flush(l.out); err != nil {
		return "", err
	}
	line, err := l.in.nextUnlessDone(ctx)
	switch {
	case errors.Is(err, errTooLong):
		refuse(err)
	case err != nil:
		return "", fmt.Errorf("cannot read the input: %w", err)
	}
	return line, nil
}

// isKind reports whether a line is a command, and not plain text, of some kind.
func isKind(line string, kind CommandKind) bool {
	parsed, err := ParseCommand(line)
	return err == nil && parsed.Kind == kind && strings.IndexAny(line, "/[") == 0
}

func flush(out *bufio.Writer) error {
	if err := out.Flush(); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}
