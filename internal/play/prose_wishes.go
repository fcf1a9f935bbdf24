package play

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"userbench/internal/modes"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

const specCommands = "/want PART SUBJECT adds a wish, with a value if the subject takes one. /drop NUMBER removes one. " +
	"/subjects lists the subjects, and /list your wishes. /tracker shows your notes. /done hands the list in."

func (p *prose) beginWishes(s *view.Snapshot, list *WishList) {
	p.paragraph("The turns are over. Before the result, list what the %s wants. A wrong wish counts against you, and so does a missing one.", s.Terms.User)
	p.say("%s", specCommands)
	if len(list.Wishes()) > 0 {
		p.say("From your notes:")
		p.wishes(list)
	}
}

func (p *prose) promptWishes() {
	if p.typed {
		fmt.Fprint(p.out, "\nWishes: ")
	}
}

func (p *prose) editWishes(s *view.Snapshot, list *WishList, line string) (bool, error) {
	if !p.typed {
		p.paragraph("You: %s", line)
	}
	if _, found := cutSpecTag(line); found {
		return jsonPrinter{}.editWishes(s, list, line)
	}
	name, rest, _ := strings.Cut(strings.Join(strings.Fields(line), " "), " ")
	switch strings.ToLower(name) {
	case "/done":
		return true, nil
	case "/want":
		return false, p.want(s, list, rest)
	case "/drop":
		number, err := strconv.Atoi(rest)
		if err != nil || !list.Drop(number) {
			return false, errors.New("/drop takes the number of a wish; /list shows them")
		}
		p.wishes(list)
	case "/list":
		p.wishes(list)
	case "/subjects":
		aspect, _ := CutAspect(rest, s.Aspects())
		p.subjects(list, aspect)
	default:
		if c, err := parseIn(s, line); err == nil && (c.Kind == Status || c.Kind == Options || c.Kind == History) {
			p.show(s, c)
		} else {
			p.say("The turns are over. %s", specCommands)
		}
	}
	return false, nil
}

func (p *prose) want(s *view.Snapshot, list *WishList, text string) error {
	aspect, rest := CutAspect(text, s.Aspects())
	if aspect == "" || rest == "" {
		const format = "name a part of this %s and then a subject, as in /want %s SUBJECT; /subjects lists them"
		return fmt.Errorf(format, s.Terms.Task, s.Parts[0].Aspect.Noun())
	}
	wish, doubt := list.Parse(aspect, rest)
	number, err := list.Add(wish)
	if err != nil {
		return err
	}
	p.wish(number, wish)
	if doubt != "" {
		p.say("That may not count, since %s. /drop %d removes it.", doubt, number)
	}
	return nil
}

func (p *prose) wish(number int, wish transcripts.Wish) {
	p.say("Wish %d, for the %s: %s.", number, scenarios.Aspect(wish.Aspect).Noun(), modes.WishLabel(wish.Subject, wish.Value))
}

func (p *prose) wishes(list *WishList) {
	wishes := list.Wishes()
	if len(wishes) == 0 {
		p.say("The list is empty.")
	}
	for i, wish := range wishes {
		p.wish(i+1, wish)
	}
}

func (p *prose) subjects(list *WishList, only scenarios.Aspect) {
	for _, subject := range list.Subjects {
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
