package study

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"userbench/internal/txt"
)

// When names a questionnaire by its place on the path.
type When string

// Before follows consent, Comprehension the instructions, and After the last episode.
const (
	Before        When = "before"
	Comprehension When = "comprehension"
	After         When = "after"
)

// Kind is how a question is answered.
type Kind string

// A Choice is answered with one choice's text, a Scale with a whole number, and FreeText with anything.
const (
	Choice   Kind = "choice"
	Scale    Kind = "scale"
	FreeText Kind = "text"
)

// AnswerLimit is the most characters in an answer.
const AnswerLimit = 2000

// docs/studies.md states these limits. Free text has its own, since the ledger holds everyone's.
const (
	questionLimit = 100
	freeTextLimit = 20
	choiceLimit   = 300
	pointLimit    = 101
	scaleEndLimit = 1000
)

// Failing an attention check is only counted. Failing an eligibility check screens a person out.
const (
	attentionCheck   = "attention"
	eligibilityCheck = "eligibility"
)

// An id names a form's field and a table's column.
var questionIDShape = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

// Field is a question as a participant sees it.
type Field struct {
	ID      string   `toml:"id" json:"id"`
	Kind    Kind     `toml:"kind" json:"kind"`
	Text    string   `toml:"text" json:"text"`
	Choices []string `toml:"choices" json:"choices,omitempty"`
	// A scale runs from Min to Max, and Low and High name its ends.
	Min      int    `toml:"min" json:"min,omitempty"`
	Max      int    `toml:"max" json:"max,omitempty"`
	Low      string `toml:"low" json:"low,omitempty"`
	High     string `toml:"high" json:"high,omitempty"`
	Optional bool   `toml:"optional" json:"optional,omitempty"`
}

// Question is a Field with what participants must not see.
type Question struct {
	Field
	When When `toml:"when" json:"when"`
	// Expect lists the answers that pass, and makes the question a check.
	Expect []string `toml:"expect" json:"expect,omitempty"`
	// Check is "attention" or "eligibility", outside the comprehension check.
	Check string `toml:"check" json:"check,omitempty"`
}

// Options lists the answers to a Choice or a Scale, in order. FreeText has none.
func (f Field) Options() (options []string) {
	if f.Kind != Scale {
		return f.Choices
	}
	for point := f.Min; point <= f.Max; point++ {
		options = append(options, strconv.Itoa(point))
	}
	return options
}

// Accept returns an answer as it is kept, or what is wrong with it, which a participant may read.
func (f Field) Accept(answer string) (string, error) {
	answer = strings.TrimSpace(txt.Clean(answer))
	switch {
	case answer == "" && f.Optional:
		return "", nil
	case answer == "":
		return "", errors.New("this question needs an answer")
	case utf8.RuneCountInString(answer) > AnswerLimit:
		return "", fmt.Errorf("an answer can have at most %d characters; shorten it", AnswerLimit)
	case f.Kind == FreeText:
		return answer, nil
	}
	options := f.Options()
	if i := indexOfAnswer(options, answer); i >= 0 {
		return options[i], nil
	}
	if f.Kind == Scale {
		return "", fmt.Errorf("answer with a whole number from %d to %d", f.Min, f.Max)
	}
	return "", errors.New("answer with one of the choices")
}

// indexOfAnswer forgives letter case and spacing.
func indexOfAnswer(answers []string, answer string) int {
	answer = singleSpaced(answer)
	return slices.IndexFunc(answers, func(a string) bool { return strings.EqualFold(singleSpaced(a), answer) })
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(txt.Clean(text)), " ") }

func (q Question) isFailedBy(answer string) bool {
	return len(q.Expect) > 0 && indexOfAnswer(q.Expect, answer) < 0
}

// validateQuestions also tidies the questions in place, so that a design is frozen with its defaults spelled out.
func (s Settings) validateQuestions() error {
	if len(s.Questions) > questionLimit {
		return fmt.Errorf("there are %d questions, and the limit is %d; remove some", len(s.Questions), questionLimit)
	}
	ids := map[string]bool{}
	var attention, freeText int
	for i := range s.Questions {
		q := &s.Questions[i]
		q.tidy()
		switch {
		case q.ID == "":
			return fmt.Errorf(`question %d has no id; name its column of results, as in id = "age"`, i+1)
		case !questionIDShape.MatchString(q.ID):
			return fmt.Errorf("question %d has the id %.60q; use up to 40 letters, digits and _, with a letter first", i+1, q.ID)
		case ids[q.ID]:
			return fmt.Errorf("two questions have the id %q; rename one", q.ID)
		}
		ids[q.ID] = true
		if err := q.validate(); err != nil {
			return fmt.Errorf("question %q: %w", q.ID, err)
		}
		if q.Check == attentionCheck {
			attention++
		}
		if q.Kind == FreeText {
			freeText++
		}
	}
	switch {
	case freeText > freeTextLimit:
		return fmt.Errorf("%d questions take free text, and the limit is %d; remove some", freeText, freeTextLimit)
	case s.Exclude.FailedAttention > attention:
		return fmt.Errorf(`exclude.failed_attention is %d and the study has %s, so the rule could never apply; `+
			`lower it, or add a question with check = "attention"`, s.Exclude.FailedAttention, txt.Count(attention, "attention check"))
	}
	return nil
}

func keyword[T ~string](word T) T { return T(strings.ToLower(strings.TrimSpace(string(word)))) }

func (q *Question) tidy() {
	q.ID, q.Kind, q.When, q.Check = keyword(q.ID), keyword(q.Kind), keyword(q.When), keyword(q.Check)
	q.Text, q.Low, q.High = strings.TrimSpace(txt.Clean(q.Text)), singleSpaced(q.Low), singleSpaced(q.High)
	for i, choice := range q.Choices {
		q.Choices[i] = singleSpaced(choice)
	}
	if q.Check == eligibilityCheck {
		q.When = cmp.Or(q.When, Before)
	}
	q.When = cmp.Or(q.When, After)
	switch {
	case q.Kind != "":
	case len(q.Choices) > 0:
		q.Kind = Choice
	case q.hasScaleKeys(), q.Min == 0:
		q.Kind = Scale
	default:
		q.Kind = FreeText
	}
	switch {
	case q.Kind == Scale && q.Max == 0 && q.Min >= 0:
		q.Max = 5
	case q.Kind != Scale && !q.hasScaleKeys():
		q.Min = 0
	}
}

// hasScaleKeys passes over a min of 1, which is the default.
func (f Field) hasScaleKeys() bool {
	return f.Min < 0 || f.Min > 1 || f.Max != 0 || f.Low != "" || f.High != ""
}

func (q Question) validate() error {
	if err := cmp.Or(q.validateField(), q.validateCheck()); err != nil {
		return err
	}
	passing := map[string]bool{}
	for _, expected := range q.Expect {
		answer, err := q.Accept(expected)
		if err != nil {
			return fmt.Errorf("expect has %.60q, which nobody could answer; use %s", expected, q.answerable())
		}
		passing[answer] = true
	}
	if q.Kind != FreeText && len(passing) == len(q.Options()) {
		return errors.New("expect has every answer, so nobody could fail; list only those that pass")
	}
	return nil
}

func (f Field) answerable() string {
	switch f.Kind {
	case Choice:
		return "the text of a choice"
	case Scale:
		return fmt.Sprintf("a whole number from %d to %d", f.Min, f.Max)
	}
	return fmt.Sprintf("1 to %d characters", AnswerLimit)
}

func (f Field) validateField() error {
	switch {
	case f.Text == "":
		return errors.New("text is empty; write what people are asked")
	case !slices.Contains([]Kind{Choice, Scale, FreeText}, f.Kind):
		return fmt.Errorf("kind is %.60q; use choice, scale or text", f.Kind)
	case f.Kind != Choice && len(f.Choices) > 0:
		return fmt.Errorf(`its kind is %s, which has no choices; remove them, or set kind = "choice"`, f.Kind)
	case f.Kind != Scale && f.hasScaleKeys():
		return fmt.Errorf(`its kind is %s, which has no min, max, low or high; remove them, or set kind = "scale"`, f.Kind)
	case f.Kind == Choice:
		return validateChoices(f.Choices)
	case f.Kind == FreeText:
		return nil
	case f.Min >= f.Max:
		return fmt.Errorf("min is %d and max is %d; set max above min", f.Min, f.Max)
	case f.Min < -scaleEndLimit || f.Max > scaleEndLimit || f.Max-f.Min >= pointLimit:
		return fmt.Errorf("a scale has at most %d points, within ±%d; narrow min and max", pointLimit, scaleEndLimit)
	}
	return nil
}

func validateChoices(choices []string) error {
	if len(choices) < 2 || len(choices) > choiceLimit {
		return fmt.Errorf(`it has %s; list 2 to %d, as in choices = ["Yes", "No"]`, txt.Count(len(choices), "choice"), choiceLimit)
	}
	for i, choice := range choices {
		switch {
		case choice == "" || utf8.RuneCountInString(choice) > AnswerLimit:
			return fmt.Errorf("choice %d is empty or too long; give it 1 to %d characters", i+1, AnswerLimit)
		case indexOfAnswer(choices[:i], choice) >= 0:
			return fmt.Errorf("it has the choice %.60q twice; remove one", choice)
		}
	}
	return nil
}

func (q Question) validateCheck() error {
	isCheck := q.Check != "" || q.When == Comprehension
	switch {
	case !slices.Contains([]When{Before, Comprehension, After}, q.When):
		return fmt.Errorf("when is %.60q; use before, comprehension or after", q.When)
	case !slices.Contains([]string{"", attentionCheck, eligibilityCheck}, q.Check):
		return fmt.Errorf(`check is %.60q; use attention or eligibility, or else when = "comprehension"`, q.Check)
	case q.Check != "" && q.When == Comprehension:
		return errors.New("it is in the comprehension check, which is a check already; remove check, or change when")
	case q.Check == eligibilityCheck && q.When != Before:
		return errors.New(`it would screen people out after they had played; set when = "before"`)
	case isCheck && len(q.Expect) == 0:
		return errors.New("it is a check with no expect; list the answers that pass")
	case isCheck && q.Optional:
		return errors.New("it is a check, which cannot be skipped; remove optional")
	case !isCheck && len(q.Expect) > 0:
		return errors.New(`it has expect but is no check; add check = "attention", check = "eligibility" or when = "comprehension"`)
	}
	return nil
}
