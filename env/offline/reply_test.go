package offline

import (
	"regexp"
	"strings"
	"testing"

	"userbench/env"
	"userbench/scenarios"
)

// replies collects what a request gets over many draws.
func replies(t *testing.T, request env.ReplyRequest) map[string]bool {
	t.Helper()
	all := map[string]bool{}
	for request.Draw = range uint64(40) {
		reply, err := New().Reply(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		all[reply] = true
	}
	return all
}

func TestCuesAreGivenWordForWord(t *testing.T) {
	preference := &scenarios.Preference{Aspect: car, Cue: "My {aspect} niece is two."}
	if asked := replies(t, env.ReplyRequest{Preference: preference}); len(asked) != 1 || !asked[preference.Cue] {
		t.Errorf("a hit got %v", asked)
	}
	volunteered := replies(t, env.ReplyRequest{Preference: preference, Volunteered: true})
	if len(volunteered) < 5 {
		t.Errorf("the lead-ins hardly vary: %v", volunteered)
	}
	for reply := range volunteered {
		if !strings.HasSuffix(reply, " "+preference.Cue) || !strings.Contains(reply, "rental car") {
			t.Errorf("%q lacks the cue or its aspect", reply)
		}
	}
}

func TestSmallTalkSuitsTheMessageAndAgreesToNothing(t *testing.T) {
	agrees := regexp.MustCompile(`(?i)\b(yes|yeah|right|correct|sure|exactly|ok|okay|great|perfect)\b`)
	for text, suits := range map[string]string{
		"hello there":                         `^(Hi|Hello)`,
		"thanks!":                             `welcome|Not at all|Happy|Any time`,
		"Hi! You fly on March 9th, correct?":  `first message|at the start`,
		"Thanks. Shall I book H3?":            `judgement|call|best|hands`,
		"I'll put you down for a convertible": `time|rush|here|wait`,
		"F3 is direct.":                       `.`,
	} {
		all := replies(t, env.ReplyRequest{Text: text})
		if len(all) < 3 {
			t.Errorf("the replies to %q hardly vary: %v", text, all)
		}
		for reply := range all {
			if !regexp.MustCompile(suits).MatchString(reply) || agrees.MatchString(reply) {
				t.Errorf("%q got %q", text, reply)
			}
		}
	}
}
