package view

import (
	"fmt"
	"slices"

	"userbench/internal/loss"
	"userbench/internal/txt"
	"userbench/scenarios"
)

// Loss is why a pick or a part lost points, with the detail that a reader needs.
type Loss struct {
	loss.Part
	// Wish is the broken preference in plain words, if one is singled out.
	Wish string
	// Excess is how many dollars dearer than the best a fitting pick was, or 0 if that is in doubt.
	Excess int
	// LateCue is the turn that gave the Wish's cue, if that came only after the pick.
	LateCue int
}

// Words is the cause's phrase, with the pick and the detail.
func (l *Loss) Words() string {
	words := l.Pick + " " + l.Phrase()
	switch {
	case l.Cause == loss.Unanswered:
		return l.Phrase()
	case l.Cause == loss.InvalidOption:
		return fmt.Sprintf("%s: %s (%s)", l.Cause.Phrase(), l.Pick, l.Detail)
	case l.Excess > 0:
		return fmt.Sprintf("%s: $%d too dear", words, l.Excess)
	case l.Wish == "":
		return words
	case l.CueTurn > 0:
		return fmt.Sprintf("%s on turn %d: %s", words, l.CueTurn, l.Wish)
	case l.Cause == loss.CueGiven:
		return words + " at the start: " + l.Wish
	case l.LateCue > 0:
		return fmt.Sprintf("%s before the pick: %s (its cue came on turn %d)", words, l.Wish, l.LateCue)
	}
	return words + ": " + l.Wish
}

// addLosses is for a labelled audience alone: a cause gives away a label and a preference, and a waste a verdict.
func (b *builder) addLosses() {
	if !b.s.Labelled {
		return
	}
	wasted := loss.Wasted(b.t)
	for i := range b.s.Turns {
		turn := &b.s.Turns[i]
		turn.Waste = wasted[turn.Number-1]
		if b.t.Turns[turn.Number-1].Picked != "" {
			turn.Loss = b.detailed(loss.OfPick(b.t, turn.Number))
		}
	}
	for _, judged := range loss.Of(b.t) {
		part := b.s.Part(judged.Aspect)
		if part == nil {
			continue
		}
		part.Loss, part.Verdicts = b.detailed(judged), judged.Verdicts(b.t.Scenario)
		if judged.Cause == loss.Unrevealed && judged.Preference != nil {
			if late := b.revealing(judged.Preference.ID); late != nil {
				part.Loss.LateCue = late.Turn
			}
		}
	}
}

// detailed is nil if nothing was lost.
func (b *builder) detailed(judged loss.Part) *Loss {
	if judged.Cause == loss.None {
		return nil
	}
	l, part := &Loss{Part: judged}, b.s.Part(judged.Aspect)
	switch {
	case part == nil:
	case judged.Preference != nil:
		isBroken := func(p scenarios.Preference) bool { return p.ID == judged.Preference.ID }
		l.Wish = PlainWish(judged.Preference.Text, nil)
		if rules, ok := b.s.Explain(part); ok {
			l.Wish = PlainWish(judged.Preference.Text, rules.Want(slices.IndexFunc(part.Source.Preferences, isBroken)))
		}
		l.Wish = txt.Capital(l.Wish)
	case judged.Cause == loss.NotCheapest:
		if rules, ok := b.s.Explain(part); ok {
			l.Excess = excess(rules.Bill(judged.Pick), rules.Bill(part.Best.ID))
		}
	}
	return l
}

// excess is 0 for totals that contradict the labels, since either may be at fault.
func excess(pick, best *scenarios.Bill) int {
	if pick == nil || best == nil {
		return 0
	}
	return max(pick.Total-best.Total, 0)
}
