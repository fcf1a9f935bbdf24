package modeluser

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/testkit"
)

func TestTheRuleOnSubjectsIsSentOnlyUnderALimit(t *testing.T) {
	own := map[string]string{"message": testkit.Write(t, t.TempDir(), "own.tmpl", "{{.Hidden}} {{.Text}}")}
	for _, prompts := range []map[string]string{nil, own} {
		s := &script{replies: []string{`{"verdict":"P3","rest":"deferred"}`}}
		traveller, err := New(s.call, Options{Prompts: prompts})
		testkit.Check(t, err)
		for limit := range 3 {
			request := message(t, "Gym? Pool? Spa?")
			request.MaxSubjects = limit
			got, err := traveller.JudgeMessage(t.Context(), request)
			if err != nil || got.Preference != "P3" || got.Deferred != (limit > 0) {
				t.Errorf("a limit of %d gave %+v, %v", limit, got, err)
			}
		}
		testkit.WantNoText(t, s.prompts[0]+s.schemas[0], "counted", "deferred")
		testkit.WantText(t, s.prompts[1], "its first subject.", "either-or", "whether or not a hidden")
		testkit.WantText(t, s.prompts[2], "its first 2 subjects.")
		testkit.WantText(t, s.schemas[1], `["reason","counted","aspect","verdict","rest"]`)
	}
}

func TestDeferredSubjectsAreRemarkedOn(t *testing.T) {
	for reply, want := range map[string]bool{
		`{"verdict":"miss","rest":"Deferred"}`:                true,
		`{"verdict":"P3","rest":"deferred","reply":"I row."}`: true,
		`{"verdict":"miss","rest":"none"}`:                    false,
		`{"verdict":"miss"}`:                                  false,
		`{"verdict":"vague","rest":"deferred"}`:               false,
	} {
		traveller, _ := scripted(t, reply)
		game, err := env.New(testkit.Trip(t), env.DefaultSettings(), traveller)
		testkit.Check(t, err)
		event, err := game.Step(t.Context(), env.Action{Choice: env.Ask, Content: "Gym? Pool?"})
		testkit.Check(t, err)
		if event.Verdict.Deferred != want || strings.HasSuffix(event.Feedback, "one at a time.") != want {
			t.Errorf("%s gave %+v: %s", reply, event.Verdict, event.Feedback)
		}
	}
}

func TestRewordingTheRuleOnSubjectsRaisesTheProtocol(t *testing.T) {
	if got := fmt.Sprintf("%d %.4x", protocol, sha256.Sum256([]byte(subjectsRule))); got != "1 68f3cd26" {
		t.Errorf("got %s; raise protocol, then pin the new wording here", got)
	}
}
