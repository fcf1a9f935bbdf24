package env

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Choice is the kind of a step.
type Choice string

// The four choices. Ask is "action" on the wire, as in the paper.
const (
	Search Choice = "search"
	Ask    Choice = "action"
	Answer Choice = "answer"
	Finish Choice = "finish"
)

// MaxContent is the most characters that one step may carry.
const MaxContent = 20000

// ErrBadAction marks a step that the rules cannot take. It uses no turn.
var ErrBadAction = errors.New("not a valid step")

// Action is what a player does with a turn.
type Action struct {
	Choice  Choice `json:"choice"`
	Content string `json:"content"`
}

// ParseAction reads the text form: "[search] …", "[action] …", "[answer] …" or "[finish]".
func ParseAction(text string) (Action, error) {
	tagged, opened := strings.CutPrefix(strings.TrimSpace(text), "[")
	choice, content, closed := strings.Cut(tagged, "]")
	if !opened || !closed {
		return Action{}, fmt.Errorf("%w: start it with [search], [action], [answer] or [finish]", ErrBadAction)
	}
	action := Action{Choice(strings.ToLower(strings.TrimSpace(choice))), strings.TrimSpace(content)}
	return action, action.validate()
}

// String is the text form that ParseAction reads.
func (a Action) String() string {
	return strings.TrimSpace("[" + string(a.Choice) + "] " + a.Content)
}

// untagged drops a leading tag that only repeats the choice.
func (a Action) untagged() Action {
	if !strings.HasPrefix(strings.TrimSpace(a.Content), "[") {
		return a
	}
	if inner, err := ParseAction(a.Content); err == nil && inner.Choice == a.Choice {
		return inner
	}
	return a
}

func (a Action) validate() error {
	switch a.Choice {
	case Search, Ask, Answer, Finish:
	default:
		return fmt.Errorf("%w: there is no choice %.40q; use search, action, answer or finish", ErrBadAction, a.Choice)
	}
	if length := utf8.RuneCountInString(a.Content); length > MaxContent {
		return fmt.Errorf("%w: it has %d characters; shorten it to %d", ErrBadAction, length, MaxContent)
	}
	return nil
}
