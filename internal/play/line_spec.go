package play

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/modes"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// specSheet is a specification that is being written, a line at a time.
type specSheet struct {
	*modes.WishForm
	wishes []transcripts.Wish
}

// specWriter is the part of a printer that takes a specification.
type specWriter interface {
	beginSpec(*view.Snapshot, *specSheet)
	promptSpec()
	// readSpec applies a line to the sheet, and reports whether it hands the sheet in.
	readSpec(s *view.Snapshot, sheet *specSheet, line string) (handIn bool, err error)
	refuseSpec(error)
}

// specify returns when the specification is in, or the player has left.
func (l *loop) specify(ctx context.Context) error {
	form, err := l.episode.Form()
	if err != nil {
		return err
	}
	s, sheet := l.snapshot(), &specSheet{WishForm: form}
	l.printer.beginSpec(s, sheet)
	for {
		l.printer.promptSpec()
		if err := l.flush(); err != nil {
			return err
		}
		line, err := l.in.nextUnlessDone(ctx)
		switch {
		case errors.Is(err, errTooLong):
			l.printer.refuseSpec(err)
			continue
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("cannot read the input: %w", err)
		case line == "":
			continue
		}
		if c, err := ParseCommand(line); err == nil && c.Kind == Quit {
			return nil
		}
		handIn, err := l.printer.readSpec(s, sheet, line)
		if handIn {
			if err = l.episode.HandIn(sheet.wishes, l.player.actor(s)); err == nil || !l.retry {
				return err
			}
		}
		if err != nil {
			l.printer.refuseSpec(err)
		}
	}
}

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
			lines = append(lines, wishLine{wish.Aspect, wish.Subject, wish.Value, wish.States != ""})
		}
	}
	return lines
}

func (p jsonPrinter) beginSpec(_ *view.Snapshot, sheet *specSheet) {
	p.print(specLine{true, modes.MaxWishes, sheet.Subjects})
}

func (jsonPrinter) promptSpec()            {}
func (p jsonPrinter) refuseSpec(err error) { p.refuse(err) }

const specTag = "[spec]"

// cutSpecTag finds the whole list on one line, as a program sends it.
func cutSpecTag(line string) (list string, found bool) {
	if len(line) < len(specTag) || !strings.EqualFold(line[:len(specTag)], specTag) {
		return "", false
	}
	return line[len(specTag):], true
}

func (jsonPrinter) readSpec(_ *view.Snapshot, sheet *specSheet, line string) (bool, error) {
	const example = `send [spec] [{"aspect":"hotel","subject":"brand","value":"Hilton"}], or [spec] [] for none`
	list, found := cutSpecTag(line)
	if !found {
		return false, errors.New("the turns are over, and a specification is due; " + example)
	}
	wishes, err := modes.DecodeWishes(list)
	if err != nil {
		return false, fmt.Errorf("%w; %s", err, example)
	}
	sheet.wishes = wishes
	return true, nil
}

const specCommands = "/want PART SUBJECT adds a wish, with a value if the subject takes one. /drop NUMBER removes one. " +
	"/subjects lists the subjects, and /list your wishes. /tracker shows your notes. /done hands the list in."

func (p *prose) beginSpec(s *view.Snapshot, sheet *specSheet) {
	p.paragraph("The turns are over. Before the result, list what the traveller wants. A wrong wish counts against you, and so does a missing one.")
	p.say("%s", specCommands)
	// A script sends the lines that it would have sent anyway, and cannot take a suggestion back.
	if sheet.wishes = sheet.Suggest(s.Notes); !p.typed {
		sheet.wishes = nil
	}
	if len(sheet.wishes) > 0 {
		p.say("From your notes:")
		p.wishes(sheet)
	}
}

func (p *prose) promptSpec() {
	if p.typed {
		fmt.Fprint(p.out, "\nWishes: ")
	}
}

func (p *prose) refuseSpec(err error) { p.say("%s", txt.Sentence(err.Error())) }

func (p *prose) readSpec(s *view.Snapshot, sheet *specSheet, line string) (bool, error) {
	if !p.typed {
		p.paragraph("You: %s", line)
	}
	if _, found := cutSpecTag(line); found {
		return jsonPrinter{}.readSpec(s, sheet, line)
	}
	name, rest, _ := strings.Cut(strings.Join(strings.Fields(line), " "), " ")
	switch strings.ToLower(name) {
	case "/done":
		return true, nil
	case "/want":
		return false, p.want(s, sheet, rest)
	case "/drop":
		number, err := strconv.Atoi(rest)
		if err != nil || number < 1 || number > len(sheet.wishes) {
			return false, errors.New("/drop takes the number of a wish; /list shows them")
		}
		sheet.wishes = slices.Delete(sheet.wishes, number-1, number)
		p.wishes(sheet)
	case "/list":
		p.wishes(sheet)
	case "/subjects":
		aspect, _ := CutAspect(rest, s.Aspects())
		p.subjects(sheet, aspect)
	default:
		switch c, err := ParseCommand(line); {
		case AsksForHistory(s, line):
			p.history(s)
		case err == nil && (c.Kind == Status || c.Kind == Options):
			p.show(s, c)
		default:
			p.say("The turns are over. %s", specCommands)
		}
	}
	return false, nil
}

func (p *prose) want(s *view.Snapshot, sheet *specSheet, text string) error {
	aspect, rest := CutAspect(text, s.Aspects())
	if aspect == "" || rest == "" {
		return fmt.Errorf("name a part of this trip and then a subject, as in /want %s SUBJECT; /subjects lists them", s.Parts[0].Aspect.Noun())
	}
	wish, doubt := sheet.Parse(aspect, rest)
	switch {
	case slices.Contains(sheet.wishes, wish):
		return errors.New("that is on the list already")
	case len(sheet.wishes) == modes.MaxWishes:
		return modes.ErrTooManyWishes
	}
	sheet.wishes = append(sheet.wishes, wish)
	p.wish(len(sheet.wishes), wish)
	if doubt != "" {
		p.say("That may not count, since %s. /drop %d removes it.", doubt, len(sheet.wishes))
	}
	return nil
}

func (p *prose) wish(number int, wish transcripts.Wish) {
	p.say("Wish %d, for the %s: %s.", number, scenarios.Aspect(wish.Aspect).Noun(), modes.WishLabel(wish.Subject, wish.Value))
}

func (p *prose) wishes(sheet *specSheet) {
	if len(sheet.wishes) == 0 {
		p.say("The list is empty.")
	}
	for i, wish := range sheet.wishes {
		p.wish(i+1, wish)
	}
}

func (p *prose) subjects(sheet *specSheet, only scenarios.Aspect) {
	for _, subject := range sheet.Subjects {
		if only != "" && subject.Aspect != only {
			continue
		}
		values := ""
		if len(subject.Values) > 0 {
			values = " Values: " + strings.ReplaceAll(strings.Join(subject.Values, ", "), "..", " to ") + "."
		}
		p.say("%s %s: %s%s", txt.Capital(subject.Aspect.Noun()), subject.Name, txt.Stop(subject.Meaning), values)
	}
}

func (p *prose) history(s *view.Snapshot) {
	if s.History == "" {
		return
	}
	fmt.Fprintln(p.out)
	for line := range strings.SplitSeq(s.History, "\n") {
		p.say("%s", line)
	}
}

// opening comes after any history.
func (p *prose) opening(s *view.Snapshot) {
	if p.history(s); s.History != "" {
		p.paragraph("Today")
		p.say("Traveller: %s", s.Opening)
		return
	}
	p.paragraph("Traveller: %s", s.Opening)
}

func (p *prose) specDebrief(s *view.Snapshot) {
	if s.NoList {
		p.paragraph("The specification: no list was handed in.")
	}
	if s.Spec == nil || !s.Spec.Marked {
		return
	}
	p.paragraph("The specification: %s.", SpecResult(s))
	for _, wish := range s.Spec.Wishes {
		p.say("%s, %s: %s.", txt.Capital(scenarios.Aspect(wish.Aspect).Noun()), modes.WishLabel(wish.Subject, wish.Value), WishResult(wish))
	}
}
