package serve

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"userbench/internal/study"
	"userbench/internal/txt"
)

func (s *Web) routeStages() {
	s.get("/reconsider", reconsider)
	s.get("/instructions", rereadInstructions)
	s.post("/consent", postConsent, study.Consent)
	s.post("/begin", postBegin, study.Instructions)
	s.post("/answers", postAnswers, study.Questionnaire)
	s.post("/start", postStart, study.Practice, study.Episode)
	s.post("/reason", postReason, study.Reason)
}

func showStage(v *visit) error {
	switch step := v.stage.Step; {
	case v.stage.Declined:
		return v.render(http.StatusOK, "declined", v.web.exit(v.stage))
	case step == study.Consent:
		return reconsider(v)
	case step == study.Instructions:
		return v.render(http.StatusOK, "instructions", v.stage.Text)
	case step == study.Questionnaire:
		return v.render(http.StatusOK, "questions", newQuestionPage(v.stage.Form, nil, nil))
	case step == study.Reason:
		return v.render(http.StatusOK, "reason", reasonPage{Question: study.ReasonQuestion, Limit: study.ReasonLimit})
	case step == study.ScreenedOut:
		return v.render(http.StatusOK, "screened", v.web.exit(v.stage))
	case step == study.Finished:
		return v.render(http.StatusOK, "finished", v.web.exit(v.stage))
	case v.seat == nil:
		// A break here starts no clock and takes no scenario.
		return v.render(http.StatusOK, "between", nil)
	}
	return showEpisode(v)
}

// exitPage is for the three ends of the path.
type exitPage struct {
	// URL leads back to the recruiting site. A preview shows it, and Setting, its key in study.toml.
	URL, Setting string
}

func (s *Web) exit(stage study.Stage) exitPage {
	if !s.Preview {
		return exitPage{URL: stage.ReturnURL}
	}
	switch urls := s.Study.Settings.Recruiting; stage.Step {
	case study.Finished:
		return exitPage{URL: urls.FinishedURL, Setting: "finished_url"}
	case study.ScreenedOut:
		return exitPage{URL: urls.ScreenedOutURL, Setting: "screened_out_url"}
	default:
		return exitPage{URL: urls.DeclinedURL, Setting: "declined_url"}
	}
}

// reconsider shows the consent form, even to someone who has declined.
func reconsider(v *visit) error {
	if v.stage.Step != study.Consent {
		return v.home()
	}
	return v.render(http.StatusOK, "consent", study.ConductNotice)
}

func rereadInstructions(v *visit) error {
	if !instructed(v.stage) {
		return v.home()
	}
	text, err := v.who.Instructions()
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "instructions", text)
}

// moved logs where a form has brought the person, and sends them there.
func (v *visit) moved(stage study.Stage, err error) error {
	switch {
	case err != nil:
		return err
	case stage.Declined:
		v.web.Log.Printf("%s declined", v.pseudonym)
	default:
		v.web.Log.Printf("%s is at %s", v.pseudonym, stageKey(stage))
	}
	return v.home()
}

func postConsent(v *visit) error {
	answer := v.r.PostFormValue("agree")
	if answer != "yes" && answer != "no" {
		return v.home()
	}
	return v.moved(v.who.Consent(answer == "yes"))
}

func postBegin(v *visit) error { return v.moved(v.who.Begin()) }

func postStart(v *visit) error {
	if err := v.openSeat(); err != nil {
		return err
	}
	return v.home()
}

type reasonPage struct {
	Question, Text, Problem string
	Limit                   int
}

func postReason(v *visit) error {
	page := reasonPage{Question: study.ReasonQuestion, Text: strings.TrimSpace(v.typed("reason")), Limit: study.ReasonLimit}
	if length := utf8.RuneCountInString(page.Text); length > page.Limit {
		page.Problem = fmt.Sprintf("That has %d characters, and the limit is %d. Please shorten it.", length, page.Limit)
		return v.render(http.StatusUnprocessableEntity, "reason", page)
	}
	return v.moved(v.who.GiveReason(page.Text))
}

type questionPage struct {
	*study.Form
	Questions []shownQuestion
	Problems  bool
	Limit     int
}

type shownQuestion struct {
	study.Field
	Number          int
	Answer, Problem string
}

func newQuestionPage(form *study.Form, answers map[string]string, problems study.AnswerErrors) questionPage {
	page := questionPage{Form: form, Problems: len(problems) > 0, Limit: study.AnswerLimit}
	for i, field := range form.Fields {
		q := shownQuestion{Field: field, Number: i + 1, Answer: answers[field.ID]}
		if problem := problems[field.ID]; problem != "" {
			q.Problem = txt.Sentence(problem)
		}
		page.Questions = append(page.Questions, q)
	}
	return page
}

func postAnswers(v *visit) error {
	form, answers := v.stage.Form, map[string]string{}
	for _, field := range form.Fields {
		if answer := v.typed("q-" + field.ID); answer != "" {
			answers[field.ID] = answer
		}
	}
	stage, err := v.who.Answer(form.When, form.Try, answers)
	if problems, ok := errors.AsType[study.AnswerErrors](err); ok {
		return v.render(http.StatusUnprocessableEntity, "questions", newQuestionPage(form, answers, problems))
	}
	return v.moved(stage, err)
}
