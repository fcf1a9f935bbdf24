package play

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// Plain plays in prose, which suits a screen reader. The caller closes the episode.
func Plain(ctx context.Context, episode *runner.Episode, in io.Reader, out io.Writer, player Player) error {
	p := &prose{out: bufio.NewWriter(out), path: episode.Path(), typed: player.Typed}
	l := loop{player: player, episode: episode, printer: p, in: newLineReader(in), out: p.out, retry: player.Typed}
	return l.run(ctx)
}

type prose struct {
	out   *bufio.Writer
	path  string
	typed bool
	// doubted is the step that the person was just asked to confirm.
	doubted env.Action
}

// say prints one line. Outside text cannot break it, and so cannot pose as a line of ours.
func (p *prose) say(format string, args ...any) {
	fmt.Fprintln(p.out, txt.Line(fmt.Sprintf(format, args...)))
}

func (p *prose) paragraph(format string, args ...any) {
	fmt.Fprintln(p.out)
	p.say(format, args...)
}

func (p *prose) begin(s *view.Snapshot) {
	if s.Done {
		p.say("Traveller: %s", s.Opening)
		return
	}
	p.rules(s)
	p.say("Plain text is a question. /help lists the commands.")
	if caveat := Caveat(s); caveat != "" {
		p.say("%s", caveat)
	}
	p.opening(s)
	if len(s.Turns) > 0 {
		p.paragraph("Continuing after turn %d of %d. So far:", len(s.Turns), s.MaxTurns)
	}
	for _, turn := range s.Turns {
		p.paragraph("Turn %d. You: %s", turn.Number, Typed(turn.Action))
		p.reply(turn)
	}
	if len(s.Turns) > 0 || len(s.Notes) > 0 || showsPreferences(s) {
		fmt.Fprintln(p.out)
		p.tracker(s)
	}
}

func (p *prose) rules(s *view.Snapshot) {
	for _, rule := range HowToPlay(s) {
		p.say("%s", rule)
	}
}

func (p *prose) prompt(s *view.Snapshot) {
	if p.typed {
		fmt.Fprintf(p.out, "\nTurn %d of %d: ", len(s.Turns)+1, s.MaxTurns)
	}
}

func (p *prose) read(s *view.Snapshot, line string) (Command, error) {
	if !p.typed {
		p.paragraph("Turn %d of %d. You: %s", len(s.Turns)+1, s.MaxTurns, line)
	}
	doubted := p.doubted
	p.doubted = env.Action{}
	if AsksForHistory(s, line) {
		return Command{Kind: History}, nil
	}
	c, err := ParseCommand(line)
	if err != nil || c.Kind != StepCommand {
		return c, err
	}
	switch slip := Check(s, c.Action); {
	case slip == nil:
	case slip.Certain:
		return c, errors.New(slip.Message)
	case p.typed && c.Action != doubted:
		p.doubted = c.Action
		return c, errors.New(slip.Message + " To go ahead, send the same line again.")
	}
	return c, nil
}

func (p *prose) refuse(err error) { p.say("No turn used. %s", txt.Sentence(err.Error())) }

func (p *prose) turn(s *view.Snapshot) {
	turn := s.Turns[len(s.Turns)-1]
	defer p.experience(turn)
	if turn.Listed > 0 {
		p.options(s.Part(turn.Aspect), "")
		p.say("Fees are totals, on top of the cost. To narrow the list, add words or limits to /options, as in /options cost<900.")
		return
	}
	p.reply(turn)
}

func (p *prose) reply(turn view.Turn) {
	switch {
	case turn.Listed > 0:
		p.say("Found %s. /options %s lists them.", txt.Count(turn.Listed, turn.Aspect.Noun()+" option"), turn.Aspect.Noun())
	case turn.Choice == env.Search, turn.Choice == env.Finish:
		p.say("%s", turn.Feedback)
	default:
		p.say("Traveller: %s", turn.Feedback)
	}
	switch {
	case turn.Revealed != "":
		p.say("That reply hints at a preference for the %s: %s", turn.Aspect.Noun(), txt.Stop(turn.Revealed))
	case turn.Cue:
		p.say("That reply hints at a preference for the %s.", turn.Aspect.Noun())
	}
}

func (p *prose) noted(aspect scenarios.Aspect) {
	if aspect == "" {
		p.say("Noted.")
		return
	}
	p.say("Noted for the %s.", aspect.Noun())
}

func (p *prose) show(s *view.Snapshot, c Command) {
	switch c.Kind {
	case Options:
		p.chosenOptions(s, c.Content)
	case History:
		p.history(s)
	case Status:
		p.tracker(s)
	default:
		p.help(s)
	}
}

func (p *prose) help(s *view.Snapshot) {
	p.rules(s)
	p.paragraph("Plain text is a question. The commands, which you can shorten, are:")
	for _, spec := range Commands {
		p.say("%s: %s.", spec.Usage(), spec.Does)
	}
	p.paragraph("Search this trip like so:")
	for _, part := range s.Parts {
		p.say("%s", SearchForm(part.Aspect))
	}
	p.paragraph("A filter is words that an option must have, with a minus before any that it must not, and limits, as in: wifi -pets cost<900.")
	p.say("Start a note with a part of the trip to file it there.")
}
