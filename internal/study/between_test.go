package study

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"userbench/env"
	"userbench/internal/setup"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

const twoConditions = `people = { episodes = 1, practice = 0, ask_reason = false }
scenarios.count = 3
[[conditions]]
name = "Plain"
[[conditions]]
name = "hurried"
view = "Tracked"
aids = "none"
instructions = "Be quick."
rules = { MAX_STEPS = 7 }
`

func conditionOf(session *Session) string {
	return must(session.study.read()).person(session.Pseudonym).Condition
}

func TestBadConditionsAreRefused(t *testing.T) {
	s := newStudy(t, "")
	for settings, want := range map[string]string{
		"[[conditions]]\naids = 'none'":                                       "conditions[1].name",
		"[[conditions]]\nname = '=a b'":                                       "letters, digits",
		"conditions = [{name = 'a'}, {name = ' A'}]":                          `both named "a"`,
		"[[conditions]]\nname = 'a'\nveiw = 'open'":                           "no key conditions[1].veiw",
		"[[conditions]]\nname = 'a'\naids = 'some'":                           "none or table or full",
		"[[conditions]]\nname = 'a'\nrules.max_step = 3":                      "did you mean conditions[1].rules.max_steps",
		"[[conditions]]\nname = 'a'\nrules.max_steps = 'x'":                   "a whole number",
		"[[conditions]]\nname = 'a'\nrules.max_steps = 0":                     "in the condition a, rules.max_steps",
		"[[conditions]]\nname = 'a'\nrules={max_steps=3, Max_Steps=4}":        "also set as",
		"exclude.min_searches=5\n[[conditions]]\nname='a'\nrules.max_steps=3": "no episode could count",
		"[conditions]\nname = 'a'":                                            "headed [[conditions]]",
		"[[questions]]\nid = 'a'\ntxt = 'Why?'":                               "did you mean questions[1].text",
	} {
		_, err := rewrite(s, settings)
		wantError(t, err, want)
	}
}

func TestAPersonPlaysUnderTheirCondition(t *testing.T) {
	s := newStudy(t, twoConditions)
	var names []string
	for range 2 {
		session, _ := enrol(s)
		name, read := conditionOf(session), must(session.Instructions())
		got := must(session.Play("web", false)).Transcript()
		view, aids, steps, text := transcripts.Blind, transcripts.TableAids, 20, s.Settings.Text.Instructions
		if name == "hurried" {
			view, aids, steps, text = transcripts.Tracked, transcripts.NoAids, 7, "Be quick."
		}
		if got.Condition != name || got.View != view || got.Aids != aids || got.Settings.MaxSteps != steps || got.Via != "web" {
			t.Errorf("in %s, the header has %s, %s, %s and %d steps", name, got.Condition, got.View, got.Aids, got.Settings.MaxSteps)
		}
		if read != strings.TrimSpace(text+"\n\n"+got.Instructions) {
			t.Errorf("in %s, the person read %q", name, read)
		}
		names = append(names, name)
		check(session.Close())
	}
	if slices.Sort(names); !slices.Equal(names, []string{"hurried", "plain"}) {
		t.Errorf("the conditions were %v", names)
	}
}

func TestConditionsAreFrozenKeyByKey(t *testing.T) {
	s := newStudy(t, twoConditions)
	session, _ := enrol(s)
	check(session.Close())
	must(rewrite(s, strings.NewReplacer("Plain", "plain", "MAX_STEPS = 7", "max_steps = 7.0").Replace(twoConditions)))
	_, err := rewrite(s, strings.Replace(twoConditions, "= 7", "= 8", 1)+"[[conditions]]\nname = 'third'")
	wantError(t, err, "conditions[2].rules.max_steps = 7", "no conditions[3].name")
	testkit.WantNoText(t, err.Error(), "conditions[1]")

	must(s.plan()).Tasks["hurried"] = "an older wording"
	wantError(t, s.Check(), "words the task differently")
}

// Each Study stands for a process, since they share only the folder.
func TestConditionsAndTheirScenariosAreBalancedAcrossProcesses(t *testing.T) {
	first := newStudy(t, twoConditions)
	studies := []*Study{first, must(Open(first.Dir, &setup.Config{})), must(Open(first.Dir, &setup.Config{}))}
	var people sync.WaitGroup
	for i := range 12 {
		people.Go(func() {
			session, _ := enrol(studies[i%len(studies)])
			finish(t, session, false, false)
			if stage := must(session.Stage()); stage.Step != Finished {
				t.Errorf("someone is at %s", stage.Step)
			}
			check(session.Close())
		})
	}
	people.Wait()
	cells := map[string]int{}
	for _, who := range must(first.read()).People {
		if who.Completion != "" {
			cells[who.Condition+" "+who.Assigned[0].Scenario]++
		}
	}
	if !slices.Equal(slices.Collect(maps.Values(cells)), []int{2, 2, 2, 2, 2, 2}) {
		t.Errorf("the cells hold %v", cells)
	}
}

func TestThoseWhoDropOutOfAConditionAreReplaced(t *testing.T) {
	for name, dropOut := range map[string]func(*Study, *Session){
		"screened out": func(s *Study, who *Session) {
			check(s.update(func(l *ledger) error { l.person(who.Pseudonym).ScreenedOut = "eligibility"; return nil }))
		},
		"withdrawn": func(s *Study, who *Session) {
			check(who.Close())
			must(Withdraw(t.Context(), s.Dir, "", who.Pseudonym))
		},
		"left before a turn": func(*Study, *Session) {},
		"left in an episode": func(_ *Study, who *Session) { step(t, open(who), env.Search, "a hotel") },
	} {
		s := newStudy(t, twoConditions)
		var leavers []*Session
		for range 6 {
			session, _ := enrol(s)
			t.Cleanup(func() { check(session.Close()) })
			if conditionOf(session) == "hurried" {
				leavers = append(leavers, session)
			} else {
				finish(t, session, false, false)
			}
		}
		for _, session := range leavers {
			dropOut(s, session)
		}
		if strings.HasPrefix(name, "left") {
			s.now = func() time.Time { return time.Now().Add(2 * time.Hour) }
		}
		for range 3 {
			session, _ := enrol(s)
			if got := conditionOf(session); got != "hurried" {
				t.Errorf("%s: a newcomer went to %s", name, got)
			}
			check(session.Close())
		}
	}
}

func TestAModelsRulesAreAConditions(t *testing.T) {
	settings := newStudy(t, twoConditions).Settings
	_, err := settings.RulesFor("")
	wantError(t, err, "--condition plain or hurried")
	_, err = settings.RulesFor("other")
	wantError(t, err, `no condition "other"`)
	if got := must(settings.RulesFor(" Hurried")).MaxSteps; got != 7 {
		t.Errorf("a hurried model has %d steps", got)
	}
	alike := newStudy(t, "conditions = [{name = 'a', rules.max_steps = 9}, {name = 'b', aids = 'none', rules.max_steps = 9}]")
	if got := must(alike.Settings.RulesFor("")).MaxSteps; got != 9 {
		t.Errorf("where everyone has 9 steps, a model has %d", got)
	}
}

func TestTheTemplatesExamplesLoad(t *testing.T) {
	examples := regexp.MustCompile(`(?m)^# (\[\[|\w+ = )`).ReplaceAllString(string(template), "$1")
	got := newStudy(t, examples).Settings
	if len(got.Conditions) != 2 || len(got.Questions) != 5 || got.Under("hurried").Rules.MaxSteps != 12 {
		t.Errorf("got %+v and %+v", got.Conditions, got.Questions)
	}
}

func TestAQuestionTakesNumbersAndSingleAnswers(t *testing.T) {
	got := newStudy(t, `questions = [
{ id = "a", when = "after", kind = "scale", text = "Choose 3.", max = 7, expect = 3, check = "attention" },
{ id = "b", when = "after", kind = "scale", text = "How many?", min = 0, max = 7 },
{ id = "c", when = "after", kind = "choice", text = "Which?", choices = [1, 2] }]`).Settings.Questions
	if got[0].Min != 1 || got[1].Min != 0 || got[0].Expect[0] != "3" || got[2].Choices[1] != "2" {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyANewStudyHasTheNewDefaults(t *testing.T) {
	s := newStudy(t, "")
	if s.Settings.View != transcripts.Blind || s.Settings.Aids != transcripts.TableAids {
		t.Errorf("a new study is %s with %s aids", s.Settings.View, s.Settings.Aids)
	}
	testkit.WantText(t, s.Settings.Text.Consent, "paste", "recruiting site")

	check(os.Remove(s.path(createdFile)))
	// Inviting and then consenting write the folder as version 2, which must not change what it had.
	for _, write := range []func(){func() {}, func() { must(s.Invite(1)) }, func() { session, _ := enrol(s); check(session.Close()) }} {
		write()
		if s = must(Open(s.Dir, &setup.Config{})); s.Settings.Aids != transcripts.FullAids || s.Settings.Text != firstText {
			t.Errorf("an earlier study has %s aids and %q", s.Settings.Aids, s.Settings.Text)
		}
	}
}
