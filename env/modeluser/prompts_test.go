package modeluser

import (
	"path/filepath"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/testkit"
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
