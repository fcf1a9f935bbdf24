package agent

import (
	"cmp"
	"encoding/json"
	"strings"

	"userbench/internal/llm"
	"userbench/internal/runner"
)

// draft shows a reply that is still arriving as a move. Until the call's thought begins, the model's
// reasoning or prose stands in for it.
func draft(progress llm.Progress) runner.Move {
	arguments, prose := progress.Arguments, progress.Text
	if brace := strings.IndexByte(prose, '{'); brace >= 0 && arguments == "" {
		// A call written as text may have an envelope around its arguments.
		arguments, prose = prose[brace:], prose[:brace]
		if before, _, found := strings.Cut(arguments, `"thought"`); found {
			arguments = arguments[strings.LastIndexByte(before, '{'):]
		}
	}
	fields := textFields(arguments)
	move := runner.Move{Thought: cmp.Or(fields["thought"], strings.TrimSpace(prose), progress.Reasoning)}
	move.Choice, move.Content = choiceNamed(fields["choice"]), fields["content"]
	return move
}

// textFields gives the text fields of an object that may be cut off anywhere, the unfinished one included.
func textFields(text string) map[string]string {
	fields := map[string]string{}
	decoder := json.NewDecoder(strings.NewReader(text))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return fields
	}
	for {
		token, _ := decoder.Token()
		key, isKey := token.(string)
		if !isKey {
			return fields
		}
		rest := text[decoder.InputOffset():]
		var value any
		err := decoder.Decode(&value)
		if err != nil {
			value = unfinished(strings.TrimLeft(rest, ": \t\r\n"))
		}
		if value, isText := value.(string); isText {
			fields[key] = value
		}
		if err != nil {
			return fields
		}
	}
}

// unfinished closes a string, leaving out an escape or a character that is only half there. It is nil for anything else.
func unfinished(open string) any {
	const longestEscape = len(`\ud83d\ude00`)
	for end := len(open); end > 0 && end > len(open)-longestEscape; end-- {
		var value string
		if json.Unmarshal([]byte(open[:end]+`"`), &value) == nil {
			return strings.TrimRight(value, "\ufffd")
		}
	}
	return nil
}
