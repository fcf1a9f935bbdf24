package study

import (
	"fmt"
	"maps"
	"slices"

	"userbench/internal/txt"
)

// ScreenedOutNotice does not say which answer it was, since people tell each other.
const ScreenedOutNotice = "Based on your answers, you cannot continue with this study. Thank you for your time."

var formTitles = map[When]string{
	Before: "Before you begin", Comprehension: "Check your understanding", After: "A few last questions",
}

// Form is a questionnaire that is due.
type Form struct {
	When   When
	Title  string
	Fields []Field
	// Try counts from 1. Only the comprehension check has more than one of Tries.
	Try, Tries int
	// Notice is what to say above the questions, such as that the last try had a mistake.
	Notice string
}

// AnswerErrors says what is wrong with each answer that cannot be kept, by its question's id. A participant may read it.
type AnswerErrors map[string]string

func (e AnswerErrors) Error() string { return "some answers are missing or cannot be used" }

// responses are a person's part of the ledger that questionnaires fill in.
type responses struct {
	// Answers are by question id. The comprehension check's are from the last try.
	Answers map[string]string `json:"answers,omitempty"`
	// Answered lists the questionnaires that are behind them.
	Answered           []When `json:"answered,omitempty"`
	ComprehensionTries int    `json:"comprehension_tries,omitempty"`
	FailedAttention    int    `json:"failed_attention,omitempty"`
	// ScreenedOut is "eligibility" or "comprehension".
	ScreenedOut string `json:"screened_out,omitempty"`
}

func (s Settings) questionsAt(when When) []Question {
	return slices.DeleteFunc(slices.Clone(s.Questions), func(q Question) bool { return q.When != when })
}

// formDue is nil if the study asks nothing there, or the person has answered.
func (s *Study) formDue(who *person, when When) *Form {
	if slices.Contains(who.Answered, when) {
		return nil
	}
	questions := s.Settings.questionsAt(when)
	if len(questions) == 0 {
		return nil
	}
	form := &Form{When: when, Title: formTitles[when], Try: 1, Tries: 1}
	for _, q := range questions {
		form.Fields = append(form.Fields, q.Field)
	}
	if when == Comprehension {
		form.Try, form.Tries = who.ComprehensionTries+1, s.Settings.People.ComprehensionTries
		form.Notice = comprehensionNotice(form.Try, form.Tries)
	}
	return form
}

// comprehensionNotice does not say which answer was wrong, which would give away the right one of two.
func comprehensionNotice(try, tries int) string {
	const again = "At least one answer was not right. Please read the instructions again. "
	switch try {
	case 1:
		return "These questions are about the instructions, which you may read again. " +
			fmt.Sprintf("To take part, you need to get them all right, and you have %s.", triesInWords(tries))
	case tries:
		return again + "This is your last try."
	}
	return again + fmt.Sprintf("You have %s left.", triesInWords(tries-try+1))
}

func triesInWords(n int) string {
	if n == 1 {
		return "one try"
	}
	return fmt.Sprintf("%d tries", n)
}

// accept returns the answers as they are kept, without those that were skipped or not asked for.
func (f *Form) accept(answers map[string]string) (map[string]string, error) {
	kept, problems := map[string]string{}, AnswerErrors{}
	for _, field := range f.Fields {
		if answer, err := field.Accept(answers[field.ID]); err != nil {
			problems[field.ID] = txt.Sentence(err.Error())
		} else if answer != "" {
			kept[field.ID] = answer
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return kept, nil
}

// Answer records one try at a questionnaire, whole or not at all. Naming the try keeps a form that is sent twice from
// spending two: that gives ErrWrongStage.
func (s *Session) Answer(when When, try int, answers map[string]string) error {
	return s.at([]Step{Questionnaire}, func(l *ledger, who *person, stage Stage) error {
		if stage.Form.When != when || stage.Form.Try != try {
			return ErrWrongStage
		}
		kept, err := stage.Form.accept(answers)
		if err != nil {
			return err
		}
		who.responses = who.withTry(stage.Form, s.study.Settings.questionsAt(when), kept)
		return s.study.save(l)
	})
}

// withTry marks a try, and leaves r as it was.
func (r responses) withTry(form *Form, questions []Question, answers map[string]string) responses {
	all := map[string]string{}
	maps.Copy(all, r.Answers)
	maps.Copy(all, answers)
	r.Answers = all
	understood := true
	for _, q := range questions {
		switch {
		case !q.isFailedBy(answers[q.ID]):
		case q.Check == attentionCheck:
			r.FailedAttention++
		case q.Check == eligibilityCheck:
			r.ScreenedOut = eligibilityCheck
		default:
			understood = false
		}
	}
	if form.When == Comprehension {
		r.ComprehensionTries = form.Try
	}
	if !understood {
		if form.Try < form.Tries {
			return r
		}
		r.ScreenedOut = string(Comprehension)
	}
	r.Answered = append(slices.Clip(r.Answered), form.When)
	return r
}
