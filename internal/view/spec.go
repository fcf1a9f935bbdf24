package view

import (
	"userbench/transcripts"
)

// Spec is the player's list of what the user wants.
type Spec struct {
	Wishes []Wish
	// Marked is set where the preferences are shown. Only then do the wishes say what they state.
	Marked bool
}

// Wish is one line of a Spec.
type Wish struct {
	Aspect, Subject, Value string
	// States is the text of the preference that the wish matched, if any.
	States string
	// Lenient is set on a match whose value could not be checked.
	Lenient bool
}

func (b *builder) addHistoryAndSpec() {
	b.s.WithSpec, b.s.AwaitsSpec = b.t.Modes.Spec, b.t.AwaitsSpec()
	if history := b.t.Modes.History; history != nil {
		b.s.History = history.Text
	}
	b.s.NoList = b.t.Spec != nil && b.t.Spec.Missing
	if b.t.Spec == nil || b.s.NoList {
		return
	}
	b.s.Spec = &Spec{Marked: b.preferences}
	for _, wish := range b.t.Spec.Wishes {
		b.s.Spec.Wishes = append(b.s.Spec.Wishes, b.wish(wish))
	}
}

func (b *builder) wish(recorded transcripts.Wish) Wish {
	wish := Wish{Aspect: recorded.Aspect, Subject: recorded.Subject, Value: recorded.Value}
	for _, preference := range b.t.Scenario.Preferences() {
		if b.preferences && preference.ID == recorded.Matches {
			wish.States, wish.Lenient = preference.Text, recorded.Lenient
		}
	}
	return wish
}
