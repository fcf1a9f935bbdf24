package tui

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"userbench/internal/study"
	kit "userbench/internal/testkit"
)

func TestAParticipantAnswersGoesBackAndIsScreenedOut(t *testing.T) {
	dir := filepath.Dir(kit.Write(t, t.TempDir(), "study.toml", `scenarios.count = 4
questions = [
  {id = "ease", text = "How easy?", when = "before", min = 0, max = 100, high = "Very"},
  {id = "job", text = "Your job?", when = "before", optional = true},
  {id = "goal", text = "The goal?", when = "comprehension", choices = ["Speed", "Fit"], expect = ["Fit"]},
]`))
	s, err := study.Open(dir, tripSetup(t).Config)
	kit.Check(t, err)
	p := arriveAt(t, s, invited(t, s))
	p.press("y").sees("Question 1 of 2", "How easy?").doesNotSee("•").press("enter").sees("needs an answer")
	p.press("end").sees("(•) 100 Very").press("4", "2").sees("(•) 42").press("enter").sees("optional", "skip")
	p.types("quarry worker").press("esc").sees("(•) 42").press("enter").sees("quarry worker").press("enter")
	p.sees("hand in", "42", "quarry worker").press("enter").sees("Instructions").press("end", "enter").sees("2 tries")
	p.press("down", "tab").sees("Instructions").press("esc").sees("(•) 1. Speed").press("enter", "enter").sees("last try")
	p.press("1", "enter", "enter").sees("cannot continue")
	if got := p.session.Farewell(); !strings.Contains(got, "cannot continue") {
		t.Errorf("the farewell is %q", got)
	}
	ledger, err := os.ReadFile(filepath.Join(dir, "people.json"))
	if err != nil || !bytes.Contains(ledger, []byte(`{"ease":"42","goal":"Speed","job":"quarry worker"}`)) {
		t.Errorf("got %s, %v", ledger, err)
	}
}
