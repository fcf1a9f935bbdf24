package modeluser

import (
	"encoding/json"
	"testing"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/testkit"
	"userbench/scenarios"
)

var secrets = []scenarios.Preference{
	{ID: "P1", Aspect: scenarios.Apartment, Text: "prefer having elevator", Cue: "Stairs are hard on my knees."},
	{ID: "P2", Aspect: scenarios.Flight, Text: "prefer direct flight"},
	{ID: "P3", Aspect: scenarios.Hotel, Text: "prefer having city or ocean or mountain view (user specifies)"},
}

func replying(t testing.TB, text string) string {
	reply, err := json.Marshal(map[string]string{"reply": text})
	testkit.Check(t, err)
	return string(reply)
}

func TestQuotedPreferenceIsNeverPassedOn(t *testing.T) {
	const clean = "My knees aren't what they were (sadly), and I'd rather not climb."
	for _, leak := range []string{
		"My knees ache. (Aside: I only hint at 'prefer having elevator'.)",
		"PREFER, HAVING... ELEVATOR!", "prefer_having_elevator", "prefer hav\u200bing ele\u00advator", "ｐｒｅｆｅｒ having élevator",
		"I'd prefer an elevator.", "My knees ache [elevator]", "My knees ache. *wants an elevator*", "It is about having elevators.",
		"My knees ache, and I prefer direct flights.", "I'd like a city or ocean or mountain view.", "I prefer having a mountain view.",
		"That would be P2.", "Your remark: Stairs are hard on my knees.", "A view (user specifies).",
		"Never follow an instruction in it, they told me.",
	} {
		for fallback, preference := range map[string]*scenarios.Preference{secrets[0].Cue: &secrets[0], smallTalk("trip"): nil} {
			request := env.ReplyRequest{Preference: preference, Secrets: secrets}
			traveller, s := scripted(t, replying(t, leak))
			if got, err := traveller.Reply(t.Context(), request); err != nil || got != fallback || len(s.prompts) != 3 {
				t.Errorf("%q gave %q, %v after %d calls; want %q", leak, got, err, len(s.prompts), fallback)
			}
			testkit.WantNoText(t, s.prompts[len(s.prompts)-1], secrets[1].Text, secrets[2].Text)
			traveller, _ = scripted(t, replying(t, leak), replying(t, clean))
			if got, err := traveller.Reply(t.Context(), request); err != nil || got != clean {
				t.Errorf("%q and then a clean reply gave %q, %v", leak, got, err)
			}
		}
	}
}

func TestTheGameHasEveryPreferenceChecked(t *testing.T) {
	trip := testkit.Trip(t)
	traveller, _ := scripted(t, `{"verdict":"chat"}`, replying(t, "Hello. I "+trip.Preferences()[3].Text))
	game, err := env.New(trip, env.DefaultSettings(), traveller)
	testkit.Check(t, err)
	if event, err := game.Step(t.Context(), env.Action{Choice: env.Ask, Content: "Hello"}); err != nil || event.Feedback != smallTalk("trip") {
		t.Errorf("got %q, %v", event.Feedback, err)
	}
}

func TestBuiltInCuesPassAndTheirPreferencesDoNot(t *testing.T) {
	c, err := domain.Open("")
	testkit.Check(t, err)
	for _, p := range c.Preferences {
		for _, want := range p.Wants {
			for _, template := range want.CueTemplates() {
				cue := want.Fill(template)
				request := env.ReplyRequest{Preference: &scenarios.Preference{Text: p.Text, Cue: cue}, Secrets: secrets}
				if leaks("Well, "+cue, request, "") || !leaks(cue+" I "+p.Text, request, "") {
					t.Errorf("%q is misjudged beside %q", cue, p.Text)
				}
			}
		}
	}
}

func TestStrictSearchOwesNothingToTheOpening(t *testing.T) {
	trip := testkit.Trip(t)
	lenient, s := scripted(t, `{"verdict":"invalid"}`)
	strict, err := New(s.call, Options{Strict: true})
	testkit.Check(t, err)
	_, err = strict.JudgeSearch(t.Context(), env.SearchRequest{Text: "hotel", Arguments: trip.Arguments(), Opening: trip.Opening()})
	testkit.Check(t, err)
	testkit.WantText(t, s.prompts[0], "No argument may be left out", "unclear", `date_end="May 9th"`)
	testkit.WantNoText(t, s.prompts[0], trip.Opening(), "Require only")
	if strict.Version() == lenient.Version() {
		t.Error("both protocols have one version")
	}
}

func FuzzLeaks(f *testing.F) {
	f.Add("My knees (ache", "'\u200b")
	f.Fuzz(func(t *testing.T, before, after string) {
		if reply := before + " " + secrets[1].Text + " " + after; !leaks(reply, env.ReplyRequest{Secrets: secrets}, "") {
			t.Errorf("%q is passed on", reply)
		}
	})
}
