package modeluser

import (
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/testkit"
	"userbench/scenarios"
)

func TestCueKeepsItsValue(t *testing.T) {
	const brand, view, rating = "prefer specific hotel brand (user specifies)", "prefer having city or ocean view (user specifies)", "prefer a rating (user specifies)"
	for _, c := range []struct {
		text, cue, reply string
		accepted         bool
	}{
		{brand, "My points are all with Best Western.", "I collect best western's points.", true},
		{brand, "My points are all with Best Western.", "I collect points with one chain.", false},
		{brand, "Hyatt has had me since Boston.", "One chain has had me since Boston.", false},
		{brand, "Hyatt never lets me down.", "One chain never lets me down.", false},
		{view, "I dream of waking to the ocean.", "Oceans calm me.", true},
		{view, "I dream of waking to the ocean.", "I dream of the city.", false},
		{view, "I dream of waking to waves.", "I like a nice outlook.", false},
		{rating, "Between 8 and 9 suits me.", "From eight to nine is my range.", true},
		{rating, "Between 8 and 9 suits me.", "From 8.5 to 9 is my range.", false},
		{"prefer short flights", "My back gives out after five hours.", "My back gives out after 15 hours.", false},
		{"prefer having gym", "Lifting is the one thing I never skip.", "I train daily.", true},
	} {
		traveller, _ := scripted(t, `{"reply":"`+c.reply+`"}`)
		request := env.ReplyRequest{Preference: &scenarios.Preference{Aspect: scenarios.Hotel, Text: c.text, Cue: c.cue}}
		want := c.cue
		if c.accepted {
			want = c.reply
		}
		if got, err := traveller.Reply(t.Context(), request); err != nil || got != want {
			t.Errorf("%q reworded as %q gave %q, %v; want %q", c.cue, c.reply, got, err, want)
		}
		request.Volunteered = true
		if got, _ := traveller.Reply(t.Context(), request); !c.accepted {
			testkit.WantText(t, got, "hotel", c.cue)
		}
	}
}

func TestNoBuiltInCueCanLoseItsValue(t *testing.T) {
	c, err := domain.Open("")
	testkit.Check(t, err)
	checked := 0
	for _, p := range c.Preferences {
		for _, want := range p.Wants {
			for _, template := range want.CueTemplates() {
				preference := scenarios.Preference{Text: p.Text, Cue: want.Fill(template), Rule: want.RuleText()}
				keep := valueWords(preference)
				if len(keep) == 0 && carriesValue(preference) {
					continue // given as written
				}
				for _, word := range stems(strings.ReplaceAll(want.Value, "..", " ")) {
					if !slices.Contains(stems(preference.Cue), word) {
						continue
					}
					if checked++; !slices.Contains(stems(strings.Join(keep, " ")), word) {
						t.Errorf("%q keeps %q, which lacks %q", preference.Cue, keep, word)
					}
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no cue has a value")
	}
}
