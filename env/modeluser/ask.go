package modeluser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/llm"
)

// reaskNote is added to the prompt once for each failed attempt, so that at temperature 0 no two attempts are the same.
const reaskNote = "\n\nYour reply to attempt %d could not be used: %v. Reply with only the JSON object, with the keys %q."

var (
	errUnusable = errors.New("the model gave no usable reply")
	errNoObject = errors.New("it held no complete JSON object")
)

func isUnusable(err error) bool { return errors.Is(err, errUnusable) }

// ask calls the model until its reply fills in the form and passes check, which may be nil.
func (t *Traveller) ask(ctx context.Context, prompt string, data any, wanted form, check func(map[string]string) error) (map[string]string, error) {
	var answer map[string]string
	err := t.askUntil(ctx, prompt, data, wanted, func(reply string) (fault error) {
		if answer, fault = wanted.read(reply); fault == nil && check != nil {
			fault = check(answer)
		}
		return fault
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// askUntil calls the model until read finds no fault with its reply.
func (t *Traveller) askUntil(ctx context.Context, prompt string, data any, wanted form, read func(reply string) error) error {
	system, user, err := t.render(prompt, data)
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		reply, err := t.model(ctx, system, user, wanted.schema())
		if err != nil {
			return err
		}
		fault := read(reply)
		if fault == nil {
			return nil
		}
		// The player sees this error, and the reply or its fault could name a hidden preference.
		if attempt > t.reasks {
			return fmt.Errorf("%w to the %s prompt (attempts: %d); try again, allow it more output tokens, or use a stronger model", errUnusable, prompt, attempt)
		}
		user += fmt.Sprintf(reaskNote, attempt, fault, wanted.names())
	}
}

// form is the JSON object that a reply should be. Every value is text.
type form []field

type field struct {
	name string
	// choices is nil for free text.
	choices []string
	// optional fields decide nothing, so a bad one is read as empty.
	optional bool
}

// reason comes first, to let a model think before it commits.
var reason = field{name: "reason", optional: true}

func (f form) names() []string {
	names := make([]string, len(f))
	for i, field := range f {
		names[i] = field.name
	}
	return names
}

// schema is built as text because constrained output follows the order of the properties, and a map would sort them.
func (f form) schema() json.RawMessage {
	properties := make([]string, len(f))
	for i, field := range f {
		enum := ""
		if field.choices != nil {
			enum = `,"enum":` + list(field.choices)
		}
		properties[i] = fmt.Sprintf(`%q:{"type":"string"%s}`, field.name, enum)
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`, strings.Join(properties, ","), list(f.names()))
}

func list(items []string) string {
	text, _ := json.Marshal(items) // strings always marshal
	return string(text)
}

// read finds the form in a reply, which may have prose or a code fence around it.
func (f form) read(reply string) (map[string]string, error) {
	var found map[string]string
	fault := errNoObject
	for _, object := range llm.JSONObjects(reply) {
		answer, err := f.fill(object)
		if err != nil {
			fault = err
			continue
		}
		// One of them may be quoted from the player.
		if found != nil && slices.ContainsFunc(f, func(field field) bool { return !field.optional && found[field.name] != answer[field.name] }) {
			return nil, errors.New("it held JSON objects that disagree")
		}
		found = answer
	}
	if found == nil {
		return nil, fault
	}
	return found, nil
}

func (f form) fill(text string) (map[string]string, error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		return nil, err
	}
	answer := map[string]string{}
	for _, field := range f {
		value, err := field.read(object[field.name])
		if err != nil && !field.optional {
			return nil, err
		}
		answer[field.name] = value
	}
	return answer, nil
}

func (f field) read(raw json.RawMessage) (string, error) {
	var value string
	if json.Unmarshal(raw, &value) != nil || strings.TrimSpace(value) == "" {
		return "", fmt.Errorf("%q must hold some text", f.name)
	}
	value = strings.TrimSpace(value)
	if f.choices == nil {
		return value, nil
	}
	for _, choice := range f.choices {
		if strings.EqualFold(choice, strings.ReplaceAll(value, " ", "_")) {
			return choice, nil
		}
	}
	return "", f.errNoChoice()
}

func (f field) errNoChoice() error {
	return fmt.Errorf("%q must be one of %s", f.name, strings.Join(f.choices, ", "))
}
