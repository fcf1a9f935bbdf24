package play

import (
	"errors"
	"fmt"
	"strings"

	"userbench/internal/modes"
	"userbench/internal/view"
)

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
	const example = `send [spec] [{"aspect":"hotel","subject":"brand","value":"Hilton"}], or [spec] [] for none`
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

func (p jsonPrinter) beginWishes(list *WishList) {
	p.print(specLine{AwaitsSpec: true, MaxWishes: modes.MaxWishes, Subjects: list.Subjects})
}

func (jsonPrinter) promptWishes() {}
