package play

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// prose is the printer that suits a screen reader.
type prose struct {
	out   *bufio.Writer
	path  string
	typed bool
	// place is a participant's, such as "Episode 2 of 5".
	place string
	// tip is the coach's latest, which is not said twice.
	tip string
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
		p.say("%s: %s", s.Speaker(), s.Opening)
		return
	}
	p.rules(s)
	p.say("Plain text is a question. /help lists the commands.")
	if caveat := Caveat(s); caveat != "" {
		p.say("%s", caveat)
	}
	p.dialogue(s.FirstLines())
	tracked := len(s.Turns) > 0 || len(s.Notes) > 0 || showsPreferences(s)
	if !tracked {
		fmt.Fprintln(p.out)
		p.itinerary(s)
	}
	if len(s.Turns) > 0 {
		p.paragraph("Continuing after turn %d of %d. So far:", len(s.Turns), s.MaxTurns)
	}
	for _, turn := range s.Turns {
		p.paragraph("Turn %d. You: %s", turn.Number, Typed(turn.Action))
		p.reply(s, turn)
	}
	if tracked {
		fmt.Fprintln(p.out)
		p.tracker(s)
	}
}

func (p *prose) rules(s *view.Snapshot) {
	for _, rule := range HowToPlay(s) {
		p.say("%s", rule)
	}
}

// dialogue is a paragraph of several lines.
func (p *prose) dialogue(lines []string) {
	fmt.Fprintln(p.out)
	for _, line := range lines {
		p.say("%s", line)
	}
}

func (p *prose) notify(_, text string) {
	fmt.Fprintln(p.out)
	for line := range strings.Lines(strings.TrimSpace(text)) {
		p.say("%s", strings.TrimSpace(line))
	}
}

func (p *prose) prompt(seat *Seat, s *view.Snapshot) {
	if tip := seat.Tip(s, true); tip != p.tip {
		p.tip = tip
		p.paragraph("Coach: %s", tip)
	}
	lead := "Turn"
	if p.place != "" {
		lead = p.place + ", turn"
	}
	if p.typed {
		fmt.Fprintf(p.out, "\n%s %d of %d: ", lead, len(s.Turns)+1, s.MaxTurns)
	}
}

func (p *prose) submit(ctx context.Context, seat *Seat, s *view.Snapshot, line string) Result {
	if !p.typed {
		p.paragraph("Turn %d of %d. You: %s", len(s.Turns)+1, s.MaxTurns, line)
	}
	return seat.Submit(ctx, line)
}

func (p *prose) report(r Result) {
	switch {
	case r.Outcome == Doubted:
		p.refuse(fmt.Errorf("%w To go ahead, send the same line again", r.Err))
	case r.Err != nil:
		p.refuse(r.Err)
	case r.Outcome == Played:
		p.turn(r.Snapshot)
	case r.Outcome == Requested:
		p.show(r.Snapshot, r.Command)
	case r.Command.Aspect == "":
		p.say("Noted.")
	default:
		p.say("Noted for the %s.", r.Command.Aspect.Noun())
	}
}

func (p *prose) refuse(err error) { p.say("No turn used. %s", txt.Sentence(err.Error())) }
func (p *prose) tell(err error)   { p.say("%s", txt.Sentence(err.Error())) }

func (p *prose) turn(s *view.Snapshot) {
	turn := s.Turns[len(s.Turns)-1]
	defer p.experience(s, turn)
	if turn.Listed > 0 {
		p.listing(s, turn)
		return
	}
	p.reply(s, turn)
}

func (p *prose) reply(s *view.Snapshot, turn view.Turn) {
	switch {
	case turn.Listed > 0 && s.Aids == transcripts.NoAids:
		p.verbatim(turn.Feedback)
	case turn.Listed > 0:
		p.say("Found %s. /options %s lists them.", txt.Count(turn.Listed, turn.Aspect.Noun()+" option"), turn.Aspect.Noun())
	case turn.Choice == env.Search, turn.Choice == env.Finish:
		p.say("%s", turn.Feedback)
	default:
		p.say("%s: %s", s.Speaker(), turn.Feedback)
	}
	switch {
	case turn.Revealed != "":
		p.say("That reply hints at a preference for the %s: %s", turn.Aspect.Noun(), txt.Stop(s.RevealedWish(turn)))
	case turn.Cue:
		p.say("That reply hints at a preference for the %s.", turn.Aspect.Noun())
	}
}

func (p *prose) show(s *view.Snapshot, c Command) {
	switch c.Kind {
	case Options:
		p.chosenOptions(s, c.Content)
	case History:
		p.dialogue(strings.Split(s.History, "\n"))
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
		if spec.kind != Options || s.Aids != transcripts.NoAids {
			p.say("%s: %s.", spec.Usage(), spec.Does)
		}
	}
	p.paragraph("Search this %s like so:", s.Terms.Task)
	for _, part := range s.Parts {
		p.say("%s", OfferedSearch(s, part.Aspect))
	}
	fmt.Fprintln(p.out)
	if s.Aids != transcripts.NoAids {
		p.say("A filter is words that an option must have, with a minus before any that it must not, and limits, as in: %s.", s.SampleFilter())
	}
	p.say("Start a note with a part of the %s to file it there.", s.Terms.Task)
}

// Narrator tells an episode in prose to someone who is not playing it.
type Narrator struct {
	prose
	begun, ended bool
	turns, notes int
}

// NewNarrator tells the episode whose transcript is at path.
func NewNarrator(out io.Writer, path string) *Narrator {
	return &Narrator{prose: prose{out: bufio.NewWriter(out), path: path}}
}

// Tell prints what has happened since the last call.
func (n *Narrator) Tell(s *view.Snapshot) error {
	if !n.begun {
		n.begun = true
		n.say("%s plays %s, with %s as the %s.", s.Player.Name, scenarioName(s), s.User.Name, s.Terms.User)
		n.persona(s)
		n.dialogue(s.FirstLines())
	}
	for n.tellNotes(s); n.turns < len(s.Turns); n.tellNotes(s) {
		n.tellTurn(s, s.Turns[n.turns])
		n.turns++
	}
	if s.Done && !n.ended {
		n.ended = true
		if s.Forfeit != "" {
			n.paragraph("%s could not go on: %s", s.Player.Name, s.Forfeit)
		}
		n.end(NewDebrief(s))
	}
	return n.out.Flush()
}

func scenarioName(s *view.Snapshot) string {
	if s.ScenarioID == "" {
		return "a scenario"
	}
	return s.ScenarioID
}

func (n *Narrator) tellNotes(s *view.Snapshot) {
	for ; n.notes < len(s.Notes) && s.Notes[n.notes].After <= n.turns; n.notes++ {
		n.say("Note: %s", s.Notes[n.notes].Text)
	}
}

func (n *Narrator) tellTurn(s *view.Snapshot, turn view.Turn) {
	n.paragraph("Turn %d. %s: %s", turn.Number, turn.By.Name, Typed(turn.Action))
	if turn.Thought != "" {
		n.say("Private thought: %s", turn.Thought)
	}
	if turn.Listed > 0 && turn.Choice == env.Search {
		n.options(s, s.Part(turn.Aspect), "")
	} else {
		n.reply(s, turn)
	}
	if s.Counted {
		n.say("Outcome: %s.", TurnVerdict(turn))
	}
	n.experience(s, turn)
}
