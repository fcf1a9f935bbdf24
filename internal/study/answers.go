package study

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

func (s *Study) formDue(*person, When) *Form { return nil }

// Answer records one try at a questionnaire, whole or not at all. Naming the try keeps a form that is sent twice from
// spending two: that gives ErrWrongStage.
func (s *Session) Answer(when When, try int, answers map[string]string) error { return ErrWrongStage }
