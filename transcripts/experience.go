package transcripts

import (
	"errors"
	"fmt"
	"strconv"
)

// Ratings lists goal progress, emotional fit, cognitive fit and engagement.
func (e *Experience) Ratings() [4]*int {
	return [4]*int{e.Progress, e.Emotional, e.Cognitive, e.Engagement}
}

// Left reports whether the traveller walked out after this turn, when the rules would have played on.
func (t *Turn) Left() bool { return t.Experience != nil && t.Experience.Leaves && !t.Done() }

// sealed is what an experience adds to its turn's check.
func (e *Experience) sealed() []string {
	if e == nil {
		return nil
	}
	parts := []string{e.Evidence}
	for _, rating := range e.Ratings() {
		text := ""
		if rating != nil {
			text = strconv.Itoa(*rating)
		}
		parts = append(parts, text)
	}
	return append(parts, strconv.FormatBool(e.Leaves))
}

// verifyExperience checks what a report relies on, which holds even of a turn that was sealed afresh.
func (t *Transcript) verifyExperience(e *Experience) error {
	switch {
	case e == nil && t.Modes.Experience:
		return errors.New("the traveller's experience is missing")
	case e == nil:
		return nil
	case !t.Modes.Experience:
		return errors.New("it has the traveller's experience, but the header does not have that mode")
	}
	for _, rating := range e.Ratings() {
		if rating != nil && (*rating < 1 || *rating > 5) {
			return fmt.Errorf("a rating is recorded as %d, but ratings run from 1 to 5", *rating)
		}
	}
	return nil
}
