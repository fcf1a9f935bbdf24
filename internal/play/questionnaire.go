package play

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/study"
)

// Questionnaire walks through a form one question at a time, as a terminal asks it. Nothing is kept until HandIn.
type Questionnaire struct {
	*study.Form
	// At is the index of the question that is due, and is past the last once all are answered.
	At int
	// Answers are by question id.
	Answers map[string]string
}

// NewQuestionnaire starts at the first question.
func NewQuestionnaire(form *study.Form) *Questionnaire {
	return &Questionnaire{Form: form, Answers: map[string]string{}}
}

// Done says that only HandIn or Back is left.
func (q *Questionnaire) Done() bool { return q.At == len(q.Fields) }

// Field is the question that is due, unless Done.
func (q *Questionnaire) Field() study.Field { return q.Fields[q.At] }

// Label says how far along the form is, as in "Question 2 of 5 (optional)".
func (q *Questionnaire) Label() string {
	label := fmt.Sprintf("Question %d of %d", q.At+1, len(q.Fields))
	if q.Field().Optional {
		label += " (optional)"
	}
	return label
}

// OffersInstructions is true of the form that is about them.
func (q *Questionnaire) OffersInstructions() bool { return q.When == study.Comprehension }

// Options words each answer to a choice or a scale for a list, in the order of the field's own.
func (q *Questionnaire) Options() []string {
	field := q.Field()
	options := slices.Clone(field.Options())
	if q.IsNumbered() {
		for i, option := range options {
			options[i] = fmt.Sprintf("%d. %s", i+1, option)
		}
	}
	if last := len(options) - 1; field.Kind == study.Scale {
		options[0] = strings.TrimSpace(options[0] + " " + field.Low)
		options[last] = strings.TrimSpace(options[last] + " " + field.High)
	}
	return options
}

// IsNumbered is true of a choice that may be answered with its place in the list.
// One that has a number among its choices may not, since "2" could then mean either.
func (q *Questionnaire) IsNumbered() bool {
	isNumber := func(choice string) bool {
		_, err := strconv.Atoi(choice)
		return err == nil
	}
	return q.Field().Kind == study.Choice && !slices.ContainsFunc(q.Field().Choices, isNumber)
}

// Resolve returns the answer that some typed text stands for.
func (q *Questionnaire) Resolve(text string) (string, error) {
	field := q.Field()
	if n, err := strconv.Atoi(text); err == nil && q.IsNumbered() && n >= 1 && n <= len(field.Choices) {
		text = field.Choices[n-1]
	}
	return field.Accept(text)
}

// Give answers the question that is due and moves on, or says what is wrong. Empty text skips an optional one.
func (q *Questionnaire) Give(text string) error {
	answer, err := q.Resolve(text)
	if err != nil {
		return err
	}
	q.Answers[q.Field().ID] = answer
	q.At++
	return nil
}

// Back returns to the question before, if there is one.
func (q *Questionnaire) Back() { q.At = max(q.At-1, 0) }

// HandIn records the answers, and returns the stage that is then due.
func (q *Questionnaire) HandIn(who *Participant) (study.Stage, error) {
	return who.Answer(q.When, q.Try, q.Answers)
}

// expects says what to send, in the line modes.
func (q *Questionnaire) expects() string {
	field, text := q.Field(), "a line of text"
	switch {
	case field.Kind == study.Scale:
		text = fmt.Sprintf("a whole number from %d to %d", field.Min, field.Max)
	case q.IsNumbered():
		text = "a choice's number or its text"
	case field.Kind == study.Choice:
		text = "a choice's text"
	}
	if field.Optional {
		text += ", or /skip"
	}
	return text
}

// commands says what else a line may be.
func (q *Questionnaire) commands() string {
	if q.OffersInstructions() {
		return "/back returns to the question before, /instructions shows them again, and /quit leaves"
	}
	return "/back returns to the question before, and /quit leaves"
}
