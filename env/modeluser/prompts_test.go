package modeluser

import (
	"path/filepath"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/testkit"
	"userbench/scenarios"
)

func TestOnePromptCanBeReplaced(t *testing.T) {
	usual, _ := scripted(t)
	s := &script{replies: []string{`{"reply":"Hi.","verdict":"chat"}`}}
	with := func(text string) *Traveller {
		traveller, err := New(s.call, Options{Prompts: map[string]string{"chat": testkit.Write(t, t.TempDir(), "chat.tmpl", text)}})
		testkit.Check(t, err)
		return traveller
	}
	own := with(`{{define "system"}}Be curt.{{end}} Heard: {{.Text}}`)
	_, err := own.Reply(t.Context(), env.ReplyRequest{Text: "Hello"})
	testkit.Check(t, err)
	_, err = own.JudgeMessage(t.Context(), message(t, "Hello"))
	testkit.Check(t, err)
	if s.prompts[0] != "Be curt.\nHeard: \"Hello\"" || own.Version() == usual.Version() {
		t.Errorf("sent %q, as version %s", s.prompts[0], own.Version())
	}
	testkit.WantText(t, s.prompts[1], "Hidden preferences")

	raw, err := builtin.ReadFile("prompts/" + chatPrompt + ".tmpl")
	text := string(raw)
	testkit.Check(t, err)
	if resaved := with("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n\r\n"); resaved.Version() != usual.Version() {
		t.Error("saving a prompt on Windows changed the version")
	}
}

// A study that was frozen with these versions stops if they change.
func TestVersionsAreThoseOfTheRelease(t *testing.T) {
	usual, _ := scripted(t)
	strict, err := New(nil, Options{Strict: true})
	testkit.Check(t, err)
	got := usual.Version() + " " + strict.Version() + " " + usual.With("A persona.", true).Version()
	if got != "7d45d379facb 750a7cba7edd b31564f7f8e8" {
		t.Error(got)
	}
}

func TestPromptsUseTheDomainsWords(t *testing.T) {
	terms := &domain.Terms{Name: "garden", User: "owner", Agent: "garden {{buyer}}", Task: "estate"}
	scenario := &scenarios.Scenario{Domain: terms, Description: "Hello."}
	cue := &scenarios.Preference{Aspect: "shed", Text: "prefer a window", Cue: "I pot seedlings."}
	for _, strict := range []bool{false, true} {
		s := &script{replies: []string{`{"reply":"A hidden preference"}`}}
		plain, err := New(s.call, Options{Strict: strict, Reasks: 1})
		testkit.Check(t, err)
		traveller := plain.With("They are a student.", true)
		_, _ = traveller.JudgeSearch(t.Context(), env.SearchRequest{Domain: terms, Opening: "Hello."})
		_, _ = traveller.JudgeMessage(t.Context(), env.MessageRequest{Domain: terms, Answered: []scenarios.Aspect{"shed"}})
		_, _ = traveller.Reply(t.Context(), env.ReplyRequest{Domain: terms, Preference: cue})
		_, _ = traveller.Rate(t.Context(), scenario, []env.Event{{}})
		reply, err := traveller.Reply(t.Context(), env.ReplyRequest{Domain: terms})
		testkit.Check(t, err)
		sent := strings.Join(s.prompts, "\n") + reply
		testkit.WantText(t, sent, "A garden {{buyer}} is talking to an owner", "arranging an estate", "profile of the owner", "with the estate.")
		testkit.WantNoText(t, strings.ToLower(sent), "travel", "trip", "flight", "hotel", "airport", "cuisine", "book")
	}
}

func TestFaultyPromptIsRefusedAtStartUp(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"search", "\n{{.Text", "search:2"},
		{"search", "{{.Text}}", ".Arguments"},
		{"search", "{{.Text}} {{range .Parts}}{{.Arguments}}{{end}} {{if .Opening}}{{.Openin}}{{end}}", "Openin"},
		{"message", "{{.Hidden}}", "{{.Text}}"},
		{"message", "{{.Text}} {{range .Hidden}}{{.Text}}{{end}}", ".ID"},
		{"cue", "{{.Text}}", "{{.Preference.Cue}}"},
		{"cue", "{{.Preference.Cue}} {{.Hidden}}", "Hidden"},
		{"chat", "{{.Preference.Text}}", "Preference"},
		{"chat", "", "user message"},
		{"chat", strings.Repeat("x", 64<<10+1), "limit"},
	} {
		_, err := New(nil, Options{Prompts: map[string]string{c.name: testkit.Write(t, t.TempDir(), "mine.tmpl", c.text)}})
		testkit.WantError(t, err, "mine.tmpl", c.name, c.want)
	}
	_, err := New(nil, Options{Prompts: map[string]string{"cue": filepath.Join(t.TempDir(), "gone.tmpl")}})
	testkit.WantError(t, err, "gone.tmpl")
	_, err = New(nil, Options{Prompts: map[string]string{"judge": "x"}})
	testkit.WantError(t, err, "judge", "search, message, cue, chat")
}
