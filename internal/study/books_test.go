package study

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"userbench/internal/setup"
	"userbench/internal/testkit"
)

const bareAndHelped = `
people = { episodes = 5, practice = 0, ask_reason = false }
scenarios = { count = 5, envs = ["travel22"] }
exclude.pasted_characters = 30
[[conditions]]
name = "bare"
aids = "none"
[[conditions]]
name = "helped"
view = "tracked"
instructions = "Take care."
rules = { max_steps = 12 }
`

func TestConditionsAreNeverPooled(t *testing.T) {
	s := newStudy(t, bareAndHelped)
	for i := range 10 {
		session, _ := enrol(s)
		helped := must(s.read()).person(session.Pseudonym).Condition == "helped"
		for number := range 5 {
			must(session.Play("web", false))
			finish(t, session, false, helped && number != i%5)
		}
		check(session.Close())
	}
	st := must(s.Status(t.Context()))
	if st.With != nil || st.Without != nil || len(st.Conditions) != 2 || len(st.Differences) != 1 {
		t.Fatalf("got %+v", st)
	}
	bare, helped, gap := st.Conditions[0], st.Conditions[1], st.Differences[0]
	if *bare.With.Score != 0 || *helped.With.Score != 0.8 || bare.Finished != 5 || helped.With.People != 5 {
		t.Errorf("got %+v and %+v", bare, helped)
	}
	want := map[string]float64{"bare": -0.8, "helped": 0.8}[gap.A]
	if gap.Difference != want || st.Conditions[gap.GroupA].Name != gap.A || gap.DifferenceCI == nil || *gap.P > 0.05 {
		t.Errorf("got %+v", gap)
	}
	folder := must(s.Export(t.Context(), ExportOptions{})).Folder
	methods := contents(folder)[filepath.Join(folder, methodsFile)]
	_, ofBare, _ := strings.Cut(methods, "### Condition bare")
	ofBare, ofHelped, _ := strings.Cut(ofBare, "### Condition helped")
	testkit.WantText(t, ofBare, "View (blind)", "Aids (none)", "Way in (web, where 25 finished")
	testkit.WantNoText(t, ofBare, "sorted and filtered")
	testkit.WantText(t, ofHelped, "View (tracked)", "sorted and filtered", "> Take care.", "| helped | applied | 25 | 5 | 0.800 |", "Holm")
	testkit.WantText(t, methods, `played with max\_steps 12`)
	testkit.WantNoText(t, methods, "A coach", "recruiting link", "## Questionnaires")
}

const asking = `
people = { episodes = 2, practice = 0, ask_reason = false }
scenarios = { count = 2, envs = ["travel22"] }
exclude.pasted_characters = 10
[[questions]]
id = "adult"
when = "before"
text = "Are you 18 or over?"
choices = ["yes", "no"]
check = "eligibility"
expect = ["yes"]
[[questions]]
id = "mood"
when = "after"
kind = "scale"
text = "How was it?"
min = -2
max = 2
[[questions]]
id = "else"
when = "after"
kind = "text"
text = "Anything else?"
`

func TestAnswersAndConductAreExported(t *testing.T) {
	s := newStudy(t, asking)
	join := func(adult string) *Session {
		session := must(s.SignIn(must(s.Invite(1))[0]))
		t.Cleanup(func() { check(session.Close()) })
		check(session.Consent(true))
		check(session.Answer(Before, 1, map[string]string{"adult": adult}))
		return session
	}
	join("no")
	session := join("yes")
	check(session.Begin())
	must(session.Play("web", false))
	check(session.Observe([]Observation{{ID: "a", Episode: 1, Pasted: "=Robin pasted", AwaySeconds: 2.5}}))
	finish(t, session, false, true)
	must(session.Play("screen", false))
	finish(t, session, false, false)
	check(session.Answer(After, 1, map[string]string{"mood": "-2", "else": "@Robin, who is W0RKER7"}))
	check(s.update(func(l *ledger) error { l.person(session.Pseudonym).Worker = &worker{ID: "w0rker7"}; return nil }))

	st := must(s.Status(t.Context()))
	if st.People.ScreenedOut != 1 || st.People.Ineligible != 1 || st.Episodes.Excluded[pastedCharacters] != 1 || *st.With.Score != 0 {
		t.Errorf("got %+v and %+v", st.People, st.Episodes)
	}
	if adult, mood := st.Answers[0], st.Answers[1]; adult.Asked != 2 || *adult.Passed != 1 || mood.Asked != 1 || *mood.Mean != -2 {
		t.Errorf("got %+v", st.Answers)
	}
	testkit.WantNoText(t, string(must(json.Marshal(st))), "Robin", "w0rker7")
	for path, text := range contents(must(s.Export(t.Context(), ExportOptions{})).Folder) {
		testkit.WantNoText(t, path+text, "Robin")
	}
	folder := must(s.Export(t.Context(), ExportOptions{Identifying: true})).Folder
	for _, c := range []struct{ file, column, want string }{
		{peopleFile, "screened_out", ";eligibility"},
		{peopleFile, "passed_adult", "false;true"},
		{peopleFile, "failed_attention", ";"},
		{peopleFile, "answer_mood", ";-2"},
		{peopleFile, "answer_else", ";'@Robin, who is [worker id]"},
		{episodesFile, "pasted_characters", ";13"},
		{episodesFile, "away_seconds", ";2.5"},
		{episodesFile, "pasted_may_identify", ";'=Robin pasted"},
	} {
		if got := strings.Join(column(filepath.Join(folder, c.file), c.column), ";"); got != c.want {
			t.Errorf("%s of %s is %q", c.column, c.file, got)
		}
	}
	for _, text := range contents(folder) {
		testkit.WantNoText(t, strings.ToLower(text), "w0rker7")
	}
}

func TestTheReleasesExportIsKnownFromAnEditedOne(t *testing.T) {
	for _, edit := range []struct{ file, old, new string }{
		{}, {methodsFile, "0.750", "0.75"}, {methodsFile, "has no interval.", "lacks an interval."},
		{summaryFile, "has no interval.", "lacks one."}, {peopleFile, "0.75", "0.7"},
	} {
		dir := filepath.Join(t.TempDir(), "study")
		check(os.CopyFS(dir, os.DirFS(filepath.Join("..", "cli", "testdata", "release", "study"))))
		exported := time.Date(2026, 12, 30, 2, 25, 0, 0, time.UTC)
		check(os.Chtimes(filepath.Join(dir, exportFolder, markerFile), exported, exported))
		want := ""
		if edit.file != "" {
			want = filepath.Join(dir, exportFolder, edit.file)
			alter(want, func(text string) string { return strings.Replace(text, edit.old, edit.new, 1) })
		}
		done := must(must(Open(dir, &setup.Config{})).Export(t.Context(), ExportOptions{}))
		if got := strings.Join(done.Kept, " "); got != want {
			t.Errorf("after the edit %v, it kept %q", edit, got)
		}
	}
}
