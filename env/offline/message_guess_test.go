package offline

import (
	"testing"

	"userbench/env"
	"userbench/scenarios"
)

func TestChattyMessagesAreHeard(t *testing.T) {
	told := []scenarios.Preference{
		wanting("fuel", car, "prefer gasoline car"),
		wanting("airline", flight, "prefer specific airline brand (user specifies)"),
		wanting("walk", restaurant, "prefer where walk-ins are welcomed"),
		wanting("late", restaurant, "prefer restaurant opens till late night"),
	}
	known := languageFor(loadFiles(t, "travel", nil))
	for _, c := range []struct {
		focus      scenarios.Aspect
		text, want string
	}{
		{restaurant, "pistons.. so petrol then", "told fuel"},
		{restaurant, "cathay it is then", "told airline"},
		{flight, "ah so walk ins, got it", "told walk"},
		{restaurant, "so open late and walk ins?", "told late"},
		{restaurant, "so flexible ticket yeah?", "cancellation flight"},
		{restaurant, "how many bedrooms do you need", "bedrooms apartment"},
		{flight, "i meant outdoor seating at the restaurant", "outdoor_seating restaurant"},
		{flight, "wanna sit outside for dinner", "outdoor_seating restaurant"},
		{flight, "dinner outside maybe? its warm there", "outdoor_seating restaurant"},
		{restaurant, "steak, seafood or veggie for dinner", "food restaurant"},
		{car, "and food wise what are you in the mood for", "food restaurant"},
		{apartment, "what about a lounge", "lounge flight"},
		{restaurant, "work or holiday?", "chat"},
		{flight, "sorry when is the dinner again", "chat"},
		{restaurant, "wait what do you mean by absolute advantage", "chat"},
		{"", "hi there! barcelona in april, lovely. what matters to you for the flight?", "vague"},
	} {
		h, err := known.hear(env.MessageRequest{
			Text: c.text, Focus: c.focus, Aspects: travelAspects(), Told: told, MaxSubjects: 1, Conversation: true,
		})
		got := string(h.outcome)
		if h.told != nil {
			got = "told " + h.told.ID
		} else if len(h.topics) > 0 {
			got = h.topics[0].name + " " + string(h.topics[0].aspect)
		}
		if err != nil || got != c.want || h.deferred {
			t.Errorf("%q gave %q, deferred %t, error %v; want %q", c.text, got, h.deferred, err, c.want)
		}
	}
}
