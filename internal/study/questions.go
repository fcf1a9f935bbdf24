package study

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

func (s Settings) validateQuestions() error { return nil }
