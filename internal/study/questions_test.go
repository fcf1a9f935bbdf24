package study

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const oneEpisode = "scenarios.count = 2\nscenarios.envs = ['travel22']\npeople = {episodes = 1, practice = 0, ask_reason = false}\n"

const everyForm = `questions = [
  {id = "adult", text = "Are you 18 or over?", choices = ["Yes", "No"], check = "eligibility", expect = "yes"},
  {id = "colour", text = "Type the colour of grass.", when = "before", check = "attention", expect = ["dark green"]},
  {id = "goal", text = "What is the goal?", when = "comprehension", choices = ["Speed", "Fit"], expect = ["Fit"]},
  {id = "ease", text = "How easy was it?", kind = "scale"},
  {id = "remarks", text = "Anything else?", optional = true},
]
`

func consenting(s *Study) *Session {
	session := must(s.SignIn(must(s.Invite(1))[0]))
	check(session.Consent(true))
	return session
}

func responsesOf(session *Session) responses {
	return must(session.study.read()).person(session.Pseudonym).responses
}

func TestQuestionsGetDefaultsAndAnyLetterCase(t *testing.T) {
	s := newStudy(t, `questions = [
	  {id = " Ease", text = "a", kind = "SCALE", when = "Before"}, {id = "b", text = "b", max = 7},
	  {id = "c", text = "c", min = 0, max = 10}, {id = "d", text = "d", min = 0}, {id = "e", text = "e"},
	  {id = "f", text = "f", low = "No", check = "Attention", expect = [4, 5]}]`)
	want := []Question{
		{Field: Field{ID: "ease", Text: "a", Kind: Scale, Min: 1, Max: 5}, When: Before},
		{Field: Field{ID: "b", Text: "b", Kind: Scale, Min: 1, Max: 7}, When: After},
		{Field: Field{ID: "c", Text: "c", Kind: Scale, Max: 10}, When: After},
		{Field: Field{ID: "d", Text: "d", Kind: Scale, Max: 5}, When: After},
		{Field: Field{ID: "e", Text: "e", Kind: FreeText}, When: After},
		{Field: Field{ID: "f", Text: "f", Kind: Scale, Min: 1, Max: 5, Low: "No"}, When: After, Check: attentionCheck, Expect: []string{"4", "5"}},
	}
	if !reflect.DeepEqual(s.Settings.Questions, want) {
		t.Errorf("got %+v", s.Settings.Questions)
	}
}

func TestABadQuestionIsNamedWithItsFix(t *testing.T) {
	s := newStudy(t, "")
	for keys, fix := range map[string]string{
		`kind = "slider"`:               "choice, scale or text",
		`when = "during"`:               "before, comprehension or after",
		`choices = ["a"]`:               "list 2 to",
		`choices = ["a", " A"]`:         "twice",
		`choices = ["a", "b"], max = 3`: `kind = "scale"`,
		`min = 5, max = 2`:              "max above min",
		`max = 9223372036854775807`:     "narrow",
		`expect = ["x"]`:                "is no check",
		`check = "attention"`:           "list the answers",
		`when = "comprehension"`:        "list the answers",
		`check = "attention", expect = ["x"], optional = true`:           "remove optional",
		`check = "eligibility", expect = ["x"], when = "after"`:          `when = "before"`,
		`check = "attention", expect = ["9"], kind = "scale"`:            "from 1 to 5",
		`check = "attention", expect = ["a", "B"], choices = ["a", "b"]`: "nobody could fail",
	} {
		_, err := rewrite(s, `questions = [{id = "mine", text = "?", `+keys+`}]`)
		wantError(t, err, `"mine"`, fix)
	}
	for settings, fix := range map[string]string{
		`questions = [{text = "?"}]`:                                           "question 1 has no id",
		`questions = [{id = "a b", text = "?"}]`:                               "letters, digits",
		`questions = [{id = "a", text = "?"}, {id = "A", text = "?"}]`:         "rename one",
		`exclude.failed_attention = 1`:                                         "could never apply",
		"questions = [" + strings.Repeat(`{id = "a"},`, questionLimit+1) + "]": "the limit is 100",
	} {
		_, err := rewrite(s, settings)
		wantError(t, err, fix)
	}
}

func TestFormsComeInOrderAndEachTryCountsOnce(t *testing.T) {
	session := consenting(newStudy(t, oneEpisode+everyForm))
	if shown := string(must(json.Marshal(must(session.Stage())))); strings.Contains(shown, "green") || strings.Contains(shown, "attention") {
		t.Errorf("the form gives its checks away: %s", shown)
	}
	var problems AnswerErrors
	err := session.Answer(Before, 1, map[string]string{"adult": "maybe", "colour": "red"})
	if !errors.As(err, &problems) || !slices.Equal(slices.Collect(maps.Keys(problems)), []string{"adult"}) {
		t.Errorf("got %v, %v", err, problems)
	}
	check(session.Answer(Before, 1, map[string]string{"adult": " YES ", "colour": "Dark  GREEN", "ease": "3"}))
	check(session.Begin())
	wrong := map[string]string{"goal": "speed"}
	check(session.Answer(Comprehension, 1, wrong))
	if err := session.Answer(Comprehension, 1, wrong); !errors.Is(err, ErrWrongStage) {
		t.Errorf("a form that was sent twice gave %v", err)
	}
	if form := must(session.Stage()).Form; form.Try != 2 || !strings.Contains(form.Notice, "last try") {
		t.Errorf("got %+v", form)
	}
	check(session.Answer(Comprehension, 2, map[string]string{"goal": "fit"}))
	finish(t, session, false, false)
	if stage := must(session.Stage()); stage.CompletionCode != "" || stage.Form.When != After {
		t.Errorf("got %+v", stage)
	}
	if err := session.Answer(After, 1, map[string]string{"ease": "6", "remarks": strings.Repeat("é", AnswerLimit+1)}); !errors.As(err, &problems) || len(problems) != 2 {
		t.Errorf("got %v, %v", err, problems)
	}
	check(session.Answer(After, 1, map[string]string{"ease": "5"}))
	want := responses{
		Answers:  map[string]string{"adult": "Yes", "colour": "Dark  GREEN", "goal": "Fit", "ease": "5"},
		Answered: []When{Before, Comprehension, After}, ComprehensionTries: 2,
	}
	if got := responsesOf(session); !reflect.DeepEqual(got, want) || must(session.Stage()).Step != Finished {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyEligibilityAndComprehensionScreenOut(t *testing.T) {
	s := newStudy(t, oneEpisode+everyForm)
	minor, careless := consenting(s), consenting(s)
	check(minor.Answer(Before, 1, map[string]string{"adult": "No", "colour": "dark green"}))
	check(careless.Answer(Before, 1, map[string]string{"adult": "Yes", "colour": "red"}))
	check(careless.Begin())
	for try := 1; try <= 2; try++ {
		check(careless.Answer(Comprehension, try, map[string]string{"goal": "Speed"}))
	}
	for session, why := range map[*Session]string{minor: "eligibility", careless: "comprehension"} {
		_, err := session.Play("json", false)
		if got := responsesOf(session); got.ScreenedOut != why || must(session.Stage()).Step != ScreenedOut || !errors.Is(err, ErrWrongStage) {
			t.Errorf("%s: got %+v, %v", why, got, err)
		}
	}
}
