package play

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// printer is one way of showing an episode. It is given snapshots only, so it cannot leak what the view hides.
type printer interface {
	begin(*view.Snapshot)
	prompt(*view.Snapshot)
	// read turns a line into a command, or says why the line is not played.
	read(s *view.Snapshot, line string) (Command, error)
	refuse(error)
	// turn shows the snapshot's last turn.
	turn(*view.Snapshot)
	noted(scenarios.Aspect)
	// show answers a command that only looks.
	show(*view.Snapshot, Command)
	end(debrief *view.Snapshot)
	specWriter
}

// ScriptName is what a program in the seat is called, unless it is given a name.
const ScriptName = "script"

// Player is whoever sends the lines.
type Player struct {
	// Script is set for a program. Typed is set if the input is a terminal, which can be prompted and asked to confirm.
	Script, Typed bool
	// BeforeStep, if set, is called before each step is played. An error stops the step.
	BeforeStep func(*runner.Episode) error
}

// actor is zero for the episode's own player. A program's steps in a person's episode make it mixed.
func (p Player) actor(s *view.Snapshot) transcripts.Actor {
	if p.Script && s.Player.Kind == transcripts.Human {
		return transcripts.Actor{Kind: transcripts.Script, Name: ScriptName}
	}
	return transcripts.Actor{}
}

type loop struct {
	player  Player
	episode *runner.Episode
	printer printer
	in      *lineReader
	out     *bufio.Writer
	// retry keeps the episode open after a step or a note fails, for a person who can try again.
	retry bool
	// intercept, if set, may take a line for itself.
	intercept func(line string) bool
	// public, if set, turns a failure into one that the player may read.
	public func(error) error
}

// run returns nil when the episode ends or the player leaves it: by /quit, the end of input or a cancelled context.
func (l *loop) run(ctx context.Context) error {
	l.printer.begin(l.snapshot())
	err := l.play(ctx)
	if debrief := l.episode.Snapshot(l.episode.PlayerAudience()); debrief.Done {
		l.printer.end(debrief)
	}
	err = cmp.Or(err, l.flush())
	select {
	case <-ctx.Done():
		// The terminal may have hung up, and every turn is saved already.
		return nil
	default:
		return err
	}
}

func (l *loop) play(ctx context.Context) error {
	var lastFailure error
	for s := l.snapshot(); !s.Done; s = l.snapshot() {
		if s.AwaitsSpec {
			return l.specify(ctx)
		}
		l.printer.prompt(s)
		if err := l.flush(); err != nil {
			return err
		}
		line, err := l.in.nextUnlessDone(ctx)
		switch {
		case errors.Is(err, errTooLong):
			l.printer.refuse(err)
			continue
		case errors.Is(err, io.EOF):
			return lastFailure
		case err != nil:
			return fmt.Errorf("cannot read the input: %w", err)
		case line == "", l.intercept != nil && l.intercept(line):
			continue
		}
		c, err := l.printer.read(s, line)
		switch {
		case err != nil:
			l.printer.refuse(err)
		case c.Kind == Quit:
			return lastFailure
		case c.Kind != StepCommand && c.Kind != Note:
			l.printer.show(s, c)
		default:
			if lastFailure = l.record(ctx, s, c); lastFailure != nil && (!l.retry || ctx.Err() != nil) {
				return lastFailure
			}
		}
	}
	return nil
}

// record plays a step or saves a note. It returns only failures that are not the player's.
func (l *loop) record(ctx context.Context, s *view.Snapshot, c Command) (err error) {
	if c.Kind == Note {
		aspect, text := CutAspect(c.Content, s.Aspects())
		if text == "" {
			aspect, text = "", c.Content
		}
		if err = l.episode.Note(aspect, text); err == nil {
			l.printer.noted(aspect)
		}
	} else if err = l.step(ctx, runner.Move{Action: c.Action, By: l.player.actor(s)}); err == nil {
		l.printer.turn(l.snapshot())
	}
	if err != nil && ctx.Err() == nil {
		if l.public != nil {
			err = l.public(err)
		}
		l.printer.refuse(err)
	}
	if errors.Is(err, env.ErrBadAction) {
		return nil
	}
	return err
}

func (l *loop) step(ctx context.Context, move runner.Move) error {
	if l.player.BeforeStep != nil {
		if err := l.player.BeforeStep(l.episode); err != nil {
			return err
		}
	}
	return l.episode.Step(ctx, move)
}

// snapshot holds the debrief back, so that the last turn of a blind episode is as blind as the others.
func (l *loop) snapshot() *view.Snapshot {
	audience := l.episode.PlayerAudience()
	audience.Debrief = false
	return l.episode.Snapshot(audience)
}

func (l *loop) flush() error {
	if err := l.out.Flush(); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}
